"""Files of labelled sentence pairs: what was written, and what was meant."""

import re
from collections.abc import Iterator
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.tables import ROWS_SEARCHED_FOR_HEADER, Row, named_columns, split_rows
from zhengzi_decoder.text_files import read_text, split_lines

_HEADINGS = {
    "source": r"(source|src|input|original|wrong|error|incorrect)([ _]?(text|sentence))?"
    r"|原文|原句|输入|错句|错误(句子?|文本)?",
    "target": r"(target|tgt|trg|output|expected|right|correct(ed|ion)?)([ _]?(text|sentence))?"
    r"|目标句?|输出|改正|纠正|正确(句子?|文本)?",
}
_QUOTED_CELL = re.compile(r' *"[^"]*(?:""[^"]*)*" *')


def read_pairs(path: Path) -> list[tuple[str, str]]:
    """The (source, target) pairs of a TSV or CSV file. One malformed row refuses the file."""
    rows = _rows(split_lines(read_text(path)))
    pairs = []
    for number, sentences in _sentences(rows):
        if len(sentences) != 2:
            raise InvalidFileError(
                f"{path}, line {number}: expected source<TAB>target, found {len(sentences)} "
                "field(s); a title or extra columns need a header row naming source and target"
            )
        source, target = sentences
        if len(source) != len(target):
            raise InvalidFileError(
                f"{path}, line {number}: the source has {len(source)} characters and the target "
                f"{len(target)}; a pair may differ only by substitutions"
            )
        pairs.append((source, target))
    if not pairs:
        raise InvalidFileError(f"{path}: holds no sentence pairs")
    return pairs


def _rows(lines: list[str]) -> list[Row]:
    # Sentences hold commas and semicolons but no tabs, so tabs come first.
    if 2 * sum("\t" in line for line in lines) >= sum(map(bool, lines)):
        # In plain TSV a quote is text. A spreadsheet quotes every cell that holds one.
        cells = (cell for line in lines if '"' in line for cell in line.split("\t"))
        quoted = all(_QUOTED_CELL.fullmatch(cell) for cell in cells if '"' in cell)
        return list(split_rows(lines, "\t", quoted=quoted))
    separator = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    return list(split_rows(lines, separator))


def _sentences(rows: list[Row]) -> Iterator[Row]:
    """Each row of data, cut down to the cells that should be its source and target."""
    for index, (_, header) in enumerate(rows[:ROWS_SEARCHED_FOR_HEADER]):
        columns = named_columns(header, _HEADINGS)
        if len(columns) == len(_HEADINGS):
            wanted = columns["source"], columns["target"]
            for position, (number, cells) in enumerate(rows):
                sentences = [cells[at] for at in wanted if at < len(cells) and cells[at]]
                is_title = position < index and len(sentences) < 2
                if not is_title and cells != header:
                    yield number, sentences
            return
    for number, cells in rows:
        sentences = [cell for cell in cells if cell]
        # ECSpell's own files start each row with a count of errors, others with an index.
        numbered = len(sentences) == 3 and sentences[0].isdecimal()
        yield number, sentences[1:] if numbered else sentences
