"""Accuracy and speed of Latin-script correction, beside symspellpy.

python -m zhengzi_loadtests.latin_benchmark $DATA/clinical --models DIR
"""

import argparse
import csv
import json
import random
import statistics
import string
import time
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rapidfuzz.distance import DamerauLevenshtein
from symspellpy import SymSpell, Verbosity

from zhengzi.results import Edit
from zhengzi_decoder.latin import LatinCorrector, Terminology
from zhengzi_decoder.latin.channel import ChannelMethod
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.settings import SimilaritySettings
from zhengzi_decoder.latin.similarity import SimilarityMethod
from zhengzi_decoder.latin.words import find_words, in_case_of, phrases
from zhengzi_decoder.text_files import read_text
from zhengzi_training.latin.assembly import assemble
from zhengzi_training.latin.corpus import learn, read_corpus
from zhengzi_training.latin.fitting import Example, fit_weights
from zhengzi_training.latin.search import Editor, Share, changed, fixed

Pairs = list[tuple[str, str]]
_REPORT_LINES = (
    "痰培养检出{name}，对{drug}敏感，MIC≤2 mg/L。",
    "血培养48小时阳性，鉴定为{name}，{drug}耐药。",
    "Urine culture grew {name}, >100,000 CFU/mL, susceptible to {drug}.",
)


@dataclass(frozen=True, kw_only=True)
class Split:
    clean: list[str]
    bacteria: list[str]
    """Accepted names of established human pathogens."""
    drugs: list[str]


@dataclass(frozen=True, kw_only=True)
class Data:
    corpus: list[str]
    terms: list[str]
    real: Pairs
    development: Split
    test: Split


def read_data(folder: Path) -> Data:
    blocks: dict[int, list[str]] = defaultdict(list)
    for path in sorted(folder.glob("text_*")):
        # Runs of 100 lines, so that a held-out line's article is mostly held out with it.
        for number, line in enumerate(read_corpus([path])):
            blocks[min(number // 100 % 20, 2)].append(line)
    seen = set(blocks[2])
    table = read_text(folder / "bacteria_names.tsv.gz").splitlines()
    bacteria = list(csv.DictReader(table, delimiter="\t"))
    common = [
        row["name"]
        for row in bacteria
        if (row["rank"], row["status"], row["prevalence"]) == ("species", "accepted", "1.0")
    ]
    drugs = read_text(folder / "antimicrobial_names.txt").splitlines()
    development, test = (
        Split(
            clean=[line for line in blocks[half] if line and line not in seen],
            bacteria=[name for name in common if zlib.crc32(name.encode()) % 2 == half],
            drugs=[name for name in drugs if zlib.crc32(name.encode()) % 2 == half],
        )
        for half in (0, 1)
    )
    rows = map(str.split, read_text(folder / "misspellings_clinspell.tsv").splitlines())
    return Data(
        corpus=blocks[2],
        terms=[row["name"] for row in bacteria] + drugs,
        real=[(row[0], " ".join(row[1:-1])) for row in rows],
        development=development,
        test=test,
    )


def trained_models(data: Data, folder: Path) -> dict[str, LatinModel]:
    terminologies = {
        "whole-terminology": data.terms,
        # Every other name, so that right names have listed near-twins.
        "half-terminology": data.terms[::2],
        "no-terminology": [],
    }
    if not all((folder / name).exists() for name in terminologies):
        corpus = learn(data.corpus)
        for name, terms in terminologies.items():
            assemble(corpus, Terminology(terms)).save(folder / name)
    return {name: LatinModel.load(folder / name) for name in terminologies}


def _slip(word: str, chance: random.Random) -> str:
    place, letter = chance.randrange(len(word)), chance.choice(string.ascii_lowercase)
    before, after = word[:place], word[place:]
    return before + chance.choice(
        [after[1:], letter + after, letter + after[1:], after[1::-1] + after[2:]]
    )


def misspell(text: str, slips: int, chance: random.Random) -> str:
    """`text` with random deletions, insertions, substitutions or swaps, all in one of its words."""
    word = chance.choice([word for word in find_words(text) if len(word.spelling) > 2])
    typed = word.spelling
    while DamerauLevenshtein.distance(typed, word.spelling) != slips:
        typed = word.spelling
        for _ in range(slips):
            typed = _slip(typed, chance)
    return text[: word.start] + in_case_of(text[word.start : word.end], typed) + text[word.end :]


def generated(names: Sequence[str], slips: int, copies: int = 2) -> Pairs:
    chance = random.Random(slips)
    return [(misspell(name, slips, chance), name) for name in names for _ in range(copies)]


def symspell(model: LatinModel, max_distance: int, general_words: bool) -> Editor:
    """symspellpy on the model's own counts and terms, and the words that our tokeniser offers."""
    speller = SymSpell(max_dictionary_edit_distance=max_distance)
    usage = model.usage
    once = usage.corpus_frequencies[usage.corpus_frequencies > 0].min()
    counts = usage.corpus_frequencies + once * (usage.term_counts > 0)
    if general_words:
        counts = counts + usage.general_frequencies
    for row in counts.nonzero()[0]:
        speller.create_dictionary_entry(model.index[row], round(1e9 * counts[row]))

    def edits(text: str) -> list[Edit]:
        return [
            Edit(
                start=word.start,
                end=word.end,
                original=text[word.start : word.end],
                replacement=in_case_of(text[word.start : word.end], best.term),
                confidence=1,
            )
            for word, _ in phrases(text)
            for best in speller.lookup(word.spelling, Verbosity.TOP)
            if best.distance
        ]

    return edits


def editors(model: LatinModel) -> Iterator[tuple[str, Editor]]:
    yield "default", LatinCorrector(ChannelMethod(model)).edits
    yield "paper's method", LatinCorrector(SimilarityMethod(model, SimilaritySettings())).edits
    yield "symspellpy, distance 2", symspell(model, 2, general_words=False)
    yield "symspellpy, distance 3", symspell(model, 3, general_words=False)
    yield "symspellpy, distance 2, with wordfreq", symspell(model, 2, general_words=True)


def report_lines(split: Split, misspelt: bool) -> list[str]:
    chance = random.Random(0)
    return [
        chance.choice(_REPORT_LINES).format(
            name=misspell(name, 1, chance) if misspelt else name, drug=chance.choice(split.drugs)
        )
        for name in split.bacteria
    ]


def milliseconds(edits: Editor, lines: Sequence[str]) -> str:
    times = []
    for line in lines:
        start = time.process_time()
        edits(line)
        times.append(1000 * (time.process_time() - start))
    return f"{statistics.median(times):.2f} / {statistics.quantiles(times, n=100)[-1]:.2f}"


def report(name: str, model: LatinModel, split: Split, real: Pairs) -> None:
    rows = [model.index.row(right) for _, right in real]
    usage = model.usage
    unlisted = rows.count(None)
    general_only = sum(
        not (usage.corpus_frequencies[row] or usage.term_counts[row])
        for row in rows
        if row is not None
    )
    print(f"\n## {name}\n")
    print(
        f"Right answers that the corpus and terms lack: {Share(unlisted + general_only, len(real))}"
        f"; that wordfreq lacks too: {Share(unlisted, len(real))}\n"
    )
    print(
        "| | Real fixed | One edit fixed | Two edits fixed | Clean words changed "
        "| Right names' words changed | CPU ms a clean line, median / p99 | With a misspelling |"
    )
    print("|---" * 8 + "|")
    for label, edits in editors(model):
        cells = (
            fixed(edits, real),
            fixed(edits, generated(split.bacteria, 1)),
            fixed(edits, generated(split.bacteria, 2)),
            changed(edits, split.clean),
            changed(edits, split.bacteria + split.drugs),
            milliseconds(edits, report_lines(split, misspelt=False)),
            milliseconds(edits, report_lines(split, misspelt=True)),
        )
        print("|", " | ".join(map(str, (label, *cells))), "|", flush=True)


def codespell_pairs(path: Path, data: Data) -> Pairs:
    """Real misspellings of general English, without any that the test set holds."""
    reported = {wrong for wrong, _ in data.real}
    rows = (line.split("->") for line in read_text(path).splitlines())
    pairs = [
        (wrong, right)
        for wrong, right in rows
        if (wrong + right).isascii() and (wrong + right).isalpha() and wrong not in reported
    ]
    random.Random(0).shuffle(pairs)
    return pairs


def lessons(split: Split, codespell: Pairs) -> Iterator[tuple[str, str, float]]:
    """Texts as typed and as meant, and the weight of each."""
    chance = random.Random(0)
    misspellings = {right: wrong for wrong, right in codespell}
    counts = Counter(word.spelling for line in split.clean for word in find_words(line))
    in_context = {p.word: p for line in split.clean for _, p in phrases(line) if len(p.word) > 3}
    for word, phrase in in_context.items():
        left, right = (phrase.left, phrase.right) if chance.random() < 0.5 else ("", "")
        typed = misspellings.get(word) or misspell(word, chance.choice([1, 1, 1, 2]), chance)
        meant = word.capitalize() if phrase.capitalised else word
        # A common word is misspelt more often than a rare one, but not in proportion.
        weight = counts[word] ** 0.5 * (0.5 if word in misspellings else 0.3)
        yield f"{left} {in_case_of(meant, typed)} {right}", f"{left} {meant} {right}", weight
    yield from ((wrong, right, 1) for wrong, right in codespell[:1500])
    for slips in 1, 2:
        yield from ((*pair, 0.3) for pair in generated(split.bacteria + split.drugs, slips))
    yield from ((line, line, 2) for line in split.clean + split.drugs)
    yield from ((name, name, 1) for name in split.bacteria)


def with_recurring_misspellings(model: LatinModel, codespell: Pairs) -> LatinModel:
    """As if trained on unedited reports: a fifth of the known misspellings are in the corpus."""
    frequencies = model.usage.corpus_frequencies.copy()
    for pair in codespell:
        wrong, right = map(model.index.row, pair)
        if wrong is not None and right is not None and wrong % 5 == 0:
            frequencies[wrong] = max(frequencies[wrong], frequencies[right] / 30)
    return replace(model, usage=replace(model.usage, corpus_frequencies=frequencies))


def examples(model: LatinModel, split: Split, codespell: Pairs) -> Iterator[Example]:
    method = ChannelMethod(with_recurring_misspellings(model, codespell))
    for typed, meant, weight in lessons(split, codespell):
        answers = [word.spelling for word in find_words(meant)]
        places = {word: place for place, word in enumerate(find_words(typed))}
        for word, phrase in phrases(typed):
            answer = answers[places[word]]
            if typed == meant or answer != word.spelling:
                yield Example(method.choices(phrase, ()), answer, weight)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clinical", type=Path, help="the folder of clinical data")
    parser.add_argument("--models", type=Path, required=True, help="trained here once, then reused")
    parser.add_argument(
        "--fit",
        type=Path,
        metavar="CODESPELL_DICTIONARY",
        help="print the default method's weights, fitted on the development data, and stop",
    )
    arguments = parser.parse_args()
    data = read_data(arguments.clinical)
    models = trained_models(data, arguments.models)
    if arguments.fit:
        codespell = codespell_pairs(arguments.fit, data)
        found = (examples(model, data.development, codespell) for model in models.values())
        print(json.dumps(fit_weights(e for each in found for e in each), indent=2))
    else:
        for name, model in models.items():
            report(name, model, data.test, data.real)


if __name__ == "__main__":
    main()
