"""Finding the Latin-script words of a text, and telling them from codes, units and addresses."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

MAX_LETTERS = 32
"""Longer runs of letters are not words."""

_LONGEST_SYMBOL = 6
"""Up to this length, capitals are an abbreviation, and letters after a number are a unit."""

# Accented, Greek and full-width letters and invisible joiners continue a word; Han does not.
_LETTERS = (
    "A-Za-z0-9\u00ad\u00b5\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u052f\u1e00-\u1eff"
    "\u200b-\u200d\u2060\ufb00-\ufb06\uff10-\uff19\uff21-\uff3a\uff41-\uff5a"
)
_CHUNK = re.compile(f"[!-~’{_LETTERS}]+")
_TOKEN = re.compile(f"[{_LETTERS}]+(?:['’](?!s\\b)[A-Za-z]+)?")
_ADDRESS_OR_CODE = re.compile(r"://|[@_\\`]|[A-Za-z0-9]{2}\.[a-z]|^\W{0,3}/|^--|[?&]\w+=")
_NUMBER_BEFORE = re.compile(r"\d ?(?:[A-Za-zµμ]{0,6}/){0,2}$")
_NUMBER_AFTER = re.compile(r"-\d")
_GAP = re.compile(r"\.?[^\S\r\n]*|-")


class Word(NamedTuple):
    start: int
    end: int
    spelling: str
    """In lower case."""
    follows: bool
    """Whether it forms a phrase with the word before it, as in "E. coli"."""


class Phrase(NamedTuple):
    """A word in lower case, between the words that it forms a phrase with ("" for none)."""

    left: str
    word: str
    right: str
    capitalised: bool


def is_plain_word(letters: str) -> bool:
    return letters.isascii() and letters.isalpha() and len(letters) <= MAX_LETTERS


def find_words(text: str) -> Iterator[Word]:
    """The words of plain letters that stand outside URLs, addresses, paths and identifiers."""
    previous = None
    for chunk in _CHUNK.finditer(text):
        if not chunk[0].isalpha() and _ADDRESS_OR_CODE.search(chunk[0]):
            continue
        for token in _TOKEN.finditer(text, *chunk.span()):
            if is_plain_word(token[0]):
                start, end = token.span()
                follows = previous is not None and _joins(previous, text[previous.end : start])
                previous = Word(start, end, token[0].lower(), follows)
                yield previous


def _joins(left: Word, gap: str) -> bool:
    """Whether a phrase runs on. "A. baumannii" begins with a genus; "a motile rod" does not."""
    return bool(_GAP.fullmatch(gap)) and (left.spelling != "a" or "." in gap)


def word_pairs(words: list[Word]) -> Iterator[tuple[str, str]]:
    return ((left.spelling, right.spelling) for left, right in pairwise(words) if right.follows)


def _is_symbol(text: str, word: Word) -> bool:
    """Whether the word is written as an abbreviation, a gene symbol, a unit or part of a code."""
    written = text[word.start : word.end]
    if not (written.isupper() or written[1:].islower()):
        return True
    if written.isupper() and _NUMBER_AFTER.match(text, word.end):
        return True
    return len(written) <= _LONGEST_SYMBOL and bool(
        written.isupper()
        or _NUMBER_AFTER.match(text, word.end)
        or _NUMBER_BEFORE.search(text, max(0, word.start - 16), word.start)
    )


def phrases(text: str) -> Iterator[tuple[Word, Phrase]]:
    """The words that may be corrected, each in its phrase."""
    words = list(find_words(text))
    for place, word in enumerate(words):
        if not _is_symbol(text, word):
            left = words[place - 1].spelling if word.follows else ""
            right = "".join(
                after.spelling for after in words[place + 1 : place + 2] if after.follows
            )
            yield word, Phrase(left, word.spelling, right, text[word.start].isupper())


def in_case_of(written: str, spelling: str) -> str:
    if written.isupper():
        return spelling.upper()
    return spelling.capitalize() if written[0].isupper() else spelling
