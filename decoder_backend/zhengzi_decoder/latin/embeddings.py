"""fastText vectors, for words in the vocabulary and, from their n-grams, for any other."""

from dataclasses import dataclass

import numpy as np
from gensim.models.fasttext import ft_ngram_hashes
from numpy.typing import NDArray


def unit(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)


@dataclass(frozen=True, kw_only=True)
class Subwords:
    ngram_vectors: NDArray[np.float16]
    """(buckets, width)"""
    ngram_lengths: NDArray[np.int64]
    """(2,): the shortest and the longest n-gram."""

    def total(self, word: str) -> NDArray[np.float32]:
        """The sum of the word's n-gram vectors: (width,)."""
        buckets = ft_ngram_hashes(word, *self.ngram_lengths.tolist(), len(self.ngram_vectors))
        return np.asarray(self.ngram_vectors[buckets].astype(np.float32).sum(axis=0))
