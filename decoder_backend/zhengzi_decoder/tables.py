"""Rows and headers of the delimited files that people and spreadsheets write."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence

Row = tuple[int, list[str]]
"""A row's line number, from 1, and its cells."""

ROWS_SEARCHED_FOR_HEADER = 10
_MAX_LINES_IN_ROW = 20


def split_rows(lines: Sequence[str], separator: str, *, quoted: bool = True) -> Iterator[Row]:
    """The rows that hold anything. Quotes that are not well-formed CSV are ordinary text."""
    # Excel's note of the separator, and the fence around a table pasted from Markdown.
    wrapping = {f"sep={separator}", "```", "```csv", "```tsv", "```text", "```txt"}
    resume = 0
    for index, line in enumerate(lines):
        if not line or index < resume or line in wrapping:
            continue
        cells = line.split(separator)
        if quoted and '"' in line:
            ahead = (f"{line}\n" for line in lines[index : index + _MAX_LINES_IN_ROW])
            reader = csv.reader(ahead, delimiter=separator, skipinitialspace=True, strict=True)
            try:
                cells, resume = next(reader), index + reader.line_num
            except csv.Error:
                cells = [_unquoted(cell.strip()) for cell in cells]
        cells = list(map(str.strip, cells))
        if any(cells):
            yield index + 1, cells


def named_columns(cells: Sequence[str], headings: Mapping[str, str]) -> dict[str, int]:
    """The first column whose cell matches each of `headings`, a table of patterns by role."""
    return {
        role: column
        for column, cell in reversed(list(enumerate(cells)))
        for role, pattern in headings.items()
        if re.fullmatch(pattern, cell, re.IGNORECASE)
    }


def _unquoted(cell: str) -> str:
    return cell[1:-1] if cell.count('"') == 2 and cell[0] == cell[-1] == '"' else cell
