"""The paper's method, on vectors whose cosines are known, and its grid search."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from zhengzi_decoder.latin import LatinCorrector, Terminology
from zhengzi_decoder.latin.embeddings import Subwords
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.settings import SimilaritySettings
from zhengzi_decoder.latin.similarity import SimilarityMethod
from zhengzi_server.cli import main
from zhengzi_training.latin.assembly import EmbeddedCorpus, assemble

# Each word's count, and its cosine with "zorbacter".
CORPUS = {
    "unrelatedus": (900, 0.99),
    "zorbactrum": (800, 0.95),
    "zorbbacter": (100, 0.85),
    "zorbacteri": (500, 0.75),
    "zorbactir": (6, 0.98),
    "zorbacter": (5, 1.0),
    "house": (1, 0.0),
    "horse": (50, 0.0),
}


@pytest.fixture(scope="module")
def model():
    return assemble(
        EmbeddedCorpus(
            counts=Counter({word: count for word, (count, _) in CORPUS.items()}),
            vector=lambda word: np.array([CORPUS[word][1], np.sqrt(1 - CORPUS[word][1] ** 2)]),
            subwords=Subwords(
                ngram_vectors=np.ones((4, 2), np.float16), ngram_lengths=np.array([3, 6])
            ),
        ),
        Terminology([]),
    )


def ranked(model, word, **changes):
    method = SimilarityMethod(model, replace(SimilaritySettings(), **changes))
    edits = LatinCorrector(method).edits(word)
    return [word for e in edits for word in (e.replacement, *(a[0] for a in e.alternatives))]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ["zorbactrum", "zorbbacter"]),
        ({"min_cosine": 0.7}, ["zorbactrum", "zorbbacter", "zorbacteri"]),
        ({"max_distance": 1}, ["zorbbacter"]),
        ({"neighbours": 4}, ["zorbactrum"]),
        ({"frequent_words": 3}, ["zorbactrum"]),
        ({"frequency_ratio": 1}, ["zorbactir", "zorbactrum", "zorbbacter"]),
        ({"min_letters": 10}, []),
    ],
)
def test_each_constraint_holds(model, changes, expected):
    assert ranked(model, "zorbacter", **changes) == expected


def test_general_words_are_not_suspect(model):
    assert ranked(model, "house") == []


def test_the_search_stores_its_best_settings(latin_folder, correct, tmp_path, capsys):
    pairs, clean, output = tmp_path / "pairs.tsv", tmp_path / "clean.txt", tmp_path / "tuned"
    pairs.write_text("Klebsiela\tKlebsiella\nAcinetobakterr\tAcinetobacter\n")
    clean.write_text("Enterococcus faecium")
    arguments = [latin_folder, pairs, "--clean", clean, "--output", output]
    assert main(["latin", "search", *map(str, arguments)]) == 0
    best = capsys.readouterr().out.splitlines()[1]
    assert "2/2" in best
    assert "0/2" in best
    assert LatinModel.load(output).similarity.max_distance == 2
    assert correct("Acinetobakterr", using=LatinCorrector.load(output)) == "Acinetobacter"
