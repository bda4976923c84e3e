"""Finding the files to correct, and writing corrected copies without harming an original."""

import gzip
import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zhengzi.errors import InvalidFileError, InvalidInputError
from zhengzi_decoder import text_files

SUFFIXES = (".txt", ".md", ".markdown", ".rst", ".tex", ".srt", ".vtt", ".csv", ".tsv", ".html")
_BOM = "\ufeff"


class Document(NamedTuple):
    """A text, and what it takes to store it as it was stored."""

    text: str
    codec: str = "utf_8"
    bom: str = ""
    path: Path | None = None


class Found(NamedTuple):
    path: Path
    place: Path
    """Where its copy goes, below the output folder."""


def find(paths: Sequence[Path]) -> list[Found]:
    """The given files, and the text files in the given folders that are not hidden."""
    found = []
    for path in paths:
        if path.is_dir():
            top = Path(path.resolve().name) if len(paths) > 1 else Path()
            found += [Found(file, top / file.relative_to(path)) for file in _text_files(path)]
        elif path.exists():
            found.append(Found(path, Path(path.name)))
        else:
            raise InvalidFileError(f"{path}: no such file or folder")
    return found


def _text_files(top: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise error

    files = []
    for folder, folders, names in os.walk(top, onerror=fail):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files += [Path(folder, name) for name in names if not name.startswith(".")]
    files = [file for file in files if file.suffix.lower() in SUFFIXES and file.is_file()]
    if not files:
        raise InvalidFileError(f"{top}: no file ends in {', '.join(SUFFIXES)}")
    return sorted(files)


def read(path: Path | None) -> Document:
    """A file, or standard input for None."""
    data = text_files.read_bytes(path) if path else sys.stdin.buffer.read(text_files.MAX_BYTES + 1)
    try:
        if len(data) > text_files.MAX_BYTES:
            raise InvalidFileError(f"larger than the limit of {text_files.MAX_BYTES >> 20:,} MiB")
        text, codec = text_files.decode(data)
    except InvalidFileError as error:
        raise InvalidFileError(f"{path or 'standard input'}: {error}") from None
    for marked in ("utf_8", "utf_16_le", "utf_16_be", "gb18030"):
        if data.startswith(_BOM.encode(marked)):
            return Document(text, marked, _BOM, path)
    return Document(text, codec, "", path)


def plan_copies(
    given: Sequence[Path], found: Sequence[Found], output: Path, overwrite: bool
) -> list[Path]:
    """Where each copy goes. Every refusal comes before anything is written."""
    for path in given:
        if path.is_dir() and output.resolve().is_relative_to(path.resolve()):
            raise InvalidInputError(f"--output must lie outside {path}, which is being corrected")
    into_folder = output.is_dir() or len(given) > 1 or any(path.is_dir() for path in given)
    targets = [output / place for _, place in found] if into_folder and found else [output]
    # Identity, not the name, so that links and case-blind file systems cannot hide an original.
    originals = {_identity(path.stat()) for path, _ in found}
    if not found:
        originals.update(_standard_input_identity())
    seen = set()
    for target in targets:
        if target in seen:
            raise InvalidInputError(f"two files would be written to {target}")
        seen.add(target)
        if not target.exists():
            continue
        if _identity(target.stat()) in originals:
            raise InvalidInputError(f"{target} is an original, and is never overwritten")
        if not target.is_file():
            raise InvalidInputError(f"{target} is not an ordinary file")
        if not overwrite:
            raise InvalidInputError(f"{target} exists; --overwrite replaces it")
    return targets


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _standard_input_identity() -> list[tuple[int, int]]:
    try:
        return [_identity(os.fstat(0))]
    except OSError:
        return []


def write_copy(document: Document, text: str, target: Path) -> None:
    """Store `text` as `document` was stored. The target appears whole or not at all."""
    data = (document.bom + text).encode(document.codec)
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_name(f".zhengzi-{os.urandom(8).hex()}.tmp")
    try:
        with unfinished.open("xb") as file:
            if document.path:
                shutil.copymode(document.path, unfinished)  # A private file's copy is private.
            file.write(gzip.compress(data) if target.suffix.lower() == ".gz" else data)
        unfinished.replace(target)
    finally:
        unfinished.unlink(missing_ok=True)
