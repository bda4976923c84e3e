"""A whole training run: prepare, train or resume, validate, calibrate and save."""

import json
import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import fmean

import torch

from zhengzi.errors import InvalidInputError
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.ngrams import Ngrams
from zhengzi_export.checkpoint import Manifest, load_ngrams
from zhengzi_export.general_words import general_words
from zhengzi_export.network.base_model import load_base_model
from zhengzi_export.network.channel import look_alike_ids
from zhengzi_export.network.network import Network
from zhengzi_export.network.storage import load_network, save_network
from zhengzi_export.references import references_of
from zhengzi_training.alphabet_builder import build_alphabet, with_slips
from zhengzi_training.calibrator import (
    LEAST_ERRORS,
    calibration_error,
    fit_calibration,
    reliability,
)
from zhengzi_training.examples import Examples, Source
from zhengzi_training.glyph_images import draw_both_scripts
from zhengzi_training.look_alikes import read_look_alikes
from zhengzi_training.losses import Objective
from zhengzi_training.ngram_counts import recurring_ngrams
from zhengzi_training.plots import Record, plot_history, plot_reliability
from zhengzi_training.recipe import Recipe
from zhengzi_training.shapes import with_look_alikes
from zhengzi_training.trainer import Step, Trainer
from zhengzi_training.validation import Validation

_SAVE_EVERY = 25
_VALIDATIONS = 4
_QUICK_VALIDATION = 400
_MOST_HELD_OUT = 500


class Run:
    def __init__(self, recipe: Recipe, output: Path, report: Callable[[str], None]) -> None:
        self._output = output
        self._report = report
        self._state = output / "run" / "state.safetensors"
        self._history = output / "run" / "history.json"
        sources, held_out = _read_data(recipe)
        look_alikes = read_look_alikes(recipe.look_alikes) if recipe.look_alikes else {}
        _claim(output, recipe)

        torch.manual_seed(recipe.trainer.seed)
        network = _starting_network(recipe, look_alikes)
        network.alphabet = with_slips(network.alphabet, (p for s in sources for p in s.pairs))
        self._network = network
        self._calibration = (
            Manifest.load(recipe.start).calibration if recipe.start else Calibration()
        )
        images = None
        if not recipe.start or recipe.font.exists():
            classes = network.alphabet.tokens[: network.alphabet.classes]
            images = draw_both_scripts(classes, recipe.font)
        else:
            report(f"there is no font at {recipe.font}, so the glyph encoder stays as it is")
        objective = Objective(network, recipe.loss, images)
        examples = Examples(sources, network.alphabet, recipe.masking, recipe.trainer.seed)

        rng = random.Random(recipe.trainer.seed)
        pairs = [
            pair if source.labelled else examples.generate(pair[1], rng)
            for source in held_out
            for pair in source.pairs
        ]
        rng.shuffle(pairs)
        found = recurring_ngrams(right for source in sources for _, right in source.pairs)
        self._ngrams = Ngrams(chain(load_ngrams(recipe.start) if recipe.start else (), found))
        references = references_of(network.alphabet, self._ngrams)
        self.validation = Validation(pairs, references)
        self._quick_validation = Validation(pairs[:_QUICK_VALIDATION], references)
        self._steps = recipe.trainer.steps
        self._trainer = Trainer(objective, examples, recipe.trainer)
        if self._state.exists():
            self._trainer.load_state(self._state)

    def train(self, progress: Callable[[int, int], None]) -> None:
        trainer = self._trainer
        history: list[Record] = json.loads(self._history.read_bytes()) if trainer.done else []
        history = [record for record in history if record["step"] <= trainer.done]
        recent: list[Step] = []
        for step in trainer.run():
            if trainer.rank == 0:
                progress(step.number, self._steps)
                recent.append(step)
                if step.number % _SAVE_EVERY == 0 or step.number == self._steps:
                    history.append(self._record(recent))
                    self._save_progress(history)
                    recent = []
        if trainer.rank == 0:
            plot_history(history, self._output / "loss.png")
            self._finish()

    def _record(self, recent: list[Step]) -> Record:
        step = recent[-1].number
        record = Record(
            step=step,
            correction_loss=fmean(s.correction_loss for s in recent),
            detection_loss=fmean(s.detection_loss for s in recent),
            validation_f1=None,
        )
        line = f"step {step} of {self._steps}: loss {record['correction_loss']:.4f}"
        if step * _VALIDATIONS % self._steps < len(recent) * _VALIDATIONS:
            self._trainer.objective.refresh_glyph_table()
            lattices = self._quick_validation.lattices(self._network)
            f1 = self._quick_validation.measure(lattices, 0.5).strict_correction.f1
            record["validation_f1"] = f1
            line += f", validation F1 {100 * f1:.1f}"
            save_network(self._network, self._calibration, self._ngrams, self._output)
        self._report(line)
        return record

    def _save_progress(self, history: list[Record]) -> None:
        partial = self._history.with_suffix(".partial")
        partial.write_text(json.dumps(history), encoding="utf-8")
        partial.replace(self._history)
        self._trainer.save_state(self._state)

    def _finish(self) -> None:
        validation, calibration = self.validation, self._calibration
        self._trainer.average_with_start()
        self._trainer.objective.refresh_glyph_table()
        lattices = validation.lattices(self._network)
        if sum(map(str.__ne__, validation.sources, validation.targets)) >= LEAST_ERRORS:
            calibration = fit_calibration(validation, lattices)
        else:
            self._report(f"under {LEAST_ERRORS} validation sentences have errors: not calibrating")
        save_network(self._network, calibration, self._ngrams, self._output)
        calibrated = validation.calibrated(lattices, calibration)
        bins = reliability(validation, calibrated)
        plot_reliability(bins, self._output / "calibration.png")
        metrics = validation.measure(calibrated, calibration.min_confidence)
        self._report(
            f"validation on {metrics.sentences} sentences at confidence "
            f"{calibration.min_confidence}: F1 {100 * metrics.strict_correction.f1:.1f}, false "
            f"alarms {metrics.false_alarms:.1%}, calibration error {calibration_error(bins):.3f}"
        )


def _read_data(recipe: Recipe) -> tuple[list[Source], list[Source]]:
    """The sources to train on, and those to validate on."""
    sources = [file.read() for file in recipe.data]
    if recipe.validation:
        return sources, [file.read() for file in recipe.validation]
    training, held_out = [], []
    for source in sources:
        # By target, because files often repeat a sentence with different errors.
        targets = list(dict.fromkeys(target for _, target in source.pairs))
        count = min(_MOST_HELD_OUT, len(targets) // 10)
        held = set(random.Random(0).sample(targets, count))
        training.append(replace(source, pairs=[p for p in source.pairs if p[1] not in held]))
        held_out.append(replace(source, pairs=[p for p in source.pairs if p[1] in held]))
    return training, held_out


def _claim(output: Path, recipe: Recipe) -> None:
    """Makes sure that `output` is new, or holds this very run."""
    marker = output / "run" / "recipe.json"
    if (output / "run" / "state.safetensors").exists():
        if marker.read_text(encoding="utf-8") != recipe.identity():
            raise InvalidInputError(f"{output} holds a run with other settings: see {marker}")
        return
    if output.exists() and any(output.iterdir()) and not marker.parent.exists():
        raise InvalidInputError(f"{output} is not empty; choose a new folder")
    marker.parent.mkdir(parents=True, exist_ok=True)
    marker.write_text(recipe.identity(), encoding="utf-8")


def _starting_network(recipe: Recipe, look_alikes: Mapping[str, str]) -> Network:
    if recipe.start:
        network = load_network(recipe.start)
        if look_alikes:
            network.alphabet = with_look_alikes(network.alphabet, recipe.font, look_alikes)
            network.fusion.channel.look_alikes = look_alike_ids(network.alphabet)
        return network
    base = load_base_model(recipe.network)
    frequencies = {text: word.frequency for text, word in general_words().items()}
    alphabet = build_alphabet(base.vocabulary, frequencies, recipe.font, look_alikes)
    return Network(base, alphabet, recipe.network)
