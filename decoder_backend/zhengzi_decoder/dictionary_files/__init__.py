"""Reading dictionaries in the forms that people already have them."""

import hashlib
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.dictionary_files.report import Report, SkippedLine
from zhengzi_decoder.dictionary_files.sogou import SOGOU_SIGNATURE, read_sogou
from zhengzi_decoder.dictionary_files.word_lists import read_word_list
from zhengzi_decoder.text_files import decode, read_bytes

__all__ = ["Report", "SkippedLine", "parse_dictionary", "read_dictionary"]

MAX_FILE_BYTES = 64 * 2**20
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_dictionary(path: Path) -> Report:
    """What the file holds. Raises InvalidFileError if it is not a dictionary."""
    data = read_bytes(path, MAX_FILE_BYTES)
    try:
        return parse_dictionary(data)
    except InvalidFileError as error:
        raise InvalidFileError(f"{path}: {error}") from None


def parse_dictionary(data: bytes) -> Report:
    """Errors quote nothing from `data`, so they are fit for a log or a remote caller."""
    report = Report(version=hashlib.sha256(data).hexdigest()[:12])
    if data.startswith(SOGOU_SIGNATURE):
        read_sogou(data, report)
    elif data.startswith(_WORKBOOK_SIGNATURES):
        raise InvalidFileError("an Office file or archive; save the list as CSV UTF-8")
    else:
        text, report.encoding = decode(data)
        read_word_list(text, report)
    if report.skipped_count > report.size:
        first = report.skipped[0]
        raise InvalidFileError(f"most lines cannot be read; line {first.number}: {first.reason}")
    return report
