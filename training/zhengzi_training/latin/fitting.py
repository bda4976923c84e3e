"""Fitting the default method's weights by maximum likelihood."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from zhengzi_decoder.latin.channel import Features

_PENALTY = 0.3
_WRONG_LABELS = 0.01
"""Text that passes for clean holds real misspellings, which must not outweigh the rest."""


class Example(NamedTuple):
    choices: dict[str, Features]
    answer: str
    weight: float


def fit_weights(examples: Iterable[Example]) -> dict[str, float]:
    """A conditional logit with an L2 penalty. Examples whose answer is no choice teach nothing."""
    usable = [example for example in examples if example.answer in example.choices]
    choices = [features for example in usable for features in example.choices.values()]
    names = sorted({name for features in choices for name in features})
    table = np.array([[features.get(name, 0) for name in names] for features in choices], float)
    owners = np.repeat(np.arange(len(usable)), [len(example.choices) for example in usable])
    is_answer = np.array([word == example.answer for example in usable for word in example.choices])
    importance = np.array([example.weight for example in usable])
    starts = np.flatnonzero(np.diff(owners, prepend=-1))

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = table @ weights
        chances = np.exp(scores - np.logaddexp.reduceat(scores, starts)[owners])
        likelihoods = chances[is_answer] + _WRONG_LABELS
        pull = (importance * chances[is_answer] / likelihoods)[owners] * (chances - is_answer)
        value = _PENALTY * weights @ weights / 2 - importance @ np.log(likelihoods)
        return value, _PENALTY * weights + pull @ table

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 3) for name, weight in zip(names, fitted, strict=True)}
