import random

import pytest
from rapidfuzz.distance import DamerauLevenshtein

from zhengzi_decoder.latin.model import LatinModel
from zhengzi_loadtests.latin_benchmark import misspell, read_data, symspell
from zhengzi_training.latin.search import changed, fixed


@pytest.mark.parametrize("slips", [1, 2])
def test_a_generated_misspelling_is_as_far_off_as_stated(slips):
    chance = random.Random(0)
    for _ in range(100):
        typed = misspell("Escherichia coli", slips, chance)
        assert DamerauLevenshtein.distance(typed.lower(), "escherichia coli") == slips


def test_the_baseline_has_the_models_corpus_and_terms(latin_folder):
    edits = symspell(LatinModel.load(latin_folder), 2, general_words=False)
    pairs = [("sputun", "sputum"), ("Elizabethkinga", "Elizabethkingia"), ("hosue", "house")]
    assert fixed(edits, pairs) == (2, 3)
    assert changed(edits, ["Blood culture", "flood"]) == (1, 3)


def test_training_development_and_test_data_are_apart(shared):
    data = read_data(shared / "data" / "clinical")
    assert len(data.real) == 357
    assert set(data.test.clean).isdisjoint(data.corpus + data.development.clean)
    assert set(data.test.bacteria).isdisjoint(data.development.bacteria)
