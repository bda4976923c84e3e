"""Reading the text files that users supply."""

import gzip
import re
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from zhengzi.errors import InvalidFileError

MAX_BYTES = 2**30

# Big5 is also valid GB18030, but its commonest characters land in the user-defined area.
_USER_DEFINED = re.compile("[\ue000-\ue765]")


def decode(data: bytes) -> tuple[str, str]:
    """The text, with its line ends as they are, and the codec that writes it back."""
    # The first listed encoding that fits wins: a sample of one character turns off the library's
    # guessing by content, which mistakes short lists of rare words.
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "gb18030"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None or (match.encoding == "gb18030" and _USER_DEFINED.search(str(match))):
        raise InvalidFileError("not UTF-8, UTF-16 or GB18030 text; save it as UTF-8")
    return str(match), "utf_8_sig" if match.bom and match.encoding == "utf_8" else match.encoding


def read_bytes(path: Path, max_bytes: int = MAX_BYTES) -> bytes:
    """The file's content, unpacked if its name ends in .gz."""
    data = bytearray()
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            while len(data) <= max_bytes and (chunk := file.read(2**20)):
                data += chunk
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidFileError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if len(data) > max_bytes:
        raise InvalidFileError(f"{path}: larger than the limit of {max_bytes / 2**20:,.0f} MiB")
    return bytes(data)


def read_text(path: Path) -> str:
    """The file's text, with its line ends as they are."""
    data = read_bytes(path)
    try:
        return decode(data)[0]
    except InvalidFileError as error:
        raise InvalidFileError(f"{path}: {error}") from None


def split_lines(text: str) -> list[str]:
    """Lines as an editor numbers them; `str.splitlines` also breaks at form feeds and the like."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
