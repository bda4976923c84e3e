"""Exports a checkpoint once and keeps the result."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from zhengzi.errors import InvalidFileError, SetupError
from zhengzi_export.checkpoint import FILES, SHIPPED, Manifest

Target = Literal["cpu", "gpu"]

CACHE_VARIABLE = "ZHENGZI_CACHE"
EXPORT_VERSION = 5
"""Raise it whenever the same checkpoint would export differently."""
EXIT_CODES = {InvalidFileError: 65, SetupError: 69}


def exported(checkpoint: Path | None = None, target: Target = "cpu") -> Path:
    """The folder of graphs and decoder tables. It appears whole or not at all."""
    checkpoint = checkpoint or SHIPPED
    Manifest.load(checkpoint)
    digest = hashlib.sha256()
    for name in FILES:
        digest.update((checkpoint / name).read_bytes())
    cache = Path(os.environ.get(CACHE_VARIABLE) or user_cache_path("zhengzi")).absolute()
    folder = cache / f"{target}-{EXPORT_VERSION}-{digest.hexdigest()[:16]}"
    if not folder.is_dir():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            _export_once(checkpoint, target, folder)
        except OSError as error:
            raise SetupError(
                f"cannot write the exported model to {cache} ({error.strerror}): "
                f"set {CACHE_VARIABLE} to a writable folder"
            ) from error
    return folder


def _export_once(checkpoint: Path, target: Target, folder: Path) -> None:
    lock = FileLock(folder.with_suffix(".lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Waiting for another process to export the model", file=sys.stderr)
        lock.acquire()
    try:
        if not folder.is_dir():
            for abandoned in folder.parent.glob(f"{folder.name}.partial-*"):
                shutil.rmtree(abandoned, ignore_errors=True)
            partial = folder.with_suffix(f".partial-{os.getpid()}")
            _export_in_child(checkpoint, target, partial)
            partial.rename(folder)
    finally:
        lock.release()


def _export_in_child(checkpoint: Path, target: Target, folder: Path) -> None:
    """In a child, so that the caller does not keep torch and its gigabytes for life."""
    command = [
        sys.executable,
        "-m",
        "zhengzi_export.exporter",
        str(checkpoint),
        target,
        str(folder),
    ]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=False)
    if child.returncode:
        shutil.rmtree(folder, ignore_errors=True)
        kinds = {code: kind for kind, code in EXIT_CODES.items()}
        message = os.fsdecode(child.stdout).strip() or f"the export ended with {child.returncode}"
        raise kinds.get(child.returncode, SetupError)(message)
