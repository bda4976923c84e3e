"""A sorted word list that finds a word, or the words near it, without a hash table to load."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zhengzi_decoder.latin.words import MAX_LETTERS


def _letter_bag(word: str) -> int:
    """One bit for each letter that occurs, and another for each that occurs twice."""
    bag = 0
    for letter in word:
        bit = 1 << (ord(letter) - ord("a"))
        bag |= bit | (bag & bit) << 26
    return bag


def _has_at_most(bits: NDArray[np.uint64], count: int) -> NDArray[np.bool_]:
    for _ in range(count):
        bits &= bits - np.uint64(1)
    return np.logical_not(bits)


@dataclass(frozen=True, kw_only=True)
class SpellingIndex:
    spellings: NDArray[np.bytes_]
    """(words,), by length and then alphabetically. A word's place here is its row."""
    letter_bags: NDArray[np.uint64]
    """(words,)"""
    length_starts: NDArray[np.int64]
    """(MAX_LETTERS + 2,): the first row of each length."""

    @classmethod
    def build(cls, words: Iterable[str]) -> "SpellingIndex":
        ordered = sorted(sorted(set(words)), key=len)
        return cls(
            spellings=np.array(ordered, dtype=f"S{MAX_LETTERS}"),
            letter_bags=np.array([_letter_bag(word) for word in ordered], dtype=np.uint64),
            length_starts=np.searchsorted(list(map(len, ordered)), np.arange(MAX_LETTERS + 2)),
        )

    def __len__(self) -> int:
        return len(self.spellings)

    def __getitem__(self, row: int) -> str:
        return str(self.spellings[row].decode())

    def row(self, word: str) -> int | None:
        if len(word) > MAX_LETTERS:
            return None
        key = word.encode()
        start, end = self.length_starts[len(word) : len(word) + 2].tolist()
        row = start + int(self.spellings[start:end].searchsorted(key))
        return row if row < end and self.spellings[row] == key else None

    def near(
        self, word: str, max_distance: int, among: NDArray[np.bool_] | None = None
    ) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
        """The rows of the other words within `max_distance` slips, and their distances."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        start = self.length_starts[max(len(word) - max_distance, 0)]
        end = self.length_starts[min(len(word) + max_distance, MAX_LETTERS) + 1]
        # A slip adds at most one letter and drops at most one, which rules out nearly every word.
        bag = np.uint64(_letter_bag(word))
        rows = start + np.flatnonzero(
            _has_at_most(self.letter_bags[start:end] & ~bag, max_distance)
        )
        if among is not None:
            rows = rows[among[rows]]
        rows = rows[_has_at_most(bag & ~self.letter_bags[rows], max_distance)]
        distances = process.cdist(
            [word.encode()],
            self.spellings[rows].tolist(),
            scorer=OSA.distance,
            score_cutoff=max_distance,
            dtype=np.int32,
        )[0]
        close = (distances > 0) & (distances <= max_distance)
        return rows[close], distances[close]
