"""What `Client.embedded()` runs."""

from collections.abc import Sequence
from pathlib import Path

from zhengzi_export.cache import exported
from zhengzi_runtime.engine import Engine


def open_engine(
    *,
    checkpoint: Path | None = None,
    dictionaries: Path | Sequence[Path] | None = None,
    latin: Path | None = None,
) -> Engine:
    return Engine(exported(checkpoint), dictionaries, latin)
