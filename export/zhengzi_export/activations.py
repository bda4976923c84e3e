"""Measures what reaches each large linear layer, from which int8's scales are set."""

import random
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from zhengzi_decoder.alphabet import FIRST_HAN, Alphabet
from zhengzi_decoder.encoding import Tensors
from zhengzi_decoder.features import Featurizer, pad
from zhengzi_export.network.network import Network
from zhengzi_export.network.stages import run_stages, stages_of

# Smaller layers cost little, and decide how the larger ones' scores are mixed.
_LEAST_QUANTIZED_SIZE = 500_000
_SENTENCES = 32
_COMMON_CHARACTERS = 1500
_MARKS = "，，，。、“”（）：；？！1a"


class Spread(NamedTuple):
    """Of each input channel of a layer."""

    low: NDArray[np.float32]
    high: NDArray[np.float32]
    mean: NDArray[np.float32]


def measure_spreads(network: Network) -> dict[str, Spread]:
    """By the name that the layer's weight has in its stage's graph."""
    stages = stages_of(network)
    layers = {
        module: f"{name}.weight"
        for stage in stages.values()
        for name, module in stage.named_modules()
        if isinstance(module, nn.Linear) and module.weight.numel() >= _LEAST_QUANTIZED_SIZE
    }
    seen: dict[str, list[Tensor]] = defaultdict(list)
    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(
                layer.register_forward_pre_hook(lambda of, rows: seen[layers[of]].append(rows[0]))
            )
        run_stages(stages, _sample(network.alphabet))
    inputs = ((name, torch.cat(parts).numpy()) for name, parts in seen.items())
    return {name: Spread(rows.min(0), rows.max(0), rows.mean(0)) for name, rows in inputs}


def _sample(alphabet: Alphabet) -> Tensors:
    """Strings of real words and marks. They span the ranges of real text, and need no corpus."""
    rng = random.Random(0)
    phrases, common = list(alphabet.phrases), alphabet.han[:_COMMON_CHARACTERS]
    kinds: list[Sequence[str]] = [phrases, phrases, common, _MARKS]
    texts = (
        rng.choice(common)
        + "".join(rng.choice(rng.choice(kinds)) for _ in range(number))
        + rng.choice(["。", ""])
        for number in range(_SENTENCES)
    )
    rows = list(map(Featurizer(alphabet), texts))
    return {
        "characters": pad([row.characters for row in rows]),
        "syllables": pad([row.syllables for row in rows]),
        "asked_positions": np.ones((_SENTENCES, 1), np.int32),
        "asked_characters": np.full((_SENTENCES, 1, 1), FIRST_HAN, np.int32),
    }
