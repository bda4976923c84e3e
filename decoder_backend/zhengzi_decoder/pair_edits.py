"""A dictionary's explicit wrong-to-right replacements."""

from collections.abc import Sequence
from itertools import accumulate

from zhengzi.results import Edit
from zhengzi_decoder.dictionary import Dictionary, folded
from zhengzi_decoder.lexicon import Lexicon

_REACH = 3
_LONGEST_ACCIDENT = 3


def pair_edits(text: str, dictionaries: Sequence[Dictionary], lexicon: Lexicon) -> list[Edit]:
    """Longest first at each offset, then in the dictionaries' order. They may overlap."""
    found = [pair for dictionary in dictionaries for pair in dictionary.pairs(text)]
    if not found:
        return []
    terms = [term for dictionary in dictionaries for term in dictionary.spelt(folded(text), {})]
    return [
        Edit(
            start=start,
            end=end,
            original=text[start:end],
            replacement=right,
            confidence=1.0,
            reason="pair",
        )
        for start, end, right in sorted(found, key=lambda pair: (pair[0], -pair[1]))
        if right != text[start:end]
        # Right sides are terms too, so 阿莫西 to 阿莫西林 leaves 阿莫西林 as it is.
        and not any(t.start <= start and end <= t.end and len(t.term) > end - start for t in terms)
        and not _is_accident(text, start, end, right, lexicon)
    ]


def _is_accident(text: str, start: int, end: int, right: str, lexicon: Lexicon) -> bool:
    """Whether the match is made of pieces of other words: 在见 in 现在见面, `teh` in `tehran`."""
    if _joined(text[start - 1 : start + 1]) or _joined(text[end - 1 : end + 1]):
        return True
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    as_written, words = lexicon.parse(before + text[start:end] + after)
    boundaries = set(accumulate(map(len, words), initial=start - len(before)))
    return (
        end - start <= _LONGEST_ACCIDENT
        and not {start, end} <= boundaries
        and not boundaries.isdisjoint(range(start + 1, end))
        and lexicon.parse(before + right + after)[0] < as_written
    )


def _joined(neighbours: str) -> bool:
    return len(neighbours) == 2 and neighbours.isascii() and neighbours.isalpha()
