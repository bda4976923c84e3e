"""How much a string looks like a word, which tells a new term from a slip of the fingers."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

_ORDER = 5
_BOUNDARY = "`"  # The character before "a".
_SYMBOLS = 27
_STEPS_PER_NAT = 10


def _ngrams(word: str) -> list[int]:
    """A number for the n-gram that ends at each letter, and at the word's end."""
    ngram = 0
    return [
        ngram := (ngram * _SYMBOLS + ord(letter) - ord(_BOUNDARY)) % _SYMBOLS**_ORDER
        for letter in word + _BOUNDARY
    ]


@dataclass(frozen=True, kw_only=True)
class LetterModel:
    letter_costs: NDArray[np.uint8]
    """(_SYMBOLS ** _ORDER,): -log P(letter | the letters before it), in steps."""

    @classmethod
    def build(cls, words: Iterable[str]) -> "LetterModel":
        """A letter n-gram model with Witten-Bell smoothing."""
        ngrams = np.fromiter(chain.from_iterable(map(_ngrams, words)), np.int64)
        chances = np.full(_SYMBOLS, 1 / _SYMBOLS, dtype=np.float32)
        for order in range(1, _ORDER + 1):
            counts = np.bincount(ngrams % _SYMBOLS**order, minlength=_SYMBOLS**order)
            table = counts.astype(np.float32).reshape((_SYMBOLS,) * order)
            kinds = np.maximum((table > 0).sum(axis=-1, keepdims=True, dtype=np.float32), 1)
            chances = (table + kinds * chances) / (table.sum(axis=-1, keepdims=True) + kinds)
        costs = np.rint(-_STEPS_PER_NAT * np.log(chances)).clip(0, 255)
        return cls(letter_costs=costs.astype(np.uint8).ravel())

    def cost(self, word: str) -> float:
        """-log P(word), in nats."""
        return int(self.letter_costs[_ngrams(word)].sum()) / _STEPS_PER_NAT
