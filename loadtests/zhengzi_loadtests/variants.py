"""Compares variants of the model on the same sentences, and says what is within noise."""

import random
from collections.abc import Mapping, Sequence
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from zhengzi.options import Options
from zhengzi.results import apply_edits
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.encoding import Encode
from zhengzi_decoder.scoring import Scorer
from zhengzi_decoder.settings import DecoderSettings
from zhengzi_training.metrics import measure
from zhengzi_training.papers import Pairs

_RESAMPLES = 1000
DEFAULT = DecoderSettings()


def sample(pairs: Pairs, limit: int | None) -> Pairs:
    if limit is None or limit >= len(pairs):
        return pairs
    return random.Random(0).sample(pairs, limit)


def corrected(pairs: Pairs, corrector: Corrector, options: Options, encode: Encode) -> list[str]:
    sources = [source for source, _ in pairs]
    return list(map(apply_edits, sources, corrector.correct(sources, options, encode)))


def predict(
    pairs: Pairs, scorer: Scorer, encode: Encode, settings: DecoderSettings = DEFAULT
) -> list[str]:
    with closing(DictionaryStore(None, scorer.alphabet)) as no_dictionaries:
        corrector = Corrector(scorer, no_dictionaries, settings=settings)
        return corrected(pairs, corrector, Options(), encode)


def cells(pairs: Pairs, predictions: Mapping[str, Sequence[str]]) -> list[str]:
    """The first variant's F1, then each other's gain over it with a 95% margin of error."""
    sources, targets = zip(*pairs, strict=True)
    first, *others = (measure(sources, targets, p).strict_correction for p in predictions.values())
    baseline, *resampled = (_resampled_f1(pairs, each) for each in predictions.values())
    return [f"{100 * first.f1:.1f}"] + [
        f"{100 * (other.f1 - first.f1):+.1f} ± {196 * (f1 - baseline).std():.1f}"
        for other, f1 in zip(others, resampled, strict=True)
    ]


def _resampled_f1(pairs: Pairs, predictions: Sequence[str]) -> NDArray[np.float64]:
    """A paired bootstrap: the seed gives every variant the same samples."""
    outcomes = [
        (source != target == predicted, (source != target) + (source != predicted))
        for (source, target), predicted in zip(pairs, predictions, strict=True)
    ]
    shares = np.full(len(pairs), 1 / len(pairs))
    draws = np.random.default_rng(0).multinomial(len(pairs), shares, _RESAMPLES)
    fixed, erroneous_and_changed = (draws @ np.array(outcomes, float)).T
    f1: NDArray[np.float64] = 2 * fixed / np.maximum(erroneous_and_changed, 1)
    return f1
