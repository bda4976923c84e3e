import struct

import pytest


def _sized(data):
    return struct.pack("<H", len(data)) + data


@pytest.fixture(scope="session")
def sogou_file():
    """A .scel file of 权利 and 权力, which sound alike, and 法院."""
    syllables = ["quan", "li", "fa", "yuan"]
    groups = [((0, 1), ["权利", "权力"]), ((2, 3), ["法院"])]
    data = b"\x40\x15\x00\x00DCS\x01".ljust(0x120, b"\0") + struct.pack("<II", len(groups), 3)
    data = data.ljust(0x1540, b"\0") + struct.pack("<I", len(syllables))
    for index, syllable in enumerate(syllables):
        data += struct.pack("<H", index) + _sized(syllable.encode("utf-16-le"))
    for ids, words in groups:
        data += struct.pack("<H", len(words)) + _sized(struct.pack("<2H", *ids))
        data += b"".join(_sized(word.encode("utf-16-le")) + _sized(bytes(10)) for word in words)
    return data
