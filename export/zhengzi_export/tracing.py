"""Traces the network's stages to fp32 ONNX graphs."""

import io
import warnings
from collections.abc import Iterator

import numpy as np
import onnx
import torch
from torch import nn

from zhengzi_decoder.alphabet import FIRST_HAN
from zhengzi_export.network.layers import AdaptedLinear
from zhengzi_export.network.network import Network
from zhengzi_export.network.stages import OUTPUTS, inputs_of, run_stages, stages_of

_OPSET = 20
# The dynamic axes after `batch`, by tensor. One name means one size throughout the ensemble.
_AXES = {
    **dict.fromkeys(
        ["characters", "syllables", "hidden", "doubt", "glyphs", "pinyin"], ("length",)
    ),
    **dict.fromkeys(["asked_positions", "asked_probes"], ("asked",)),
    **dict.fromkeys(["asked_characters", "asked_scores"], ("asked", "choices")),
    **dict.fromkeys(["positions", "candidates", "scores"], ("slots",)),
    **dict.fromkeys(["suspects", "suspect_probes"], ()),
}


def trace_stages(network: Network) -> Iterator[tuple[str, onnx.ModelProto]]:
    """Each stage's name and graph. `network` is folded for serving and cannot be trained after."""
    _fold(network)
    stages = stages_of(network)
    example = run_stages(
        stages,
        {
            "characters": np.full((2, 11), FIRST_HAN, np.int32),
            "syllables": np.ones((2, 11), np.int32),
            "asked_positions": np.ones((2, 3), np.int32),
            "asked_characters": np.full((2, 3, 5), FIRST_HAN, np.int32),
        },
    )
    for name, stage in stages.items():
        inputs = inputs_of(stage, example)
        axes = {
            tensor: dict(enumerate(["batch", *_AXES[tensor]]))
            for tensor in [*inputs, *OUTPUTS[name]]
        }
        file = io.BytesIO()
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            # An input that a stage does not read is left out of its graph.
            # The dynamo exporter takes minutes over shapes that depend on the data.
            torch.onnx.export(
                stage.eval(),
                tuple(inputs.values()),
                file,  # type: ignore[arg-type]
                input_names=list(inputs),
                output_names=list(OUTPUTS[name]),
                dynamic_axes=axes,
                opset_version=_OPSET,
                dynamo=False,
            )
        graph = onnx.load_from_string(file.getvalue())
        for output in graph.graph.output:
            # Tracing cannot tell that the remaining axes are fixed.
            dimensions = output.type.tensor_type.shape.dim
            for axis in range(len(axes[output.name]), len(dimensions)):
                dimensions[axis].dim_value = example[output.name].shape[axis]
        yield name, graph


@torch.no_grad()
def _fold(network: Network) -> None:
    """Merges the adapters, and turns what depends only on a token into a table."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, AdaptedLinear):
                setattr(parent, name, child.merged())
    table = network.bert_encoder.embedding(torch.arange(len(network.alphabet.tokens)))
    network.bert_encoder.embedding = nn.Embedding(len(table), table.shape[1], _weight=table)
