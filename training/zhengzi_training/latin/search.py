"""Scoring a corrector on misspellings and clean text, and the paper's grid search."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from zhengzi.results import Edit, apply_edits
from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.latin.model import LatinModel
from zhengzi_decoder.latin.settings import SimilaritySettings
from zhengzi_decoder.latin.similarity import SimilarityMethod
from zhengzi_decoder.latin.words import find_words

Editor = Callable[[str], list[Edit]]


class Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        return f"{self.part:,}/{self.whole:,} ({self.part / max(self.whole, 1):.2%})"


def fixed(edits: Editor, pairs: Sequence[tuple[str, str]]) -> Share:
    """The misspelt texts that come out exactly right."""
    return Share(sum(apply_edits(text, edits(text)) == right for text, right in pairs), len(pairs))


def changed(edits: Editor, clean: Sequence[str]) -> Share:
    """The words of correct text that are changed."""
    words = sum(1 for line in clean for _ in find_words(line))
    return Share(sum(len(edits(line)) for line in clean), words)


class Trial(NamedTuple):
    settings: SimilaritySettings
    fixed: Share
    changed: Share


def grid() -> Iterator[SimilaritySettings]:
    for neighbours, min_cosine, max_distance, frequent_words in product(
        (10, 30, 100), (0.9, 0.8, 0.7), (1, 2, 3), (10_000, 100_000)
    ):
        yield SimilaritySettings(
            neighbours=neighbours,
            min_cosine=min_cosine,
            max_distance=max_distance,
            frequent_words=frequent_words,
        )


def grid_search(
    model: LatinModel, pairs: Sequence[tuple[str, str]], clean: Sequence[str]
) -> list[Trial]:
    """Every point of the grid, the best first: most fixes, less the correct words changed."""
    trials = []
    for settings in grid():
        edits = LatinCorrector(SimilarityMethod(model, settings)).edits
        trials.append(Trial(settings, fixed(edits, pairs), changed(edits, clean)))
    return sorted(trials, key=lambda trial: trial.changed.part - trial.fixed.part)
