"""Which files of a folder are dictionaries, and what they are called."""

import stat
import unicodedata
from pathlib import Path
from typing import NamedTuple

# A closed list keeps out the .tmp, .swp, .bak and .part files of editors and downloads.
SUFFIXES = ("", ".txt", ".csv", ".tsv", ".dic", ".dict", ".scel")


class FileState(NamedTuple):
    """Differs whenever the content may: after a write, a rename over it or a symlink swap."""

    path: Path
    size: int
    inode: int
    modified: int
    changed: int


def dictionary_name(path: Path) -> str:
    """The file's stem, as text, whatever Python takes the file system's encoding to be."""
    stem = _unzipped(path).stem.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return unicodedata.normalize("NFC", stem)


def scan(folder: Path) -> dict[str, tuple[FileState, ...]]:
    """The folder's dictionary files by name, through symlinks."""
    found: dict[str, tuple[FileState, ...]] = {}
    for path in sorted(folder.absolute().iterdir()):
        hidden = path.name.startswith((".", "~", "#")) or path.name.endswith("~")
        if hidden or _unzipped(path).suffix.lower() not in SUFFIXES:
            continue
        try:
            status = path.stat()
        except OSError:  # a dangling link, or a file removed since the listing
            continue
        if stat.S_ISREG(status.st_mode):
            name = dictionary_name(path)
            times = status.st_mtime_ns, status.st_ctime_ns
            state = FileState(path, status.st_size, status.st_ino, *times)
            found[name] = (*found.get(name, ()), state)
    return found


def _unzipped(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path
