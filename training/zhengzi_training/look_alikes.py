"""Reads a list of characters that look alike."""

import re
from collections import defaultdict
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.alphabet import is_han
from zhengzi_decoder.text_files import read_text, split_lines

_ROW = re.compile(r"[\W\d]*(\w)\W(.+)")


def read_look_alikes(path: Path) -> dict[str, str]:
    """Each line is a character, any separator, and its look-alikes. Headings are passed over."""
    listed: dict[str, str] = defaultdict(str)
    for row in filter(None, map(_ROW.fullmatch, split_lines(read_text(path)))):
        if is_han(row[1]):
            listed[row[1]] += "".join(filter(is_han, row[2]))
    if not any(listed.values()):
        raise InvalidFileError(f"{path}: no line is a character, a separator and its look-alikes")
    return dict(listed)
