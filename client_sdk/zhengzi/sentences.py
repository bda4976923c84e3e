"""Where a text may be cut: the one rule that the decoder and the SDK share.

The decoder corrects each of `sentences(text)` without looking at the others, and a sentence cut
out of its text is still one sentence. So the SDK can send sentences in separate requests and get
the edits that the whole text would get.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

WINDOW = 128
"""The most code points that the network reads at once."""
CONTEXT = 16
"""What a window reads, and does not edit, on each side where it has a neighbour."""
_STRIDE = WINDOW - 2 * CONTEXT

REACH = 4 * _STRIDE
"""In a long sentence, no edit may depend on text further away than this."""

_BREAKS = r"\t\n\v\f\r\x85\u2028\u2029"
_HAN = r"\u3400-\u9fff"
_ENCLOSED = "|".join(
    f"{opening}[^{opening}{closing}{_BREAKS}]{{0,{WINDOW}}}{closing}"
    for opening, closing in ("“”", "「」", "『』", "《》", "（）", "``")
)
_LANDMARK = re.compile(
    # The lookahead lets the search skip ordinary characters without trying each alternative.
    rf"(?=[`“「『《（。！？｡.!?{_BREAKS}])(?:"
    rf"(?P<gap>```[^`\n{_HAN}]{{0,80}}\n.*?```\s*|[{_BREAKS}]\s*)"
    rf"|(?P<enclosed>{_ENCLOSED})"
    # An ASCII stop counts only between Han and a space: not in E. coli, 3.14, a URL or 报表.xlsx.
    rf"|(?P<stop>[。！？｡][。！？｡”’」』》）]*|(?<=[{_HAN}])[.!?]+(?=\s))\s*)",
    re.DOTALL,
)


class Window(NamedTuple):
    """Read `text[start:end]`, and keep the edits that start in `keep_start:keep_end`."""

    start: int
    end: int
    keep_start: int
    keep_end: int


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence, in order.

    A sentence ends at a stop, a line break or a tab. A stop inside a quotation, title, bracket or
    code span does not end it, as long as the sentence up to the closing mark fits one window.
    Line breaks, tabs, the spaces after them or after a stop, and fenced code blocks belong to no
    sentence.
    """
    start = position = 0
    while landmark := _LANDMARK.search(text, position):
        if landmark.lastgroup == "enclosed":
            fits = landmark.end() - start <= WINDOW
            position = landmark.end() if fits else landmark.start() + 1
            if fits and text.endswith(("。”", "。」"), 0, position):
                position -= 2  # Quoted speech that ends in a full stop ends the sentence too.
            continue
        end = landmark.end("stop") if landmark.lastgroup == "stop" else landmark.start()
        if end > start:
            yield start, end
        start = position = landmark.end()
    if start < len(text):
        yield start, len(text)


def windows(start: int, end: int) -> Iterator[Window]:
    """Cover the sentence at `start:end` with overlapping windows that the network can read."""
    return _overlapping(start, end, _STRIDE, CONTEXT)


def excerpts(start: int, end: int, size: int) -> Iterator[Window]:
    """Cover a sentence with overlapping parts of at most `size` code points, for sending apart.

    Each part begins and ends where one of the sentence's windows does, so the decoder finds the
    same windows in it.
    """
    context = CONTEXT + REACH
    return _overlapping(start, end, (size - 2 * context) // _STRIDE * _STRIDE, context)


def _overlapping(start: int, end: int, stride: int, context: int) -> Iterator[Window]:
    keep_start = start
    while end - start > stride + 2 * context:
        keep_end = start + context + stride
        yield Window(start, keep_end + context, keep_start, keep_end)
        start, keep_start = start + stride, keep_end
    yield Window(start, end, keep_start, end)
