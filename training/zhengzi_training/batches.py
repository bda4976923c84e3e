"""Turns pairs into the tensors of a training step."""

import random
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor

from zhengzi_decoder.alphabet import FIRST_HAN, MASK, Alphabet
from zhengzi_decoder.features import Features, Featurizer, pad
from zhengzi_training.examples import Pair

LONGEST_SENTENCE = 160


class Batch(NamedTuple):
    """Each (sentences, length). Where no correction can be learned, the target is the input."""

    characters: Tensor
    syllables: Tensor
    targets: Tensor
    target_syllables: Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


class Batcher:
    def __init__(self, alphabet: Alphabet) -> None:
        self._featurize = Featurizer(alphabet)
        self._han = range(FIRST_HAN, alphabet.classes)

    def batches(
        self, pairs: Sequence[Pair], count: int, rng: random.Random, mask_rate: float = 0
    ) -> list[Batch]:
        """At most `count` batches of like-sized sentences, each with about as many tokens.

        `mask_rate` of the right characters in half of the sentences become [MASK]. Filling them
        teaches the corpus's wording, and stops the network from relying on the errors it has met.
        """
        rows = [self._row(pair, rng, mask_rate * rng.choice((0, 2))) for pair in pairs]
        rows.sort(key=lambda row: len(row[0]))
        ends = list(accumulate(len(row[0]) for row in rows))
        groups: list[list[list[list[int]]]] = [[] for _ in range(count)]
        for end, row in zip(ends, rows, strict=True):
            groups[(end - 1) * count // ends[-1]].append(row)
        rng.shuffle(groups)
        return [
            Batch(*(torch.from_numpy(pad(column)).long() for column in zip(*group, strict=True)))
            for group in groups
            if group
        ]

    def _row(self, pair: Pair, rng: random.Random, mask_rate: float) -> list[list[int]]:
        source, target = (self._featurize(text[:LONGEST_SENTENCE]) for text in pair)
        row = [source.characters, source.syllables, [*source.characters], [*source.syllables]]
        meant = _by_offset(target)
        for index, (offset, seen) in enumerate(zip(source.offsets, source.characters, strict=True)):
            character, syllable = meant.get(offset, (0, 0))
            if seen in self._han and character in self._han:
                row[2][index], row[3][index] = character, syllable
                if seen == character and rng.random() < mask_rate:
                    row[0][index], row[1][index] = MASK, 0
        return row


def _by_offset(features: Features) -> dict[int, tuple[int, int]]:
    tokens = zip(features.characters, features.syllables, strict=True)
    return dict(zip(features.offsets, tokens, strict=True))
