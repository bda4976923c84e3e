"""How much a string looks like a word, which tells a new term from a slip of the fingers."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

ORDER = 5
_BOUNDARY = "`"  # The character before "a".
SYMBOLS = 27
_STEPS_PER_NAT = 10


def _ngrams(words: Iterable[str]) -> NDArray[np.int64]:
    """A number for the n-gram that ends at each letter and at each word's end."""
    text = "".join(f"{_BOUNDARY * (ORDER - 1)}{word}{_BOUNDARY}" for word in words)
    symbols = np.frombuffer(text.encode(), dtype=np.uint8) - ord(_BOUNDARY)
    windows = sliding_window_view(symbols, ORDER)
    return np.asarray(windows[windows[:, -2:].any(axis=1)] @ SYMBOLS ** np.arange(ORDER)[::-1])


@dataclass(frozen=True, kw_only=True)
class LetterModel:
    letter_costs: NDArray[np.uint8]
    """(SYMBOLS ** ORDER,): -log P(letter | the letters before it), in steps."""

    @classmethod
    def build(cls, words: Iterable[str]) -> "LetterModel":
        """A letter n-gram model with Witten-Bell smoothing."""
        ngrams = _ngrams(words)
        chances = np.full(SYMBOLS, 1 / SYMBOLS, dtype=np.float32)
        for order in range(1, ORDER + 1):
            counts = np.bincount(ngrams % SYMBOLS**order, minlength=SYMBOLS**order)
            table = counts.astype(np.float32).reshape((SYMBOLS,) * order)
            kinds = np.maximum((table > 0).sum(axis=-1, keepdims=True, dtype=np.float32), 1)
            chances = (table + kinds * chances) / (table.sum(axis=-1, keepdims=True) + kinds)
        costs = np.rint(-_STEPS_PER_NAT * np.log(chances)).clip(0, 255)
        return cls(letter_costs=costs.astype(np.uint8).ravel())

    def cost(self, word: str) -> float:
        """-log P(word), in nats."""
        return int(self.letter_costs[_ngrams([word])].sum()) / _STEPS_PER_NAT
