"""Dictionaries in text: finding the separator and the header, and reading named columns."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.dictionary_files.headerless import read_headerless
from zhengzi_decoder.dictionary_files.report import Report
from zhengzi_decoder.tables import ROWS_SEARCHED_FOR_HEADER, Row, named_columns, split_rows
from zhengzi_decoder.text_files import split_lines

MAX_LINES = 3_000_000
MAX_LINE_CHARACTERS = 100_000
_SAMPLE_LINES = 1000

_SEPARATORS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars", "，": "commas"}
_HEADINGS = {
    "term": r"terms?|(key)?words?|phrases?|name|[词詞][语語条條汇彙组組]?|[术術][语語]|名[称稱]"
    r"|关键词|专有名词",
    "weight": r"weights?|[权權]重",
    "wrong": r"(wrong|error|incorrect|misspelling|typo|variant)([ _]?(word|text|term))?"
    r"|([错錯][误誤]?|易错|变体|混淆)的?([词詞][语語]?|写法)?|错别字|原词|修改前|替换前",
    "right": r"(right|correct|correction|replacement)([ _]?(word|text|term))?"
    r"|(正[确確]|纠正|改正|替换|标准|规范)的?([词詞][语語]?|写法|名称)?"
    r"|正词|对词|本体|修改后|替换[后为]|改为",
    "other": r"freq(uency)?|count|pinyin|pos|tag|id|notes?|comments?|category|type"
    r"|[词詞][频頻性]|频率|频次|拼音|备注|说明|释义|类别|分类|类型|序号|编号",
}
# Byte-order marks of joined files, and invisible characters that come with pasted text.
_INVISIBLE = re.compile("[\ufeff\u200b-\u200f\u2060\u00ad\x1a]")
_COMMENT = re.compile(r'\s*"?(?:#|//)')


def read_word_list(text: str, report: Report) -> None:
    """Add the entries of a plain list or a table to `report`."""
    lines = _lines(text)
    if "#" in text or "//" in text:
        _blank_comments(lines, report)
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    separator = _separator(sample)
    # Without a better separator, a header such as "wrong right" means that spaces separate.
    spaced = separator == "\t" and not any("\t" in line for line in sample)
    for mark in (" ", separator) if spaced else (separator,):
        rows = split_rows(lines, mark)
        if mark == " ":
            rows = ((number, list(filter(None, cells))) for number, cells in rows)
        if header := _header(rows, least_named=2 if mark == " " else 1):
            report.format = "table with a header"
            _read_columns(header, rows, report)
            return
    report.format = "list" if spaced else f"list separated by {_SEPARATORS[separator]}"
    read_headerless(lines, separator, report)


def _lines(text: str) -> list[str]:
    if "\0" in text:
        raise InvalidFileError("binary, or UTF-16 without a byte-order mark; save it as UTF-8")
    text = _INVISIBLE.sub("", text)
    if not text.strip():
        raise InvalidFileError("empty; a dictionary that is meant to be empty needs a # comment")
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise InvalidFileError(f"more than the limit of {MAX_LINES:,} lines")
    lines = split_lines(text)
    if max(map(len, lines)) > MAX_LINE_CHARACTERS:
        raise InvalidFileError(f"a line is longer than {MAX_LINE_CHARACTERS:,} characters")
    return lines


def _blank_comments(lines: list[str], report: Report) -> None:
    comments = [index for index, line in enumerate(lines) if _COMMENT.match(line)]
    for index in comments:
        lines[index] = ""
    if comments:
        report.notes.add(f"{len(comments)} comment line(s), which start with # or //")


def _separator(sample: list[str]) -> str:
    """The mark on the most lines, if that is half of them: terms too may hold a comma."""
    counts = {mark: sum(mark in line for line in sample) for mark in _SEPARATORS}
    for line in sample[:ROWS_SEARCHED_FOR_HEADER]:
        for mark in _SEPARATORS:
            if len(named_columns([cell.strip(' "') for cell in line.split(mark)], _HEADINGS)) > 1:
                return mark
    if sample and named_columns([sample[0].strip()], _HEADINGS):
        return "\t"
    return next((mark for mark, count in counts.items() if 2 * count > len(sample)), "\t")


def _header(rows: Iterator[Row], least_named: int) -> list[str] | None:
    """Consume `rows` through the header. Only a sure header may have a title above it."""
    for position, (_, cells) in enumerate(islice(rows, ROWS_SEARCHED_FOR_HEADER)):
        roles = named_columns(cells, _HEADINGS).keys()
        has_figures = any(cell.isdecimal() for cell in cells)
        enough = len(roles) >= (2 if position else least_named)
        if enough and roles & {"term", "right"} and not has_figures:
            return cells
    return None


def _read_columns(header: list[str], rows: Iterable[Row], report: Report) -> None:
    columns = named_columns(header, _HEADINGS)
    columns.pop("other", None)
    report.notes.add("the header and any title above it")
    if unused := [name for at, name in enumerate(header) if name and at not in columns.values()]:
        report.notes.add(f"columns {', '.join(unused)}")
    wanted = [columns.get(role, sys.maxsize) for role in ("term", "weight", "wrong", "right")]
    for number, cells in rows:
        if cells == header:
            continue
        width = len(cells)
        if width > len(header) and any(cells[len(header) :]):
            report.skip(number, "more cells than the header; quote those with a comma", cells[0])
            continue
        term, weight, wrong, right = [cells[at] if at < width else "" for at in wanted]
        if wrong:
            report.add_pair(number, wrong, right or term)
        if term or weight or not wrong:
            report.add_term(number, term or right, weight)
