"""Everything that defines a training run, and reading its data."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from zhengzi.errors import InvalidFileError, InvalidInputError
from zhengzi.sentences import sentences
from zhengzi_decoder.alphabet import is_han
from zhengzi_decoder.text_files import read_text
from zhengzi_export.network.settings import NetworkSettings
from zhengzi_training.examples import Source
from zhengzi_training.glyph_images import KAITI
from zhengzi_training.losses import LossSettings
from zhengzi_training.masking import MaskingSettings
from zhengzi_training.pairs import read_pairs
from zhengzi_training.trainer import TrainerSettings

_GROUPS = ("network", "masking", "loss", "trainer")


class DataFile(NamedTuple):
    path: Path
    labelled: bool
    weight: float | None = None
    """Its share of the training stream; by default, its share of the sentences."""

    @classmethod
    def parse(cls, argument: str, *, labelled: bool) -> "DataFile":
        """From `FILE` or `FILE:WEIGHT`."""
        if weighted := re.fullmatch(r"(.+):(\d*\.?\d+)", argument):
            return cls(Path(weighted[1]), labelled, float(weighted[2]))
        return cls(Path(argument), labelled)

    def read(self) -> Source:
        if self.labelled:
            pairs = read_pairs(self.path)
        else:
            text = read_text(self.path)
            pieces = (text[start:end].strip() for start, end in sentences(text))
            pairs = [(piece, piece) for piece in pieces if any(map(is_han, piece))]
            if not pairs:
                raise InvalidFileError(f"{self.path}: holds no Chinese text")
        return Source(pairs=pairs, labelled=self.labelled, weight=self.weight or len(pairs))


@dataclass(frozen=True, kw_only=True)
class Recipe:
    data: tuple[DataFile, ...]
    validation: tuple[DataFile, ...] = ()
    """If empty, a part of each of `data` is held out."""
    start: Path | None
    """The checkpoint to go on from, or None to start from `network`'s base model."""
    font: Path = KAITI
    look_alikes: Path | None = None
    network: NetworkSettings = field(default_factory=NetworkSettings)
    masking: MaskingSettings = field(default_factory=MaskingSettings)
    loss: LossSettings = field(default_factory=LossSettings)
    trainer: TrainerSettings = field(default_factory=TrainerSettings)

    def overridden(self, assignments: Iterable[str]) -> "Recipe":
        """With each `group.name=value` set."""
        recipe = self
        for assignment in assignments:
            key, _, text = assignment.partition("=")
            group, _, name = key.partition(".")
            known = asdict(getattr(recipe, group)) if group in _GROUPS else {}
            if name not in known:
                raise InvalidInputError(f"unknown setting {key}; docs/training.md lists them")
            if group == "network" and self.start:
                raise InvalidInputError(f"{key} can be set only with --base")
            value = _parse_like(known[name], text, key)
            recipe = replace(recipe, **{group: replace(getattr(recipe, group), **{name: value})})
        return recipe

    def identity(self) -> str:
        """What must not change when a run resumes. Its length and final averaging may."""
        settings = asdict(self)
        del settings["trainer"]["steps"], settings["trainer"]["starting_share"]
        return json.dumps(settings, default=str, indent=2)


def _parse_like(current: object, text: str, key: str) -> object:
    try:
        if isinstance(current, bool):
            return {"true": True, "false": False}[text.lower()]
        if isinstance(current, int | float):
            if not 0 <= float(text) < float("inf"):
                raise ValueError(text)
            return type(current)(text)
    except (KeyError, ValueError):
        raise InvalidInputError(f"{key} takes a value like {current}, not {text!r}") from None
    return text
