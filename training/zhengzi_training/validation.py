"""Measures a network on held-out pairs, in one pass and without the decoder's rules."""

import math
from collections.abc import Sequence
from functools import partial

from zhengzi_decoder.calibration import Calibration, default_bar
from zhengzi_decoder.encoding import Encode, Lattice, Question
from zhengzi_decoder.evidence import References
from zhengzi_decoder.scoring import MAX_CHARACTERS, Scorer
from zhengzi_export.network.network import Network
from zhengzi_export.network.stages import stages_of, torch_encode
from zhengzi_training.examples import Pair
from zhengzi_training.metrics import Metrics, measure

_TOKEN_BUDGET = 1024


class Validation:
    def __init__(self, pairs: Sequence[Pair], references: References) -> None:
        cut = [(source[:MAX_CHARACTERS], target[:MAX_CHARACTERS]) for source, target in pairs]
        self.sources = [source for source, _ in cut]
        self.targets = [target for _, target in cut]
        self.references = references

    def lattices(self, network: Network, encode: Encode | None = None) -> list[Lattice]:
        """The uncalibrated lattices, from torch unless `encode` is given."""
        encode = encode or partial(torch_encode, stages_of(network))
        scorer = Scorer(self.references, Calibration())
        found: dict[int, Lattice] = {}
        for batch in scorer.batches([Question(text, {}) for text in self.sources], _TOKEN_BUDGET):
            lattices = scorer.lattices(batch, encode(batch.tensors))
            found.update(zip(batch.indices, lattices, strict=True))
        return [found[index] for index in range(len(self.sources))]

    def calibrated(self, lattices: Sequence[Lattice], calibration: Calibration) -> list[Lattice]:
        texts = zip(self.sources, lattices, strict=True)
        return [calibration.apply(text, lattice, self.references) for text, lattice in texts]

    def measure(self, lattices: Sequence[Lattice], min_confidence: float) -> Metrics:
        predictions = []
        for source, lattice in zip(self.sources, lattices, strict=True):
            characters = list(source)
            proposed = proposals(source, lattice)
            least = default_bar((confidence for _, confidence in proposed.values()), min_confidence)
            for offset, (character, confidence) in proposed.items():
                if confidence >= least:
                    characters[offset] = character
            predictions.append("".join(characters))
        return measure(self.sources, self.targets, predictions)


def proposals(text: str, lattice: Lattice) -> dict[int, tuple[str, float]]:
    """Where the likeliest character is not the input: that character and its probability."""
    best = {offset: max(scores, key=scores.__getitem__) for offset, scores in lattice.items()}
    return {
        offset: (character, math.exp(lattice[offset][character]))
        for offset, character in best.items()
        if character != text[offset]
    }
