"""Turns the network's scores into probabilities, with a word list's opinion added."""

import math
from dataclasses import dataclass
from operator import mul

from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.lexicon import Lexicon

_REACH = 4
# The word list cannot lift a candidate with a lower log-probability, so it is not asked.
_HOPELESS_SCORE = -3.5
_LARGEST_GAIN = 12.0

Evidence = tuple[float, ...]
"""Of a candidate against the input character: a constant, the network's margin in nats, and how
much likelier, then less likely, the candidate makes the words around it."""


@dataclass(frozen=True, kw_only=True)
class Calibration:
    weights: tuple[float, ...] = (0.0, 1.0, 0.0, 0.0)
    """One for each item of `Evidence`; their sum is the candidate's log-odds against the input."""
    min_confidence: float = 0.7

    def apply(self, text: str, lattice: Lattice, lexicon: Lexicon) -> Lattice:
        calibrated = {}
        for offset, rivals in gather_evidence(text, lattice, lexicon).items():
            odds = {c: sum(map(mul, self.weights, evidence)) for c, evidence in rivals.items()}
            odds[text[offset]] = 0.0
            best = max(odds.values())
            total = best + math.log(sum(math.exp(value - best) for value in odds.values()))
            calibrated[offset] = {character: value - total for character, value in odds.items()}
        return calibrated


def gather_evidence(
    text: str, lattice: Lattice, lexicon: Lexicon
) -> dict[int, dict[str, Evidence]]:
    """For each offset of the network's `lattice`, the evidence on each rival of the input."""
    # A candidate is judged among its neighbours' best characters, so both halves of a word count.
    likeliest = list(text)
    for offset, scores in lattice.items():
        likeliest[offset] = max(scores, key=scores.__getitem__)
    evidence: dict[int, dict[str, Evidence]] = {}
    for offset, scores in lattice.items():
        seen = text[offset]
        before = "".join(likeliest[max(0, offset - _REACH) : offset])
        after = "".join(likeliest[offset + 1 : offset + 1 + _REACH])
        as_written = None
        evidence[offset] = {}
        for character, score in scores.items():
            if character != seen:
                margin, gain = score - scores[seen], 0.0
                if score > _HOPELESS_SCORE:
                    as_written = as_written or lexicon.parse(before + seen + after)[0]
                    gain = lexicon.parse(before + character + after)[0] - as_written
                    gain = max(-_LARGEST_GAIN, min(gain, _LARGEST_GAIN))
                evidence[offset][character] = (1.0, margin, max(gain, 0), min(gain, 0))
    return evidence
