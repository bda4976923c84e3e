"""A dictionary compiled for decoding. It never changes, so threads may share it."""

import math
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.entries import Entries
from zhengzi_decoder.latin import Terminology
from zhengzi_decoder.scripts import simplified_lines
from zhengzi_decoder.similar_spans import Likeness, SimilarSpans

_FOLDABLE = re.compile("[A-Z\uff01-\uff5e]+")
_LINES_AT_ONCE = 4096
_SHORT_LIST, _LONG_LIST = 100, 5000
# Sorts after every term, so a search always lands on an item.
_LAST = "\U0010ffff" * 2


class Match(NamedTuple):
    """A term placed at `start`, whether or not the text spells it."""

    start: int
    term: str
    weight: float
    focus: float
    """Its dictionary's: 1 for a short list, where every term is deliberate, to 0 for a long one."""

    @property
    def end(self) -> int:
        return self.start + len(self.term)


def folded(text: str) -> str:
    """Without ASCII case and full width, so that the term 维生素B12 matches 维生素ｂ１２."""
    return _FOLDABLE.sub(lambda run: unicodedata.normalize("NFKC", run[0]).lower(), text)


def _differing_keys(terms: list[str]) -> dict[str, str]:
    """The Simplified, folded form of each term that is not written so."""
    keys: dict[str, str] = {}
    for start in range(0, len(terms), _LINES_AT_ONCE):
        lines = terms[start : start + _LINES_AT_ONCE]
        plain = simplified_lines(folded("\n".join(lines)).split("\n"))
        keys |= {term: key for term, key in zip(lines, plain, strict=True) if key != term}
    return keys


class Dictionary:
    """Terms match text that is Simplified and `folded`. Pairs match text as it is written."""

    def __init__(self, entries: Entries, alphabet: Alphabet) -> None:
        self._size = len(entries.terms) + len(entries.pairs)
        rights = (right for right in entries.pairs.values() if right not in entries.terms)
        self._entered = [t for t in chain(entries.terms, rights) if t and "\n" not in t]
        # Most terms are their own key and weigh 1, and then cost only a place in a list.
        keys = _differing_keys(self._entered)
        self._written = {key: term for term, key in keys.items()}
        self._weights = {
            keys.get(t, t): weight for t, weight in entries.terms.items() if weight != 1
        }
        self._terms = sorted(map(keys.get, self._entered, self._entered))
        count = max(_SHORT_LIST, len(self._terms))
        self._focus = max(0.0, math.log(_LONG_LIST / count, _LONG_LIST / _SHORT_LIST))
        self._initials = {term[0] for term in chain(self._entered, self._written)}
        self._singles = {term for term in self._terms if len(term) == 1}
        self._similar = SimilarSpans(self._terms, Likeness.of(alphabet))
        self._terms.append(_LAST)
        self._rights = list(entries.pairs.values())
        self._wrongs = AhoCorasick(
            entries.pairs, MatchKind.LeftmostLongest, False, Implementation.ContiguousNFA
        )

    def __len__(self) -> int:
        return self._size

    @cached_property
    def terminology(self) -> Terminology:
        return Terminology(self._entered)

    def written(self, term: str) -> str:
        """A matched term as its author wrote it."""
        return self._written.get(term, term)

    def pairs(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and replacement of each wrong text."""
        found = self._wrongs.find_matches_as_indexes(text) if self._rights else ()
        return [(start, end, self._rights[index]) for index, start, end in found]

    def similar(self, texts: Sequence[str]) -> list[list[Match]]:
        """For each text, the terms that sound or look like a span of it without being equal."""
        return [
            [self._match(start, self._terms[index]) for start, index in spans]
            for spans in self._similar.find(texts)
        ]

    def spelt(self, text: str, choices: Mapping[int, Mapping[str, float]]) -> Iterator[Match]:
        """Every term in `text` when an offset of `choices` may hold any of its characters."""
        terms = self._terms
        # The sorted terms serve as a trie: a prefix's terms begin where it would be inserted.
        prefixes: list[str] = []
        for end, seen in enumerate(text, 1):
            extended = []
            for character in choices.get(end - 1, seen):
                for prefix in prefixes:
                    spelling = prefix + character
                    term = terms[bisect_left(terms, spelling)]
                    if term.startswith(spelling):
                        extended.append(spelling)
                        if term == spelling and term != _LAST:
                            yield self._match(end - len(term), term)
                if character in self._initials:
                    extended.append(character)
                    if character in self._singles:
                        yield self._match(end - 1, character)
            prefixes = extended

    def _match(self, start: int, term: str) -> Match:
        return Match(start, term, self._weights.get(term, 1.0), self._focus)
