"""Turns the network's scores and the other evidence into probabilities."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import mul

from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.evidence import Evidence, References

_EVEN_ODDS = 0.5


def default_bar(confidences: Iterable[float], min_confidence: float) -> float:
    """What each of a sentence's edits needs, where the caller sets no threshold.

    `min_confidence` is high because most sentences are clean. One edit that reaches it shows that
    this one is not, so the others need only be likelier than not.
    """
    shown_wrong = any(confidence >= min_confidence for confidence in confidences)
    return min(min_confidence, _EVEN_ODDS) if shown_wrong else min_confidence


@dataclass(frozen=True, kw_only=True)
class Calibration:
    weights: Mapping[str, float] = field(default_factory=lambda: {"margin": 1.0})
    """By field of `Evidence`, 0 if absent. The weighted sum is the log-odds against the input."""
    min_confidence: float = 0.7

    @cached_property
    def vector(self) -> list[float]:
        return [self.weights.get(name, 0.0) for name in Evidence._fields]

    def apply(self, text: str, lattice: Lattice, references: References) -> Lattice:
        evidence = references.evidence(text, lattice)
        weights = self.vector
        # All that is known of a hopeless candidate.
        constant, slope, per_length = weights[:3]
        constant += per_length * math.log(len(text) or 1)
        calibrated = {}
        for offset, scores in lattice.items():
            level = constant - slope * scores[text[offset]]
            odds = {character: level + slope * score for character, score in scores.items()}
            odds[text[offset]] = 0.0
            if offset in evidence:
                for character, found in evidence[offset].items():
                    odds[character] = sum(map(mul, weights, found))
            total = math.log(sum(map(math.exp, odds.values())))
            calibrated[offset] = {character: value - total for character, value in odds.items()}
        return calibrated
