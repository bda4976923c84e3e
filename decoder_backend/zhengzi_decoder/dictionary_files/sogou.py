"""Sogou input-method word lists (.scel): a header, a table of syllables, then homophone groups."""

import io

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.dictionary_files.report import Report

SOGOU_SIGNATURE = b"\x40\x15\x00\x00"
_GROUP_COUNT_AT = 0x120
_SYLLABLES_AT = 0x1540


def read_sogou(data: bytes, report: Report) -> None:
    """Add the words to `report`, numbered from 1 in place of lines."""
    report.format, report.encoding = "Sogou word list", "utf_16_le"
    file = io.BytesIO(data)

    def take(size: int) -> bytes:
        piece = file.read(size)
        if len(piece) < size:
            raise InvalidFileError("a Sogou word list that is cut short; download it again")
        return piece

    def integer(size: int = 2) -> int:
        return int.from_bytes(take(size), "little")

    file.seek(_GROUP_COUNT_AT)
    groups = integer(4)
    file.seek(_SYLLABLES_AT)
    for _ in range(integer(4)):
        integer()  # the syllable's id
        take(integer())  # its spelling
    number = 0
    for _ in range(groups):
        homophones = integer()
        take(integer())  # their syllables' ids
        for _ in range(homophones):
            number += 1
            report.add_term(number, take(integer()).decode("utf_16_le", "replace").strip())
            take(integer())  # the word's rank
    if not number:
        raise InvalidFileError("a Sogou word list with no words")
