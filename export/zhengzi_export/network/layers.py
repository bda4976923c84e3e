"""The Transformer layer that BERT and the fusion stack share."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from zhengzi_export.network.packing import HeadPacking

BLOCKED = -1e4
"""Added to a score to rule it out. It fits in fp16, and its exponential is exactly 0."""
NORM_EPSILON = 1e-12


def zeroed(layer: nn.Linear) -> nn.Linear:
    """Makes a branch start as no change to what it is added to."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


class AdaptedLinear(nn.Linear):
    """A frozen pretrained layer plus a trained low-rank change."""

    def __init__(self, inputs: int, outputs: int, rank: int) -> None:
        super().__init__(inputs, outputs, device="meta")
        self.requires_grad_(False)
        self.down = nn.Linear(inputs, rank, bias=False)
        self.up = zeroed(nn.Linear(rank, outputs))

    def forward(self, rows: Tensor) -> Tensor:
        """rows: (tokens, inputs). It computes in the type of the frozen weight."""
        parts = (rows, self.down.weight, self.up.weight, self.bias + self.up.bias)
        rows, down, up, bias = (part.to(self.weight.dtype) for part in parts)
        return functional.linear(rows, self.weight, bias).addmm_(rows @ down.T, up.T)

    def merged(self) -> nn.Linear:
        layer = nn.Linear(self.in_features, self.out_features, device="meta")
        layer.weight = nn.Parameter(self.weight + self.up.weight @ self.down.weight)
        layer.bias = nn.Parameter(self.bias + self.up.bias)
        return layer


class Memory(NamedTuple):
    """What one layer computed for the real tokens, for probes to attend to."""

    keys: Tensor
    values: Tensor
    """Each (sentences, heads, length, head width)."""


def attention_bias(visible: Tensor) -> Tensor:
    """visible: (sentences, queries or 1, length)"""
    return torch.where(visible, 0.0, BLOCKED).unsqueeze(1)


class TransformerLayer(nn.Module):
    def __init__(
        self, width: int, inner_width: int, heads: int, linear: Callable[[int, int], nn.Linear]
    ) -> None:
        super().__init__()
        self.head_width = width // heads
        self.query_key_value = linear(width, 3 * width)
        self.attention_output = linear(width, width)
        self.attention_norm = nn.LayerNorm(width, NORM_EPSILON)
        self.expand = linear(width, inner_width)
        self.contract = linear(inner_width, width)
        self.output_norm = nn.LayerNorm(width, NORM_EPSILON)

    def forward(self, rows: Tensor, packing: HeadPacking, bias: Tensor) -> tuple[Tensor, Memory]:
        """rows: (tokens, width); bias: from `attention_bias`"""
        queries, keys, values = self._project(rows, packing)
        weights = (queries @ keys.transpose(2, 3) * self.head_width**-0.5 + bias).softmax(-1)
        return self._finish(rows, weights @ values, packing), Memory(keys, values)

    def probe(self, rows: Tensor, packing: HeadPacking, bias: Tensor, memory: Memory) -> Tensor:
        """Each of `rows`, (probes, width), attends to itself and to its sentence's `memory`."""
        queries, keys, values = self._project(rows, packing)
        own = (queries * keys).sum(-1, keepdim=True)
        others = queries @ memory.keys.transpose(2, 3) + bias
        weights = (torch.cat([own, others], -1) * self.head_width**-0.5).softmax(-1)
        attended = weights[..., :1] * values + weights[..., 1:] @ memory.values
        return self._finish(rows, attended, packing)

    def _project(self, rows: Tensor, packing: HeadPacking) -> list[Tensor]:
        """Queries, keys and values, each (sentences, heads, slots, head width)."""
        projected = self.query_key_value(rows).to(rows.dtype)
        return packing.split(projected.reshape(-1, self.head_width))

    def _finish(self, rows: Tensor, attended: Tensor, packing: HeadPacking) -> Tensor:
        context = packing.join(attended.reshape(-1, self.head_width))
        rows = self.attention_norm(rows + self.attention_output(context))
        output: Tensor = self.output_norm(rows + self.contract(functional.gelu(self.expand(rows))))
        return output
