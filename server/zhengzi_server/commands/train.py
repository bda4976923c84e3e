"""`zhengzi train`: train the network on plain text, labelled pairs or both."""

import argparse
from functools import partial
from pathlib import Path

from zhengzi.errors import InvalidInputError
from zhengzi_export.checkpoint import SHIPPED
from zhengzi_export.network.settings import NetworkSettings
from zhengzi_server.terminal import progress_bar, tell
from zhengzi_training.glyph_images import KAITI
from zhengzi_training.masking import PAPER_MIX, MaskingSettings
from zhengzi_training.recipe import DataFile, Recipe
from zhengzi_training.run import Run
from zhengzi_training.trainer import TrainerSettings

_FINE_TUNING_RATE = 3e-4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    for flag, destination, labelled, summary in (
        ("--text", "data", False, "correct text, in which errors are generated"),
        ("--pairs", "data", True, "source<TAB>target pairs"),
        ("--validation-text", "validation", False, "text to validate and calibrate on"),
        ("--validation-pairs", "validation", True, "pairs to validate and calibrate on"),
    ):
        add(
            flag,
            dest=destination,
            action="append",
            default=[],
            type=partial(DataFile.parse, labelled=labelled),
            metavar="FILE[:WEIGHT]" if destination == "data" else "FILE",
            help=f"{summary}; may be repeated",
        )
    add("--output", type=Path, required=True, metavar="DIR", help="a run resumes from its folder")
    start = parser.add_mutually_exclusive_group().add_argument
    start(
        "--checkpoint", type=Path, default=SHIPPED, metavar="DIR", help="default: the shipped one"
    )
    start("--base", metavar="NAME_OR_DIR", help="start anew from a BERT masked language model")
    add("--steps", type=int, default=TrainerSettings.steps, help="default: %(default)s")
    add("--seed", type=int, default=0)
    add("--font", type=Path, default=KAITI, help="a Kaiti face with both scripts")
    add("--look-alikes", type=Path, metavar="FILE", help="character<TAB>look-alikes lines")
    add("--paper-mix", action="store_true", help="ECSpell's 30/30/20/20 mix of error types")
    add("--set", action="append", default=[], metavar="GROUP.NAME=VALUE", help="any other setting")


def run(arguments: argparse.Namespace) -> int:
    training = Run(recipe_of(arguments), arguments.output, tell)
    with progress_bar("Training") as progress:
        training.train(progress)
    return 0


def recipe_of(arguments: argparse.Namespace) -> Recipe:
    data = tuple(arguments.data)
    if not data:
        raise InvalidInputError("give at least one --text or --pairs file")
    if len({not file.weight for file in data}) > 1:
        raise InvalidInputError("give every training file a weight above 0, or none")
    rate = TrainerSettings.learning_rate if arguments.base else _FINE_TUNING_RATE
    return Recipe(
        data=data,
        validation=tuple(arguments.validation),
        start=None if arguments.base else arguments.checkpoint,
        font=arguments.font,
        look_alikes=arguments.look_alikes,
        network=_network_on(arguments.base),
        masking=PAPER_MIX if arguments.paper_mix else MaskingSettings(),
        trainer=TrainerSettings(steps=arguments.steps, seed=arguments.seed, learning_rate=rate),
    ).overridden(arguments.set)


def _network_on(base: str | None) -> NetworkSettings:
    if base in (None, NetworkSettings.base):
        return NetworkSettings()
    # The checkpoint names its base, and is served from other working folders.
    located = str(Path(base).resolve()) if Path(base).is_dir() else base
    return NetworkSettings(base=located, revision=None)
