import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from zhengzi_decoder.latin.letter_model import LetterModel
from zhengzi_decoder.latin.slips import slips
from zhengzi_decoder.latin.spelling_index import SpellingIndex
from zhengzi_training.latin.fitting import Example, fit_weights

WORDS = st.text("abcz", min_size=1, max_size=7)


@given(st.sets(WORDS, min_size=1), WORDS, st.integers(1, 3))
def test_the_index_agrees_with_brute_force(words, word, limit):
    index = SpellingIndex.build(words)
    rows, distances = index.near(word, limit)
    assert {index[row]: d for row, d in zip(rows, distances, strict=True)} == {
        other: OSA.distance(word, other)
        for other in words
        if 0 < OSA.distance(word, other) <= limit
    }
    assert (index.row(word) is not None) == (word in words)
    assert all(index[index.row(other)] == other for other in words)


@pytest.mark.parametrize(
    ("typed", "kinds"),
    [
        ("bacilus", ["omitted_double"]),
        ("baccillus", ["doubled"]),
        ("bacillsu", ["swapped"]),
        ("bakillas", ["replaced_by_sound", "replaced_vowel"]),
        ("vacillus", ["replaced_by_key"]),
        ("acillus", ["omitted_consonant"]),
    ],
)
def test_slips_are_named(typed, kinds):
    assert list(slips("bacillus", typed)) == kinds


@given(WORDS, WORDS)
def test_slips_are_no_more_than_the_distance(meant, typed):
    assert (
        abs(len(meant) - len(typed)) <= len(list(slips(meant, typed))) <= OSA.distance(meant, typed)
    )


def test_a_new_word_of_known_parts_costs_less_than_a_jumble():
    letters = LetterModel.build(["streptococcus", "lactobacillus", "enterobacter"])
    assert letters.cost("lactococcus") < letters.cost("lcatococcsu") - 10


def test_fitting_recovers_the_odds():
    choices = {"wrong": {"keep": 1}, "right": {}}
    weights = fit_weights([Example(choices, "wrong", 300), Example(choices, "right", 100)])
    assert np.exp(weights["keep"]) == pytest.approx(3, rel=0.05)
