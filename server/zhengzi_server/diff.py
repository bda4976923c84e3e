"""A text's edits line by line, as a diff or as JSON Lines. Both are safe on a terminal."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from zhengzi import Edit
from zhengzi.wire import result_fields
from zhengzi_decoder.text_files import split_lines
from zhengzi_server.terminal import printable

_RED, _GREEN, _DIM, _RESET = "\x1b[1;31m", "\x1b[1;32m", "\x1b[2m", "\x1b[0m"
_CONTEXT = 30


class _Line(NamedTuple):
    number: int
    text: str
    edits: list[Edit]
    """With offsets into the line."""


def json_lines(source: str, edits: Sequence[Edit], name: str | None) -> Iterator[str]:
    """One record for each line, changed or not."""
    for line in _lines(source, edits):
        place = {"line": line.number} if name is None else {"file": name, "line": line.number}
        record = {**result_fields(line.text, line.edits), **place}
        yield printable(json.dumps(record, ensure_ascii=False))


def diff_lines(source: str, edits: Sequence[Edit], name: str | None, colour: bool) -> Iterator[str]:
    """For each changed line: its edits as `file:line:column`, then the line before and after."""

    def paint(code: str, text: str) -> str:
        return f"{code}{printable(text)}{_RESET}" if colour else printable(text)

    for number, text, changes in _lines(source, edits):
        if not changes:
            continue
        place = f"{name}:{number}" if name else number
        for edit in changes:
            change = f"{edit.original} → {edit.replacement} ({edit.confidence:.2f}, {edit.reason})"
            yield paint(_DIM, f"{place}:{edit.start + 1}: {change}")
        starts, ends = [0, *(edit.end for edit in changes)], [*(e.start for e in changes), None]
        *before, last = (printable(_elided(text[a:b])) for a, b in zip(starts, ends, strict=True))
        for sign, code, spans in (
            ("-", _RED, [edit.original for edit in changes]),
            ("+", _GREEN, [edit.replacement for edit in changes]),
        ):
            body = "".join(
                kept + paint(code, span) for kept, span in zip(before, spans, strict=True)
            )
            yield f"{paint(code, sign)} {body}{last}"


def _elided(unchanged: str) -> str:
    if len(unchanged) <= 3 * _CONTEXT:
        return unchanged
    return f"{unchanged[:_CONTEXT]} […] {unchanged[-_CONTEXT:]}"


def _lines(source: str, edits: Sequence[Edit]) -> Iterator[_Line]:
    texts = split_lines(source)
    if len(texts) > 1 and not texts[-1]:
        texts.pop()
    waiting = list(reversed(edits))
    start = 0
    for number, text in enumerate(texts, 1):
        end = start + len(text)
        own = []
        while waiting and waiting[-1].start <= end:
            edit = waiting.pop()
            own.append(replace(edit, start=edit.start - start, end=edit.end - start))
        yield _Line(number, text, own)
        start = end + (2 if source.startswith("\r\n", end) else 1)
