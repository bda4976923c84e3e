"""General Chinese words and how common they are."""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from marisa_trie import HUGE_CACHE, Trie
from numpy.typing import NDArray

from zhengzi_decoder.alphabet import is_han

_WORDS = "words.marisa"
_FREQUENCIES = "word_frequencies.npy"
_LONGEST_WORD = 12
_UNKNOWN_CHARACTER = -18.0


def strays(words: Sequence[str], start: int = 0) -> set[int]:
    """The offsets of the words of one character, in a segmentation that begins at `start`."""
    places = zip(accumulate(map(len, words), initial=start), words, strict=False)
    return {offset for offset, word in places if len(word) == 1 and is_han(word)}


class Lexicon:
    def __init__(self, words: Trie, log_frequencies: NDArray[np.float32]) -> None:
        self._words = words
        # A memoryview gives Python floats, several times faster than indexing the array.
        self._log_frequencies = log_frequencies.data

    @classmethod
    def of(cls, counts: Mapping[str, int]) -> "Lexicon":
        # Larger than the default, and quicker.
        words = Trie(counts, num_tries=1, cache_size=HUGE_CACHE)
        total = sum(counts.values())
        log_frequencies = np.zeros(len(words), np.float32)
        for word, index in words.iteritems():
            log_frequencies[index] = math.log(counts[word] / total)
        return cls(words, log_frequencies)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        return cls(Trie().frombytes((folder / _WORDS).read_bytes()), np.load(folder / _FREQUENCIES))

    def save(self, folder: Path) -> None:
        (folder / _WORDS).write_bytes(self._words.tobytes())
        np.save(folder / _FREQUENCIES, np.asarray(self._log_frequencies))

    def log_frequency(self, word: str) -> float | None:
        """The natural logarithm of the word's share of running text."""
        index = self._words.get(word)
        return None if index is None else self._log_frequencies[index]

    def segment(self, text: str) -> list[str]:
        return self.parse(text)[1]

    def parse(self, text: str) -> tuple[float, list[str]]:
        """The log-probability and the words of the likeliest segmentation."""
        prefixes, log_frequencies = self._words.iter_prefixes_with_ids, self._log_frequencies
        scores, first_words = [0.0] * (len(text) + 1), list(text)
        for start in reversed(range(len(text))):
            best = scores[start + 1] + _UNKNOWN_CHARACTER
            for word, index in prefixes(text[start : start + _LONGEST_WORD]):
                if (score := scores[start + len(word)] + log_frequencies[index]) >= best:
                    best, first_words[start] = score, word
            scores[start] = best
        words, start = [], 0
        while start < len(text):
            words.append(first_words[start])
            start += len(first_words[start])
        return scores[0], words
