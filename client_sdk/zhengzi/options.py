"""What a caller may choose for one request."""

from dataclasses import dataclass
from typing import Literal

Similarity = Literal["any", "sound", "shape"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    dictionaries: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    min_confidence: float | None = None
    similarity: Similarity = "any"
    latin: bool = False
