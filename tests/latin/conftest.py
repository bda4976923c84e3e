"""Small models, trained for real on generated laboratory reports."""

import random

import pytest

from zhengzi.results import apply_edits
from zhengzi_decoder.latin import LatinCorrector, Terminology
from zhengzi_server.cli import main
from zhengzi_training.latin.assembly import assemble
from zhengzi_training.latin.corpus import learn, read_corpus

ORGANISMS = [
    "Staphylococcus aureus",
    "Staphylococcus epidermidis",
    "Streptococcus pneumoniae",
    "Streptococcus agalactiae",
    "Enterococcus faecalis",
    "Escherichia coli",
    "Klebsiella pneumoniae",
    "Pseudomonas aeruginosa",
    "Acinetobacter baumannii",
    "Stenotrophomonas maltophilia",
    "Prevotella intermedia",
]
DRUGS = ["vancomycin", "meropenem", "ceftriaxone", "amoxicillin", "tetracycline", "cefotaxime"]
SPECIMENS = ["Blood", "Urine", "Sputum", "Wound"]
REPORTS = [
    "{specimen} culture grew {organism}, susceptible to {drug}.",
    "{specimen} specimen: heavy growth of {organism}, resistant to {drug}.",
    "培养检出{organism}，对{drug}敏感。",
    "{specimen} sodium by chance, from the mobile unit.",
]
RARE_LINES = [
    "Blood culture grew Stenotrophomonas maltophila, resistant to meropenem.",
    "Blood culture grew Staphylococus aureus, susceptible to vancomycin.",
    "Urine culture grew Enterococcus faecium, susceptible to ceftizoxime.",
    "Wound culture grew Streptococcus intermedius.",
    "A chancre; motile rods; Taenia solium.",
]


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    chance = random.Random(0)
    lines = [
        chance.choice(REPORTS).format(
            specimen=chance.choice(SPECIMENS),
            organism=chance.choice(ORGANISMS),
            drug=chance.choice(DRUGS),
        )
        for _ in range(2000)
    ]
    path = tmp_path_factory.mktemp("reports") / "reports.txt"
    path.write_text("\n".join(lines + RARE_LINES * 5), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def latin_folder(reports, tmp_path_factory):
    """With a terminology, which also names an organism that the reports lack."""
    folder = tmp_path_factory.mktemp("latin")
    terms = folder / "terms.txt"
    terms.write_text("\n".join([*ORGANISMS, "Elizabethkingia meningoseptica"]), encoding="utf-8")
    arguments = [reports, "--terminology", terms, "--output", folder / "model"]
    assert main(["latin", "train", *map(str, arguments)]) == 0
    return folder / "model"


@pytest.fixture(scope="session")
def corrector(latin_folder):
    return LatinCorrector.load(latin_folder)


@pytest.fixture(scope="session")
def model_without_terms(reports):
    return assemble(learn(read_corpus([reports])), Terminology([]))


@pytest.fixture(scope="session")
def correct(corrector):
    def corrected(text, *terms, using=corrector):
        return apply_edits(text, using.edits(text, [Terminology(terms)]))

    return corrected
