"""What a correction returns."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Reason = Literal["model", "term", "pair", "latin"]


class Alternative(NamedTuple):
    """Another replacement for an edit's span."""

    replacement: str
    confidence: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Edit:
    """Replace `input[start:end]`, counted in code points. The replacement may differ in length."""

    start: int
    end: int
    original: str
    replacement: str
    confidence: float
    alternatives: tuple[Alternative, ...] = ()
    reason: Reason = "model"


@dataclass(frozen=True, slots=True)
class Correction:
    """The corrected text, and the edits that made it, in order and never overlapping."""

    text: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class DictionaryInfo:
    """A dictionary on offer. `error` says why the file's newest content is not the one serving."""

    name: str
    size: int
    version: str
    error: str | None = None


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """`source` with ordered, non-overlapping `edits` made."""
    pieces = []
    done = 0
    for edit in edits:
        pieces += [source[done : edit.start], edit.replacement]
        done = edit.end
    return "".join([*pieces, source[done:]])
