"""Confusion sets: what a writer may produce in place of the right text (ECSpell's section 3.3)."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from zhengzi_decoder.alphabet import Alphabet, fuzzy, toneless
from zhengzi_export.network.channel import slips_of

_LONGEST_SPAN = 4
_LEAST_SEGMENT_COUNT = 3
# A corpus sample is far smaller than the text behind the word list's frequencies.
_CORPUS_WEIGHT = 12


class Choices(NamedTuple):
    texts: Sequence[str]
    cumulative_weights: Sequence[float]

    @classmethod
    def of(cls, weights: Mapping[str, float]) -> "Choices":
        return cls(list(weights), list(accumulate(weights.values())))

    @property
    def total(self) -> float:
        return self.cumulative_weights[-1] if self.texts else 0.0

    def draw(self, rng: random.Random) -> str | None:
        if not self.texts:
            return None
        return rng.choices(self.texts, cum_weights=self.cumulative_weights)[0]


class ConfusionSets:
    def __init__(
        self, alphabet: Alphabet, words: Mapping[str, int], corpus: Iterable[Sequence[str]]
    ) -> None:
        """`words` gives general frequencies; `corpus` holds segmented sentences."""
        self._alphabet = alphabet
        self.counts = _count_spans(words, corpus)
        self._character_counts: Counter[str] = Counter()
        self._spans_by_sound: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for span, count in self.counts.items():
            for character in span:
                self._character_counts[character] += count
            if 1 < len(span) <= _LONGEST_SPAN and all(c in alphabet.pinyin for c in span):
                self._spans_by_sound[tuple(map(fuzzy, self.spell(span)))].append(span)
        self._characters_by_sound: dict[str, dict[str, float]] = defaultdict(dict)
        for character, readings in alphabet.pinyin.items():
            for reading, weight in reversed(readings.items()):
                self._characters_by_sound[toneless(reading)][character] = weight
        self._slips = slips_of(list(self._characters_by_sound))
        self.any_character = Choices.of({c: self._familiarity(c) for c in alphabet.han})
        self.homophones = cache(self._homophones)
        self.near_sounds = cache(self._near_sounds)
        self.look_alikes = cache(self._look_alikes)
        self.homophone_spans = cache(self._homophone_spans)

    def spell(self, span: str) -> list[str]:
        """The toned syllables of a span whose characters all have readings."""
        if span in self._alphabet.phrases:
            return self._alphabet.phrases[span].split()
        return [next(iter(self._alphabet.pinyin[character])) for character in span]

    def homophone_pairs(self, span: str) -> Choices:
        """Both characters of `span` picked wrongly, whether or not that makes a word."""
        first, second = (
            Counter(self._sounding(toneless(syllable), character)).most_common(8)
            for character, syllable in zip(span, self.spell(span), strict=True)
        )
        return Choices.of({a + b: x * y for a, x in first for b, y in second})

    def _familiarity(self, character: str) -> float:
        return math.pow(self._character_counts[character] + 20, 0.68)

    def _sounding(self, sound: str, character: str) -> dict[str, float]:
        """Characters read `sound`; those that also resemble `character` are far likelier slips."""
        return {
            other: self._familiarity(other)
            * weight**1.5
            * (5 if self._alphabet.look_alike(character, other) else 1)
            for other, weight in self._characters_by_sound[sound].items()
            if other != character
        }

    def _homophones(self, character: str, syllable: str) -> Choices:
        weights = self._sounding(toneless(syllable), character)
        pinyin = self._alphabet.pinyin
        return Choices.of({c: w * (2 if syllable in pinyin[c] else 1) for c, w in weights.items()})

    def _near_sounds(self, character: str, syllable: str) -> Choices:
        """Merged sounds such as zh/z, one-letter slips and the character's other readings."""
        sound = toneless(syllable)
        factors = dict.fromkeys(sorted(self._slips[sound]), 1)
        factors |= dict.fromkeys(self._alphabet.readings(character), 6)
        factors |= {s: 14 for s in self._characters_by_sound if fuzzy(s) == fuzzy(sound)}
        return Choices.of(
            {
                other: factor * weight
                for near, factor in factors.items()
                if near != sound
                for other, weight in self._sounding(near, character).items()
            }
        )

    def _look_alikes(self, character: str) -> Choices:
        ranked = enumerate(self._alphabet.shapes[character])
        return Choices.of(
            {c: self._familiarity(c) ** 0.65 / (rank + 2) ** 1.3 for rank, c in ranked}
        )

    def _homophone_spans(self, span: str) -> Choices:
        """Steps 2 and 3: what an input method offers for the span's pinyin."""
        spelling = self.spell(span)
        weights = {}
        for other in self._spans_by_sound.get(tuple(map(fuzzy, spelling)), ()):
            if other != span:
                pairs = zip(spelling, self.spell(other), strict=True)
                merged = sum(toneless(ours) != toneless(theirs) for ours, theirs in pairs)
                overlaps = any(map(str.__eq__, span, other))
                weights[other] = self.counts[other] ** 0.6 * 0.12**merged * (5 if overlaps else 1)
        return Choices.of(weights)


def _count_spans(words: Mapping[str, int], corpus: Iterable[Sequence[str]]) -> Counter[str]:
    """Step 1: words, and the frequent runs of two words that people type in one go."""
    seen: Counter[str] = Counter()
    for sentence in corpus:
        seen.update(sentence)
        seen.update(a + b for a, b in pairwise(sentence) if len(a) + len(b) <= _LONGEST_SPAN)
    counts = Counter(words)
    for span, count in seen.items():
        if count >= _LEAST_SEGMENT_COUNT:
            counts[span] += count * _CORPUS_WEIGHT
    return counts
