"""The checkpoint folder: what training adds to a base model. This module needs no torch."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.ngrams import Ngrams
from zhengzi_export.network.settings import NetworkSettings

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "weights"
MANIFEST = "checkpoint.json"
ALPHABET = "alphabet.json"
WEIGHTS = "weights.safetensors"
NGRAMS = "ngrams.marisa"
FILES = (MANIFEST, ALPHABET, WEIGHTS, NGRAMS)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    network: NetworkSettings
    calibration: Calibration

    @classmethod
    def load(cls, folder: Path) -> "Manifest":
        missing = [name for name in FILES if not (folder / name).is_file()]
        if missing:
            raise InvalidFileError(f"{folder} is not a checkpoint: it has no {missing[0]}")
        try:
            stored = json.loads((folder / MANIFEST).read_bytes())
            if stored["version"] > FORMAT_VERSION:
                raise InvalidFileError(
                    f"{folder} is a version {stored['version']} checkpoint and this release reads "
                    f"up to version {FORMAT_VERSION}: upgrade Zhengzi"
                )
            return cls(
                network=NetworkSettings(**stored["network"]),
                calibration=Calibration(**stored["calibration"]),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise InvalidFileError(f"{folder / MANIFEST} is corrupt: {error!r}") from error

    def save(self, folder: Path) -> None:
        text = json.dumps({"version": FORMAT_VERSION, **asdict(self)}, indent=2)
        (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def load_ngrams(folder: Path) -> Ngrams:
    try:
        return Ngrams.load(folder / NGRAMS)
    except (RuntimeError, MemoryError) as error:
        raise InvalidFileError(f"{folder / NGRAMS} is corrupt") from error
