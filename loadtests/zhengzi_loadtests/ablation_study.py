"""Compares the checkpoints of `training/recipes/ablations.sh`, and one round with two."""

import argparse
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import torch

from zhengzi_decoder.scoring import Scorer
from zhengzi_decoder.settings import DecoderSettings
from zhengzi_export.checkpoint import Manifest, load_ngrams
from zhengzi_export.network.stages import stages_of, torch_encode
from zhengzi_export.network.storage import load_network
from zhengzi_export.references import references_of
from zhengzi_loadtests.tables import markdown
from zhengzi_loadtests.variants import cells, predict
from zhengzi_training.pairs import read_pairs
from zhengzi_training.papers import Pairs
from zhengzi_training.trainer import lower_frozen_weights

_BASELINE = "whole"


def compare(ablations: Path, sets: Mapping[str, Pairs]) -> str:
    others = sorted(path for path in ablations.iterdir() if path.name != _BASELINE)
    predictions: dict[str, dict[str, list[str]]] = {name: {} for name in sets}
    for checkpoint in (ablations / _BASELINE, *others):
        # As the trainer validates, which spares an export of each checkpoint.
        network = load_network(checkpoint).train()
        lower_frozen_weights(network, torch.device("cpu"))
        references = references_of(network.alphabet, load_ngrams(checkpoint))
        scorer = Scorer(references, Manifest.load(checkpoint).calibration)
        encode = partial(torch_encode, stages_of(network))
        decoders = {checkpoint.name.replace("_", " "): DecoderSettings()}
        if checkpoint.name == _BASELINE:
            decoders["no iteration"] = DecoderSettings(rounds=1)
        for name, pairs in sets.items():
            for label, settings in decoders.items():
                predictions[name][label] = predict(pairs, scorer, encode, settings)
    labels = list(next(iter(predictions.values())))
    columns = (cells(pairs, predictions[name]) for name, pairs in sets.items())
    return markdown(["F1", *sets], list(zip(labels, *columns, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser("python -m zhengzi_loadtests.ablation_study", None, __doc__)
    parser.add_argument("ablations", type=Path, help="the recipe's output")
    parser.add_argument("pairs", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(compare(arguments.ablations, {path.stem: read_pairs(path) for path in arguments.pairs}))


if __name__ == "__main__":
    main()
