"""The stored model, fastText files, terminologies and corpora."""

import gzip
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.latin.embeddings import unit
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_server.cli import main
from zhengzi_training.latin.corpus import learn, read_corpus
from zhengzi_training.latin.fasttext_file import read_fasttext
from zhengzi_training.latin.terminology_files import read_terminology

# Written by Facebook's own fastText, and shipped with gensim.
FACEBOOK_FILE = Path(datapath("lee_fasttext_new.bin"))


@pytest.fixture
def copy(latin_folder, tmp_path):
    return Path(shutil.copytree(latin_folder, tmp_path / "copy"))


def test_every_array_is_mapped(latin_folder):
    model = LatinModel.load(latin_folder)
    for part in model.index, model.usage, model.vectors, model.subwords, model.letters:
        assert all(isinstance(array.base, np.memmap) for array in vars(part).values())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "latin.json").unlink(), "zhengzi latin train"),
        (lambda folder: (folder / "latin.json").write_text(json.dumps({"version": 9})), "format 9"),
        (lambda folder: (folder / "latin.json").write_text("[]"), "damaged"),
        (lambda folder: (folder / "pairs.npy").write_bytes(b""), "damaged"),
        (lambda folder: np.save(folder / "pairs.npy", np.zeros(3)), "another model"),
        (lambda folder: np.save(folder / "pairs.npy", np.array([{}])), "damaged"),
    ],
)
def test_a_damaged_or_pickled_model_is_refused(copy, damage, message):
    damage(copy)
    with pytest.raises(InvalidFileError, match=message):
        LatinCorrector.load(copy)


def test_a_model_in_use_outlives_its_replacement(copy, model_without_terms, correct):
    serving = LatinCorrector.load(copy)
    model_without_terms.save(copy)
    assert correct("Elizabethkinga", using=serving) == "Elizabethkingia"
    assert not LatinModel.load(copy).usage.term_counts.any()
    assert list(copy.parent.iterdir()) == [copy]


def test_a_folder_with_other_files_is_never_replaced(copy, reports, capsys):
    (copy / "notes.txt").write_text("mine")
    assert main(["latin", "train", str(reports), "--output", str(copy)]) == 1
    assert "holds other files" in capsys.readouterr().err
    assert (copy / "notes.txt").read_text() == "mine"


def test_without_the_extra_only_loading_fails(latin_folder):
    program = (
        "import sys, pathlib; sys.modules.update(gensim=None, rapidfuzz=None, wordfreq=None)\n"
        "from zhengzi_decoder.latin import LatinCorrector, Terminology\n"
        "print(*Terminology(['E. coli']).words)\n"
        "LatinCorrector.load(pathlib.Path(sys.argv[1]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, latin_folder], capture_output=True, text=True
    )
    assert done.stdout == "e coli\n"
    assert "pip install 'zhengzi[latin]'" in done.stderr.splitlines()[-1]


def test_imported_vectors_equal_gensims():
    corpus, reference = read_fasttext(FACEBOOK_FILE, 50), load_facebook_vectors(str(FACEBOOK_FILE))
    assert len(corpus.counts) == 50
    assert corpus.counts["said"] == reference.get_vecattr("said", "count")
    assert unit(corpus.vector("said")) == pytest.approx(unit(reference["said"]), abs=1e-5)
    assert unit(corpus.subwords.total("saiid")) == pytest.approx(unit(reference["saiid"]), abs=1e-3)


@pytest.mark.parametrize("method", [[], ["--paper-method"]])
def test_an_imported_model_corrects(method, tmp_path, correct):
    sentences = [["Acinetobacter", "baumannii", "不动杆菌", "β-lactam"]] * 20
    binary, output = str(tmp_path / "vectors.bin"), tmp_path / "model"
    save_facebook_model(FastText(sentences, min_n=1, max_n=3, bucket=999, workers=1), binary)
    assert main(["latin", "import", binary, "--output", str(output), *method]) == 0
    assert (LatinModel.load(output).similarity is not None) == bool(method)
    assert correct("baumannnii", using=LatinCorrector.load(output)) == "baumannii"


@pytest.mark.parametrize("length", [0, 3, 40, 500, 30_000])
def test_a_cut_fasttext_file_is_refused(length, tmp_path):
    path = tmp_path / "cut.bin"
    path.write_bytes(FACEBOOK_FILE.read_bytes()[:length])
    with pytest.raises(InvalidFileError, match="not a whole fastText"):
        read_fasttext(path, 10)


@pytest.mark.parametrize("case", [str, str.upper])
def test_snomed_gives_the_newest_active_descriptions(case, tmp_path):
    header = (
        "id effectiveTime active moduleId conceptId languageCode typeId term caseSignificanceId"
    )
    rows = [
        (1, 20240101, 0, "Retired name"),
        (1, 20020131, 1, "Retired name"),
        (2, 20020131, 1, '"Proteus mirabilis (organism)'),
    ]
    lines = [f"{id_}\t{day}\t{active}\t9\t9\ten\t9\t{term}\t9" for id_, day, active, term in rows]
    path = tmp_path / "sct2_Description_Full-en.txt"
    path.write_bytes("\r\n".join([case(header).replace(" ", "\t"), *lines, ""]).encode("utf-8-sig"))
    terminology = read_terminology([path])
    assert set(terminology.words) == {"proteus", "mirabilis", "organism"}
    assert terminology.pairs == {("proteus", "mirabilis"), ("p", "mirabilis")}


def test_a_user_dictionary_gives_its_right_latin_entries(tmp_path):
    path = tmp_path / "med.txt"
    path.write_bytes("肺炎\r\nKlebsiella菌\r\nmeropenum\tmeropenem\r\n".encode("gb18030"))
    assert set(read_terminology([path]).words) == {"klebsiella", "meropenem"}


def test_files_without_latin_words_are_refused(tmp_path):
    path = tmp_path / "chinese.txt"
    path.write_text("肺炎\n", encoding="utf-8")
    with pytest.raises(InvalidFileError, match="no Latin-script terms"):
        read_terminology([path])
    with pytest.raises(InvalidFileError, match="no Latin-script words"):
        learn(read_corpus([path]))


def test_a_corpus_folder_is_read_in_any_encoding(tmp_path):
    (tmp_path / "2024").mkdir()
    (tmp_path / "2024" / "a.txt.gz").write_bytes(gzip.compress("检出Proteus".encode("gb18030")))
    (tmp_path / "b.txt").write_text("Proteus mirabilis", encoding="utf-16")
    (tmp_path / ".DS_Store").write_bytes(b"\xff\0hidden")
    assert learn(read_corpus([tmp_path])).counts == {"proteus": 2, "mirabilis": 1}
