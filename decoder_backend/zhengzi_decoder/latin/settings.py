"""What a stored model may choose."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class SimilaritySettings:
    """The paper's hyperparameters. It states the first three; the others are our reading."""

    neighbours: int = 30
    min_cosine: float = 0.80
    max_distance: int = 3
    frequent_words: int = 100_000
    """Neighbours are sought among this many words, the most frequent first."""
    min_letters: int = 5
    frequency_ratio: float = 10
    """A word of the corpus yields only to a term, or to a word this many times as frequent."""
