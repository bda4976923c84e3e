"""Files of labelled sentence pairs: what was written, and what was meant."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.text_files import read_text, split_lines

_SOURCE_HEADING = re.compile(
    r"(source|src|input|original|wrong|error|incorrect)([ _](text|sentence))?"
    r"|原文|原句|输入|错句|错误(句子?|文本)?",
    re.IGNORECASE,
)
_TARGET_HEADING = re.compile(
    r"(target|tgt|trg|output|expected|right|correct(ed|ion)?)([ _](text|sentence))?"
    r"|目标句?|输出|改正|纠正|正确(句子?|文本)?",
    re.IGNORECASE,
)
_QUOTED_CELL = re.compile(r' *"[^"]*(?:""[^"]*)*" *')
_ROWS_SEARCHED_FOR_HEADER = 10

Row = tuple[int, list[str]]


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The (source, target) pairs of a TSV or CSV file. One malformed row refuses the file."""
    lines = split_lines(read_text(path))
    try:
        pairs = list(_pairs([(number, cells) for number, cells in _rows(lines) if any(cells)]))
    except InvalidFileError as error:
        raise InvalidFileError(f"{path}, {error}") from None
    if not pairs:
        raise InvalidFileError(f"{path}: holds no sentence pairs")
    return pairs


def _rows(lines: list[str]) -> Iterator[Row]:
    # Sentences hold commas and semicolons but no tabs, so one tab settles the separator.
    separator = "\t"
    if not any("\t" in line for line in lines):
        separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    # In hand-made TSV a quote is text. A spreadsheet quotes every cell that holds one.
    quoted = separator != "\t" or all(
        _QUOTED_CELL.fullmatch(cell) for line in lines for cell in line.split("\t") if '"' in cell
    )
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    for number, line in enumerate(lines, 1):
        try:
            cells = next(
                csv.reader([line], delimiter=separator, quoting=quoting, skipinitialspace=True)
            )
        except csv.Error as error:
            raise InvalidFileError(f"line {number}: {error}") from None
        if line.lower() != f"sep={separator}":
            yield number, [cell.strip() for cell in cells]


def _pairs(rows: list[Row]) -> Iterator[tuple[str, str]]:
    columns = None
    for index, (_, cells) in enumerate(rows[:_ROWS_SEARCHED_FOR_HEADER]):
        if columns := _named_columns(cells):
            # Only titles may be dropped from above a header; a row of data is still data.
            header = rows[index][1]
            above = [row for row in rows[:index] if sum(map(bool, row[1])) > 1]
            rows = [row for row in above + rows[index + 1 :] if row[1] != header]
            break
    for number, cells in rows:
        if columns:
            sentences = [cells[column] for column in columns if cells[column : column + 1]]
        else:
            sentences = [cell for cell in cells if cell]
            # ECSpell's own files start each row with a count of errors, others with an index.
            if len(sentences) == 3 and sentences[0].isdecimal():
                del sentences[0]
        if len(sentences) != 2:
            raise InvalidFileError(
                f"line {number}: expected source<TAB>target, found {len(sentences)} field(s); "
                "a title or extra columns need a header row that names source and target"
            )
        source, target = sentences
        if len(source) != len(target) or not source:
            raise InvalidFileError(
                f"line {number}: the source has {len(source)} characters and the target "
                f"{len(target)}; a pair may differ only by substitutions"
            )
        yield source, target


def _named_columns(cells: list[str]) -> list[int] | None:
    columns = [
        index
        for heading in (_SOURCE_HEADING, _TARGET_HEADING)
        for index, cell in enumerate(cells)
        if heading.fullmatch(cell)
    ]
    return columns if len(columns) == 2 else None
