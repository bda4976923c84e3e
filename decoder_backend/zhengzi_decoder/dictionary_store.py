"""The named dictionaries on offer, kept in step with their files."""

import logging
import os
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from zhengzi.errors import InvalidFileError, UnknownDictionaryError
from zhengzi.results import DictionaryInfo
from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.dictionary import Dictionary
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_decoder.dictionary_folder import FileState, dictionary_name, scan

POLL_SECONDS = 0.2
SETTLE_SECONDS = 0.8
"""How long a file must stay as it is, or stay away, before the change counts."""

_NAMES_IN_ERROR = 10

_log = logging.getLogger(__name__)


class _Offer(NamedTuple):
    info: DictionaryInfo
    dictionary: Dictionary | None
    files: tuple[FileState, ...]


class DictionaryStore:
    """Offers the files of a folder, which it watches, or given files, which it reads once.

    Thread-safe. The folder is polled, because change notifications miss network volumes and the
    symlink swap by which Kubernetes updates a ConfigMap.
    """

    def __init__(self, source: Path | Sequence[Path] | None, alphabet: Alphabet) -> None:
        self.reload_failures = 0
        self._alphabet = alphabet
        # Replaced whole and never changed in place, so readers need no lock.
        self._offers: dict[str, _Offer] = {}
        self._changing: dict[str, tuple[tuple[FileState, ...], float]] = {}
        self._closed = threading.Event()
        self._watcher: threading.Thread | None = None
        if isinstance(source, Path):
            self._start_watching(_openable(source))
        else:
            for path in source or ():
                self._add_given(_openable(path))

    def get(self, name: str) -> Dictionary:
        """The newest good version. `name` is only ever a key, never part of a path."""
        offers = self._offers
        if name not in offers:
            names = ", ".join(sorted(offers)[:_NAMES_IN_ERROR]) or "none"
            more = ", ..." if len(offers) > _NAMES_IN_ERROR else ""
            raise UnknownDictionaryError(
                f"unknown dictionary {name[:64]!r}; offered: {names}{more}"
            )
        info, dictionary, _ = offers[name]
        if dictionary is None:
            raise UnknownDictionaryError(f"dictionary {name!r} cannot be read: {info.error}")
        return dictionary

    def list(self) -> list[DictionaryInfo]:
        return [offer.info for _, offer in sorted(self._offers.items())]

    def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.join()

    def _add_given(self, path: Path) -> None:
        name = dictionary_name(path)
        if name in self._offers:
            raise InvalidFileError(f"{path}: another file is also named {name!r}; rename one")
        self._offers[name] = self._read(name, path, ())

    def _start_watching(self, folder: Path) -> None:
        try:
            found = scan(folder)
        except OSError as error:
            raise InvalidFileError(f"dictionary folder {folder}: {error.strerror}") from error
        for name, files in found.items():
            self._offers[name] = self._reloaded(name, files)
        self._watcher = threading.Thread(
            target=self._watch, args=(folder.absolute(),), name="dictionaries", daemon=True
        )
        self._watcher.start()

    def _watch(self, folder: Path) -> None:
        reachable = True
        while not self._closed.wait(POLL_SECONDS):
            try:
                self._refresh(folder)
                reachable = True
            except OSError as error:
                if reachable:
                    _log.warning("dictionary folder: %s; the last versions stay", error.strerror)
                reachable = False

    def _refresh(self, folder: Path) -> None:
        found, now = scan(folder), time.monotonic()
        earlier, self._changing = self._changing, {}
        for name in found.keys() | self._offers.keys():
            files = found.get(name, ())
            if name not in self._offers or self._offers[name].files != files:
                unchanged = name in earlier and earlier[name][0] == files
                self._changing[name] = earlier[name] if unchanged else (files, now)
        settled = {
            name: files
            for name, (files, since) in self._changing.items()
            if now - since >= SETTLE_SECONDS
        }
        # Small files first, so that a large one does not hold them up.
        for name in sorted(settled, key=lambda name: sum(file.size for file in settled[name])):
            if not settled[name]:
                self._offers = {key: offer for key, offer in self._offers.items() if key != name}
                continue
            offer = self._reloaded(name, settled[name])
            # A writer that came back during the read may have shown us half a file.
            if scan(folder).get(name) == settled[name]:
                self._offers = {**self._offers, name: offer}

    def _reloaded(self, name: str, files: tuple[FileState, ...]) -> _Offer:
        """The file's new content or, if it is broken, the last good version with the reason."""
        path = files[0].path
        reason = "several files have this name; keep one"
        if len(files) == 1:
            try:
                return self._read(name, path, files)
            except InvalidFileError as error:
                reason = str(error).removeprefix(f"{path}: ")
            except Exception as error:  # such as MemoryError: the watcher must outlive one file
                reason = f"loading failed with {type(error).__name__}"
        self.reload_failures += 1
        _log.warning("dictionary %r was not loaded: %s", name, reason)
        nothing = _Offer(DictionaryInfo(name=name, size=0, version=""), None, ())
        info, dictionary, _ = self._offers.get(name, nothing)
        return _Offer(replace(info, error=reason), dictionary, files)

    def _read(self, name: str, path: Path, files: tuple[FileState, ...]) -> _Offer:
        report = read_dictionary(path)
        if report.skipped:
            _log.warning(
                "dictionary %r: %d line(s) skipped, first line %d: %s",
                name,
                report.skipped_count,
                report.skipped[0].number,
                report.skipped[0].reason,
            )
        serving = self._offers.get(name)
        # A ConfigMap swap renews every file, changed or not.
        if serving and serving.info.version == report.version:
            dictionary = serving.dictionary
        else:
            dictionary = Dictionary(report.entries, self._alphabet)
        info = DictionaryInfo(name=name, size=report.size, version=report.version)
        return _Offer(info, dictionary, files)


def _openable(path: Path) -> Path:
    """Triton's embedded Python encodes paths as ASCII, and passes other bytes only if escaped."""
    if sys.getfilesystemencoding() == "ascii":
        return Path(os.fsdecode(str(path).encode("utf-8", "surrogateescape")))
    return path
