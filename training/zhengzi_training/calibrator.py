"""Fits a calibration to held-out pairs, and reports how true its probabilities are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.evidence import Evidence
from zhengzi_training.metrics import Metrics
from zhengzi_training.validation import Validation, proposals

REAL_ERROR_RATE = 0.06
"""The share of sentences in real text that hold an error."""
LEAST_ERRORS = 100
"""With fewer erroneous sentences than this, a fit would be mostly noise."""
_THRESHOLDS = [step / 20 for step in range(10, 20)]
# Clean sentences hold typos that nobody labelled, so the very best threshold is too high a one.
_NEARLY = 0.99


class Bin(NamedTuple):
    edits: int
    confidence: float
    accuracy: float


def fit_calibration(validation: Validation, lattices: Sequence[Lattice]) -> Calibration:
    weights = _fit_weights(validation, lattices)
    calibrated = validation.calibrated(lattices, Calibration(weights=weights))
    scores = {least: real_text_f1(validation.measure(calibrated, least)) for least in _THRESHOLDS}
    good = (least for least, f1 in scores.items() if f1 >= _NEARLY * max(scores.values()))
    return Calibration(weights=weights, min_confidence=min(good))


def real_text_f1(metrics: Metrics) -> float:
    """The strict F1 if only `REAL_ERROR_RATE` of the sentences had been erroneous."""
    fixed = metrics.strict_correction.recall
    if not fixed:
        return 0.0
    clean = metrics.sentences - metrics.erroneous
    changed = fixed / metrics.strict_correction.precision
    changed -= metrics.false_alarms * clean / metrics.erroneous
    false_alarms = metrics.false_alarms * (1 - REAL_ERROR_RATE) / REAL_ERROR_RATE
    return 2 * fixed / (changed + false_alarms + 1)


def _fit_weights(validation: Validation, lattices: Sequence[Lattice]) -> dict[str, float]:
    """Multinomial logistic regression over each doubted position's candidates."""
    start = torch.tensor(Calibration().vector)
    columns, answers = [], []
    for source, target, lattice in zip(
        validation.sources, validation.targets, lattices, strict=True
    ):
        for offset, rivals in validation.references.evidence(source, lattice).items():
            characters = [source[offset], *rivals]
            columns.append(torch.tensor([[0.0] * len(start), *rivals.values()]))
            # Where the right character is no candidate, the input is the best on offer.
            answers.append(characters.index(target[offset]) if target[offset] in rivals else 0)
    if not columns:
        return dict(Calibration().weights)
    evidence = pad_sequence(columns, batch_first=True)
    absent = pad_sequence([torch.zeros(len(column)) for column in columns], True, -1e4)
    weights = start.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = functional.cross_entropy(evidence @ weights + absent, torch.tensor(answers))
        # Evidence that a small validation set seldom shows keeps its starting weight.
        value = value + (weights - start)[1:].square().sum() / len(answers)
        value.backward()  # type: ignore[no-untyped-call]
        return value

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return {name: round(w, 4) for name, w in zip(Evidence._fields, weights.tolist(), strict=True)}


def reliability(validation: Validation, calibrated: Sequence[Lattice]) -> list[Bin]:
    """Proposed edits by tenths of confidence."""
    edits = [
        (confidence, character == target[offset])
        for source, target, lattice in zip(
            validation.sources, validation.targets, calibrated, strict=True
        )
        for offset, (character, confidence) in proposals(source, lattice).items()
    ]
    groups = ([e for e in edits if min(int(e[0] * 10), 9) == tenth] for tenth in range(10))
    return [Bin(len(group), *np.mean(group, axis=0).tolist()) for group in groups if group]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy."""
    gaps = sum(group.edits * abs(group.confidence - group.accuracy) for group in bins)
    return gaps / max(1, sum(group.edits for group in bins))
