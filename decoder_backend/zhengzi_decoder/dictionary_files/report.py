"""What was read from a dictionary file and what was not, and the rules for a valid entry."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.entries import Entries

MAX_TERM_CHARACTERS = 64
MAX_WEIGHT = 100
MAX_SKIPPED_LISTED = 1000
_MAX_SKIPPED = 100_000

_LETTER = re.compile(r"[^\W\d_]")
_DAMAGE = re.compile("[\x00-\x1f\x7f-\x9f\ufffd]")
_MARKUP = re.compile(r'^[<{]|^\["|":')
# One or two decimals after a comma cannot be a thousands group.
_WEIGHT = re.compile(r"\+?(\d{1,9}(\.\d*|,\d\d?)?|\.\d+)([eE][+-]?\d{1,3})?")


class SkippedLine(NamedTuple):
    number: int
    reason: str
    text: str


@dataclass(slots=True, kw_only=True)
class Report:
    version: str
    """A digest of the file's content."""
    format: str = ""
    encoding: str = ""
    entries: Entries = field(default_factory=Entries)
    repeats: int = 0
    notes: set[str] = field(default_factory=set)
    """What was understood and left out on purpose."""
    skipped: list[SkippedLine] = field(default_factory=list)
    """The first MAX_SKIPPED_LISTED of the `skipped_count` lines that gave no entry."""
    skipped_count: int = 0

    @property
    def size(self) -> int:
        return len(self.entries.terms) + len(self.entries.pairs)

    def add_term(self, number: int, term: str, weight: str = "") -> None:
        factor = _weight(weight) if weight else 1.0
        if fault := _fault(term):
            self.skip(number, fault, term)
        elif not 0 < factor <= MAX_WEIGHT:
            self.skip(number, f"a weight is a number above 0 and at most {MAX_WEIGHT}", term)
        elif term not in self.entries.terms:
            self.entries.terms[term] = factor
        elif weight and self.entries.terms[term] != factor:
            self.skip(number, "an earlier line gives this term another weight", term)
        else:
            self.repeats += 1

    def add_pair(self, number: int, wrong: str, right: str) -> None:
        if wrong == right:
            # pycorrector's way to say that a word is right as it stands.
            self.add_term(number, right)
        elif fault := _fault(wrong) or _fault(right):
            self.skip(number, fault, f"{wrong} -> {right}")
        elif wrong not in self.entries.pairs:
            self.entries.pairs[wrong] = right
        elif self.entries.pairs[wrong] != right:
            self.skip(number, "an earlier line gives this text another replacement", wrong)
        else:
            self.repeats += 1

    def skip(self, number: int, reason: str, text: str) -> None:
        self.skipped_count += 1
        if len(self.skipped) < MAX_SKIPPED_LISTED:
            self.skipped.append(SkippedLine(number, reason, text[: MAX_TERM_CHARACTERS + 1]))
        if self.skipped_count > _MAX_SKIPPED:
            raise InvalidFileError(f"too many lines cannot be read; line {number}: {reason}")


def _fault(text: str) -> str | None:
    if len(text) > MAX_TERM_CHARACTERS:
        return f"longer than {MAX_TERM_CHARACTERS} characters; put one term on a line"
    if text.isalpha():
        return None
    if _DAMAGE.search(text):
        return "holds a line break, a control character or a lost character (U+FFFD)"
    if _MARKUP.search(text):
        return "looks like JSON or HTML; put one term on a line"
    if " -> " in text or " => " in text:
        return "holds an arrow; under a header, a pair goes in columns named wrong and right"
    return None if _LETTER.search(text) else "a word is missing"


@lru_cache(maxsize=256)
def _weight(text: str) -> float:
    text = unicodedata.normalize("NFKC", text)
    return float(text.replace(",", ".")) if _WEIGHT.fullmatch(text) else 0.0
