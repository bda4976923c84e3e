"""Turns the network's scores into probabilities."""

from dataclasses import dataclass

from zhengzi_decoder.encoding import Lattice
from zhengzi_decoder.lexicon import Lexicon


@dataclass(frozen=True, kw_only=True)
class Calibration:
    min_confidence: float = 0.7

    def apply(self, text: str, lattice: Lattice, lexicon: Lexicon) -> Lattice:
        return lattice
