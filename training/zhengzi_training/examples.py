"""The seeded stream of training sentences: generated errors mixed with labelled pairs."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import jieba

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_export.general_words import general_words
from zhengzi_training.confusion import ConfusionSets
from zhengzi_training.masking import ErrorMaker, MaskingSettings
from zhengzi_training.variation import Variation

Pair = tuple[str, str]
"""A sentence as written, and as it should be."""

_CONFUSION_SAMPLE = 8000


@dataclass(frozen=True, kw_only=True)
class Source:
    pairs: Sequence[Pair]
    labelled: bool
    """False for plain text, whose two sides are equal until errors are generated."""
    weight: float


class Examples:
    def __init__(
        self, sources: Sequence[Source], alphabet: Alphabet, masking: MaskingSettings, seed: int
    ) -> None:
        jieba.setLogLevel(logging.ERROR)
        self._seed = seed
        self._sources = sources
        rng = random.Random(seed)
        self._shuffled = [rng.sample(source.pairs, len(source.pairs)) for source in sources]
        words = general_words()
        corpus = (
            jieba.lcut(right) for pairs in self._shuffled for _, right in pairs[:_CONFUSION_SAMPLE]
        )
        frequencies = {text: word.frequency for text, word in words.items()}
        confusion = ConfusionSets(alphabet, frequencies, corpus)
        self._variation = Variation(words, confusion.any_character)
        observed = (
            mistake
            for source in sources
            for wrong, right in source.pairs
            for mistake in _mistyped_words(wrong, right)
        )
        self._errors = ErrorMaker(alphabet, confusion, masking, observed, self._variation.names)

    def generate(self, sentence: str, rng: random.Random) -> Pair:
        words = self._variation.vary(jieba.lcut(sentence), rng)
        return self._errors.corrupt(words, rng), "".join(words)

    def block(self, index: int, size: int) -> list[Pair]:
        """The stream's `index`th run of about `size` pairs. No sentence repeats before all have."""
        rng = random.Random(f"{self._seed} {index}")
        total = sum(source.weight for source in self._sources)
        block = []
        for source, pairs in zip(self._sources, self._shuffled, strict=True):
            quota = size * source.weight / total
            for place in range(int(index * quota), int((index + 1) * quota)):
                pair = pairs[place % len(pairs)]
                block.append(pair if source.labelled else self.generate(pair[1], rng))
        return block


def _mistyped_words(wrong: str, right: str) -> Iterator[Pair]:
    if wrong != right:
        words = jieba.lcut(right)
        for end, word in zip(accumulate(map(len, words)), words, strict=True):
            if wrong[end - len(word) : end] != word:
                yield wrong[end - len(word) : end], word
