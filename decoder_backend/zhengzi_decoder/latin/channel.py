"""The default method: a noisy channel over candidates found by edit distance.

A suspect word competes with its candidates. Each has named features, and a softmax over their
weighted sums gives the confidences. `zhengzi_training.latin.fitting` fits the weights.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from zhengzi.results import Alternative
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.slips import slips
from zhengzi_decoder.latin.terminology import Terminology
from zhengzi_decoder.latin.words import Phrase

Features = dict[str, float]

_COMMON_WORD = 1e-6
"""A word this frequent in general English is right."""
_FREQUENCY_RATIO = 10
"""A word in use yields only to one that is this many times as frequent."""
_CORPUS_FLOOR = 3e-7
_GENERAL_FLOOR = 1e-8
_MIN_LETTERS = 3
_LONGEST_ABBREVIATION = 4
"""A word this short is changed only to complete a term, as "col" after "Escherichia"."""
_SHORTLIST = 8
_BRITISH = re.compile(r"[ao](?=e.)|(?<=o)u(?=r)|(?<=[iy])s(?=e|ing|ation)")


class ChannelMethod:
    min_confidence = 0.5

    def __init__(self, model: LatinModel, weights: Mapping[str, float] | None = None) -> None:
        self._model = model
        self._usage = model.usage
        self._weights = weights or json.loads(
            files(__package__).joinpath("weights.json").read_bytes()
        )

    def rank(self, phrase: Phrase, terms: Sequence[Terminology]) -> list[Alternative]:
        """The word's corrections, each with its probability, the likeliest first."""
        choices = self.choices(phrase, terms)
        if not choices:
            return []
        scores = np.array(
            [
                sum(self._weights[name] * value for name, value in features.items())
                for features in choices.values()
            ]
        )
        odds = np.exp(scores - scores.max())
        ranked = map(Alternative, choices, (odds / odds.sum()).tolist())
        return sorted(
            (choice for choice in ranked if choice.replacement != phrase.word),
            key=lambda choice: -choice.confidence,
        )

    def choices(self, phrase: Phrase, terms: Sequence[Terminology]) -> dict[str, Features]:
        """The features of the word itself and of each candidate; nothing if it is not suspect."""
        word = phrase.word
        if len(word) < _MIN_LETTERS:
            return {}
        row = self._model.index.row(word)
        if self._is_right(row) or self._is_british(word):
            return {}
        candidates = {
            spelling: features
            for spelling in self._shortlist(phrase, row, terms)
            if (features := self._candidate_features(phrase, spelling, terms))
        }
        if not candidates:
            return {}
        vector = self._model.vector(word)
        cosines = [float(self._model.vector(spelling) @ vector) for spelling in candidates]
        for features, cosine in zip(candidates.values(), cosines, strict=True):
            # Relative, because the scale of cosines differs from corpus to corpus.
            features["cosine"] = cosine - max(cosines)
        return {word: self._keeping_features(phrase, row), **candidates}

    def _is_right(self, row: int | None) -> bool:
        return row is not None and bool(
            self._usage.general_frequencies[row] >= _COMMON_WORD or self._usage.term_counts[row]
        )

    def _is_listed(self, word: str) -> bool:
        return self._model.index.row(word) is not None

    def _is_british(self, word: str) -> bool:
        """Whether it is the British form of a known word, which no word list has all of."""
        american = _BRITISH.sub(lambda found: "z" if found[0] == "s" else "", word)
        return len(word) > 8 and american != word and self._is_listed(american)

    def _shortlist(
        self, phrase: Phrase, row: int | None, terms: Sequence[Terminology]
    ) -> list[str]:
        """The few candidates worth scoring in full."""
        index, usage, word = self._model.index, self._usage, phrase.word
        general = 0 if row is None else usage.general_frequencies[row]
        corpus = 0 if row is None else usage.corpus_frequencies[row]
        if general or corpus:
            max_distance = 1 if general or len(word) < 10 else 2
        else:
            max_distance = 2 if len(word) < 8 else 3
        rows, distances = index.near(word, max_distance)
        frequencies = usage.corpus_frequencies[rows]
        is_term = usage.term_counts[rows] > 0
        counts, in_term = self._pairs(phrase, rows)
        allowed = (is_term | (frequencies >= _FREQUENCY_RATIO * corpus)) & (
            in_term | (usage.general_frequencies[rows] >= _FREQUENCY_RATIO * general)
        )
        if row is not None and self._pairs(phrase, np.array([row]))[0].any():
            # A recurring misspelling keeps the company of its right spelling; a near-twin does not.
            allowed &= in_term | counts.any(axis=0) | self._stands_out(row, frequencies)
        rough = (
            np.log(frequencies + usage.general_frequencies[rows] + _CORPUS_FLOOR * is_term + 1e-9)
            + 2 * np.log1p(counts).sum(axis=0)
            + 12 * in_term
            - 6 * distances
        )
        best = rows[allowed][np.argsort(-rough[allowed], kind="stable")[:_SHORTLIST]]
        spellings = [index[other] for other in best]
        for terminology in terms:
            rows, distances = terminology.index.near(word, max_distance)
            nearest = rows[np.argsort(distances, kind="stable")[:_SHORTLIST]]
            spellings += [terminology.index[other] for other in nearest]
        return list(dict.fromkeys(spellings))

    def _stands_out(self, row: int, frequencies: NDArray[np.float32]) -> NDArray[np.bool_]:
        return np.asarray(frequencies >= _FREQUENCY_RATIO**2 * self._usage.corpus_frequencies[row])

    def _pairs(
        self, phrase: Phrase, rows: NDArray[np.int64]
    ) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
        """How often `rows` stand beside each neighbour, (2, rows), and whether in a term, (rows,)."""
        index, usage = self._model.index, self._usage
        left, right = index.row(phrase.left), index.row(phrase.right)
        keys = np.full((2, len(rows)), -1)
        if left is not None:
            keys[0] = left * len(index) + rows
        if right is not None:
            keys[1] = rows * len(index) + right
        places = usage.pairs.searchsorted(keys)
        found = usage.pairs[places] == keys
        return usage.pair_counts[places] * found, (usage.pair_in_term[places] & found).any(axis=0)

    def _candidate_features(
        self, phrase: Phrase, spelling: str, terms: Sequence[Terminology]
    ) -> Features | None:
        usage, word = self._usage, phrase.word
        pairs = (phrase.left, spelling), (spelling, phrase.right)
        in_term = any(pair in terminology.pairs for terminology in terms for pair in pairs)
        asked_for = any(spelling in terminology.words for terminology in terms)
        corpus = general = term_count = together = 0.0
        if (row := self._model.index.row(spelling)) is not None:
            corpus, general = usage.corpus_frequencies[row], usage.general_frequencies[row]
            term_count = usage.term_counts[row]
            counts, in_stored_term = self._pairs(phrase, np.array([row]))
            together = float(np.log1p(counts).sum())
            in_term |= bool(in_stored_term[0])
        if asked_for:
            # The caller expects this word, so it counts as one in everyday use.
            corpus, term_count = max(corpus, 1e-5), term_count + 1
        is_shortened = spelling.startswith(word) and len(spelling) > len(word) + 1
        if not in_term and (len(word) <= _LONGEST_ABBREVIATION or is_shortened):
            return None
        kinds = Counter(slips(spelling, word))
        stem = len(commonprefix([word, spelling]))
        return {
            **kinds,
            "further_slips_per_letter": (kinds.total() - 1) / len(word),
            "first_letter": stem == 0,
            "ending": stem >= min(len(word), len(spelling)) - 1 and "swapped" not in kinds,
            "inflection": _is_inflection(word[stem:], spelling[stem:]),
            "corpus_frequency": math.log1p(corpus / _CORPUS_FLOOR),
            "general_frequency": math.log1p(general / _GENERAL_FLOOR),
            "in_corpus": corpus > 0,
            "is_term": term_count > 0,
            "term_count": math.log1p(term_count),
            "pair_count": together,
            "pair_in_term": in_term,
            "letter_cost": self._model.letters.cost(spelling),
        }

    def _keeping_features(self, phrase: Phrase, row: int | None) -> Features:
        word = phrase.word
        general = 0 if row is None else self._usage.general_frequencies[row]
        return {
            "keep": 1,
            "keep_capitalised": phrase.capitalised,
            "keep_letters": len(word),
            "keep_letter_cost": self._model.letters.cost(word),
            "keep_general": general > 0,
            "keep_general_frequency": math.log1p(general / _GENERAL_FLOOR),
            "keep_compound": self._is_compound(word),
        }

    def _is_compound(self, word: str) -> bool:
        """Whether it is a known word behind a known prefix, as "nonencapsulated" is."""
        return any(
            self._is_listed(word[cut:]) and self._is_listed(word[:cut])
            for cut in range(3, len(word) - 4)
        )


_ENDINGS = {
    "",
    "s",
    "es",
    "a",
    "ae",
    "e",
    "i",
    "is",
    "us",
    "um",
    "m",
    "d",
    "ed",
    "al",
    "l",
    "ic",
    "c",
    "y",
    "ly",
}


def _is_inflection(one: str, other: str) -> bool:
    return one in _ENDINGS and other in _ENDINGS
