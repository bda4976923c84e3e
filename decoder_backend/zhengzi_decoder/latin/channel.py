"""The default method: a noisy channel over candidates found by edit distance.

A suspect word competes with its rivals. Each has named features, and a softmax over their
weighted sums gives the confidences. `zhengzi_training.latin.fitting` fits the weights.
"""

import json
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz.distance import OSA

from zhengzi.results import Alternative
from zhengzi_decoder.latin.candidates import CORPUS_FLOOR, GENERAL_FLOOR, Candidate, find_candidates
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.morphology import has_latin_ending, is_inflection
from zhengzi_decoder.latin.slips import SPELLING_SLIPS, slips
from zhengzi_decoder.latin.terminology import Terminology
from zhengzi_decoder.latin.words import Phrase

Features = dict[str, float]

_RARE_WORD = 3e-6
"""Below this share of general English, a word is technical: often a genus."""


class ChannelMethod:
    min_confidence = 0.5

    def __init__(self, model: LatinModel) -> None:
        self._model = model
        self._weights: Features = json.loads(Path(__file__).with_name("weights.json").read_bytes())

    def rank(self, phrase: Phrase, terms: Sequence[Terminology]) -> list[Alternative]:
        """The word's corrections, each with its probability, the likeliest first."""
        odds = {
            spelling: math.exp(sum(self._weights[name] * value for name, value in features.items()))
            for spelling, features in self.choices(phrase, terms).items()
        }
        total = sum(odds.values())
        ranked = sorted(odds.keys() - {phrase.word}, key=lambda word: (-odds[word], word))
        return [Alternative(spelling, odds[spelling] / total) for spelling in ranked]

    def choices(self, phrase: Phrase, terms: Sequence[Terminology]) -> dict[str, Features]:
        """The features of the word itself and of each rival; nothing if it is not suspect."""
        candidates = find_candidates(self._model, phrase, terms)
        if not candidates:
            return {}
        typed, *rivals = candidates
        vector = self._model.vector(typed.spelling)
        cosines = [float(self._model.vector(rival.spelling) @ vector) for rival in rivals]
        choices = {typed.spelling: self._keeping_features(phrase, typed)}
        for rival, cosine in zip(rivals, cosines, strict=True):
            choices[rival.spelling] = {
                **_slip_features(typed, rival),
                **_usage_features(typed, rival, rivals),
                "letter_cost": self._model.letters.cost(rival.spelling),
                # Relative, because the scale of cosines differs from corpus to corpus.
                "cosine": cosine - max(cosines),
            }
        return choices

    def _follows_rare_word(self, phrase: Phrase) -> bool:
        left = self._model.index.row(phrase.left)
        frequency = 0 if left is None else self._model.usage.general_frequencies[left]
        return bool(phrase.left and frequency < _RARE_WORD)

    def _keeping_features(self, phrase: Phrase, typed: Candidate) -> Features:
        model, word = self._model, typed.spelling
        return {
            "keep": 1,
            "keep_capitalised": phrase.capitalised,
            "keep_letters": len(word),
            "keep_letter_cost": model.letters.cost(word),
            "keep_general": typed.general_frequency > 0,
            "keep_general_frequency": math.log1p(typed.general_frequency / GENERAL_FLOOR),
            # The corpus alone vouches for nothing: its misspellings recur.
            "keep_general_and_corpus": typed.general_frequency * typed.corpus_frequency > 0,
            "keep_derived": typed.is_derived,
            "keep_latin_ending": has_latin_ending(word),
            "keep_after_rare_word": self._follows_rare_word(phrase),
        }


def _slip_features(suspect: Candidate, rival: Candidate) -> Features:
    typed, meant = suspect.spelling, rival.spelling
    kinds = Counter(slips(meant, typed))
    return {
        **kinds,
        "further_slips_per_letter": (kinds.total() - 1) / len(typed),
        "first_letter": typed[0] != meant[0],
        "last_letter": typed[-1] != meant[-1],
        "plural": typed == f"{meant}s" and meant[-1] != "s",
        "singular": meant == f"{typed}s" and not rival.completes_term,
        "lone_term_by_ending": typed[-1] != meant[-1]
        and rival.term_count > 0
        and not rival.completes_term,
        # A misspelling gets into a general word list by being a common one, not a stray key.
        "general_by_typing": suspect.general_frequency > 0 and not SPELLING_SLIPS.issuperset(kinds),
        "inflection": is_inflection(typed, meant),
    }


def _usage_features(typed: Candidate, rival: Candidate, rivals: list[Candidate]) -> Features:
    general = math.log1p(rival.general_frequency / GENERAL_FLOOR)
    return {
        "corpus_frequency": math.log1p(rival.corpus_frequency / CORPUS_FLOOR),
        "general_frequency": general,
        "general_frequency_against_general": general if typed.general_frequency else 0,
        "in_corpus": rival.corpus_frequency > 0,
        "is_term": rival.term_count > 0,
        "pair_seen": rival.pair_count > 0,
        "pair_count": math.log1p(rival.pair_count),
        "completes_term": rival.completes_term,
        # Word lists hold misspellings too, each a slip from a far commoner word.
        "overshadowed": not rival.term_count
        and any(
            _frequency(other) > 30 * _frequency(rival)
            and OSA.distance(other.spelling, rival.spelling) == 1
            for other in rivals
        ),
    }


def _frequency(candidate: Candidate) -> float:
    return candidate.corpus_frequency + candidate.general_frequency
