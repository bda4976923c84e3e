"""Sentences to the network's input tensors, and its output tensors to lattices."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zhengzi_decoder.alphabet import FIRST_HAN, Alphabet
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.encoding import Lattice, Question, Tensors
from zhengzi_decoder.evidence import References
from zhengzi_decoder.features import Features, Featurizer, pad
from zhengzi_decoder.lexicon import Lexicon
from zhengzi_decoder.misspellings import Misspellings
from zhengzi_decoder.ngrams import Ngrams

MAX_CHARACTERS = 128
TOKEN_BUDGET = 256
"""Padded tokens a batch. A short request waits for one batch of a long one, so this is small."""

_ALPHABET = "alphabet.json"
_NGRAMS = "ngrams.marisa"
_MISSPELLINGS = "misspellings.json"
_CALIBRATION = "calibration.json"


class _Row(NamedTuple):
    question: Question
    features: Features
    asked: dict[int, str]
    """The asked and suggested characters by token position, where the network can edit."""


class Batch(NamedTuple):
    indices: list[int]
    """Which questions these are."""
    tensors: Tensors
    rows: list[_Row]


class Scorer:
    def __init__(self, references: References, calibration: Calibration) -> None:
        self.references = references
        self.alphabet = alphabet = references.alphabet
        self.lexicon = references.lexicon
        self.calibration = calibration
        self.min_confidence = calibration.min_confidence
        self._featurize = Featurizer(alphabet)
        self._class_ids = {c: index for index, c in enumerate(alphabet.han, FIRST_HAN)}

    @classmethod
    def load(cls, folder: Path) -> "Scorer":
        calibration = Calibration(**json.loads((folder / _CALIBRATION).read_bytes()))
        references = References(
            alphabet=Alphabet.load(folder / _ALPHABET),
            lexicon=Lexicon.load(folder),
            ngrams=Ngrams.load(folder / _NGRAMS),
            misspellings=Misspellings.load(folder / _MISSPELLINGS),
        )
        return cls(references, calibration)

    def save(self, folder: Path) -> None:
        folder.mkdir()
        self.alphabet.save(folder / _ALPHABET)
        self.lexicon.save(folder)
        self.references.ngrams.save(folder / _NGRAMS)
        self.references.misspellings.save(folder / _MISSPELLINGS)
        (folder / _CALIBRATION).write_text(json.dumps(asdict(self.calibration)), encoding="utf-8")

    def batches(self, questions: Sequence[Question], budget: int = TOKEN_BUDGET) -> list[Batch]:
        rows = [self._row(question) for question in questions]
        lengths = [len(row.features.characters) for row in rows]
        groups: list[list[int]] = []
        for index in sorted(range(len(rows)), key=lengths.__getitem__):
            if not groups or (len(groups[-1]) + 1) * lengths[index] > budget:
                groups.append([])
            groups[-1].append(index)
        return [self._batch(group, [rows[index] for index in group]) for group in groups]

    def lattices(self, batch: Batch, outputs: Tensors) -> list[Lattice]:
        """One for each of `batch.indices`. `outputs` may be padded beyond the batch's own sizes."""
        names = ("positions", "candidates", "scores", "asked_scores")
        tokens = self.alphabet.tokens
        lattices = []
        for row, positions, candidates, scores, asked_scores in zip(
            batch.rows, *(outputs[name].tolist() for name in names), strict=True
        ):
            offsets = row.features.offsets
            lattice: Lattice = {
                offsets[position]: dict(zip(map(tokens.__getitem__, ids), values, strict=True))
                for position, ids, values in zip(positions, candidates, scores, strict=True)
                if position
            }
            for (position, characters), values in zip(
                row.asked.items(), asked_scores, strict=False
            ):
                lattice[offsets[position]].update(zip(characters, values, strict=False))
            lattices.append(self.calibration.apply(row.question.text, lattice, self.references))
        return lattices

    def _row(self, question: Question) -> _Row:
        features = self._featurize(question.text)
        wanted = {**self.references.suggestions(question.text), **question.asked}
        asked = {
            features.offsets.index(offset): characters
            for offset, characters in wanted.items()
            if question.text[offset] in self._class_ids
        }
        return _Row(question, features, asked)

    def _batch(self, indices: list[int], rows: list[_Row]) -> Batch:
        positions = pad([list(row.asked) for row in rows])
        width = max((len(asked) for row in rows for asked in row.asked.values()), default=0)
        characters = np.zeros((*positions.shape, max(1, width)), np.int32)
        # A character that the network cannot write is scored as the rarest one that it can.
        rarest = self.alphabet.classes - 1
        for slots, row in zip(characters, rows, strict=True):
            for slot, asked in zip(slots, row.asked.values(), strict=False):
                slot[: len(asked)] = [self._class_ids.get(character, rarest) for character in asked]
        tensors = {
            "characters": pad([row.features.characters for row in rows]),
            "syllables": pad([row.features.syllables for row in rows]),
            "asked_positions": positions,
            "asked_characters": characters,
        }
        return Batch(indices, tensors, rows)
