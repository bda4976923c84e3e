"""Traditional text: the network reads a Simplified view, and replacements are converted back."""

import re
from functools import cache

from opencc import OpenCC

_WORD_REACH = 3
# Standard in Taiwan or Hong Kong, wrong on the mainland, and not in OpenCC's regional tables.
_REGIONAL_SPELLING = re.compile("甚麼|紀錄|身分|計畫|規畫|[部成水]份|帳[號戶單目]|訊息|姊|惟|回覆")


@cache
def _converter(configuration: str) -> OpenCC:
    return OpenCC(configuration)


def _convert(configuration: str, text: str) -> str:
    """Character for character, so that offsets hold."""
    convert = _converter(configuration).convert
    converted: str = convert(text)
    if len(converted) == len(text):
        return converted
    return "".join((convert(character) or character)[0] for character in text)


def simplified(text: str) -> str:
    converted = _convert("t2s", text)
    # Taiwan's rules also turn 著 into 着, which would misread text that is Simplified already.
    if converted != text and _traditional_votes(text, converted, len(text) // 2) > 0:
        return _convert("tw2s", text)
    return converted


def simplified_lines(lines: list[str]) -> list[str]:
    """As `simplified`, for many short lines."""
    joined = "\n".join(lines)
    converted = _convert("t2s", joined)
    if converted == joined:
        return lines
    return [
        line if line == plain else simplified(line)
        for line, plain in zip(lines, converted.split("\n"), strict=True)
    ]


def is_traditional(text: str, view: str, offset: int) -> bool:
    """Whether `text`, whose Simplified form is `view`, is Traditional around `offset`."""
    return text != view and _traditional_votes(text, view, offset) > 0


def _traditional_votes(text: str, view: str, offset: int) -> float:
    # Big5 holds Traditional characters and those that both scripts share, but no others.
    big5 = text.encode("cp950", "replace").decode("cp950")
    return sum(
        (1 if written != plain else -1) / (1 + abs(place - offset)) ** 2
        for place, (written, plain, kept) in enumerate(zip(text, view, big5, strict=True))
        if written != plain or (written != kept and "\u4e00" <= written <= "\u9fff")
    )


def traditional_character(view: str, offset: int, character: str) -> str:
    """The Traditional form of `character` at `offset` of `view`: 發 or 髮, as its word requires."""
    return _convert("s2tw", view[:offset] + character + view[offset + 1 :])[offset]


def is_regional_word(text: str, offset: int) -> bool:
    """Whether `offset` is in a word such as 網路 or 程式, which the network takes for a typo."""
    start = max(0, offset - _WORD_REACH)
    around = text[start : offset + 1 + _WORD_REACH]
    place = offset - start
    if any(found.start() <= place < found.end() for found in _REGIONAL_SPELLING.finditer(around)):
        return True
    mainland: str = _converter("tw2sp").convert(around)
    literal = _convert("tw2s", around)
    return not mainland.startswith(literal[: place + 1]) and not mainland.endswith(literal[place:])


def is_mixed(term: str) -> bool:
    """Whether a term keeps a Traditional character among Simplified ones, as 昇腾 does."""
    return any(_traditional_votes(c, _convert("t2s", c), 0) < 0 for c in term)
