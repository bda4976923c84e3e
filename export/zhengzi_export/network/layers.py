"""The Transformer layer that BERT and the fusion stack share."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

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
        """rows: (tokens, inputs)"""
        rows = rows.to(self.weight.dtype)
        change = self.down(rows)
        pretrained = functional.linear(rows, self.weight, self.bias + self.up.bias)
        return pretrained.addmm_(change, self.up.weight.T.to(change.dtype))

    def merged(self) -> nn.Linear:
        layer = nn.Linear(self.in_features, self.out_features, device="meta")
        layer.weight = nn.Parameter(self.weight + self.up.weight @ self.down.weight)
        layer.bias = nn.Parameter(self.bias + self.up.bias)
        return layer


class Packing:
    """Moves between a padded (sentences, slots, ...) grid and the rows that are really there.

    Linear layers, nearly all of the work, see only rows. Attention sees the grid, where each
    sentence starts at slot 0, so that its sums round the same way in any batch.
    """

    def __init__(self, present: Tensor) -> None:
        """present: (sentences, slots), true somewhere"""
        self.present = present
        flat = present.flatten()
        self._rows = flat.nonzero()[:, 0]
        self._slots = (flat.long().cumsum(0) - 1).clamp(min=0).view_as(present)

    def pack(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self._rows)

    def unpack(self, rows: Tensor) -> Tensor:
        """rows: (rows, width). Empty slots get a copy of some row."""
        return functional.embedding(self._slots, rows)


class Memory(NamedTuple):
    """What one layer computed for the real tokens, for probes to attend to."""

    keys: Tensor
    """(sentences, heads, head width, length)"""
    values: Tensor
    """(sentences, heads, length, head width)"""


def attention_bias(visible: Tensor) -> Tensor:
    """visible: (sentences, queries or 1, length)"""
    return torch.where(visible, 0.0, BLOCKED).unsqueeze(1)


class TransformerLayer(nn.Module):
    def __init__(
        self, width: int, inner_width: int, heads: int, linear: Callable[[int, int], nn.Linear]
    ) -> None:
        super().__init__()
        self.heads = heads
        self.head_width = width // heads
        self.query_key_value = linear(width, 3 * width)
        self.attention_output = linear(width, width)
        self.attention_norm = nn.LayerNorm(width, NORM_EPSILON)
        self.expand = linear(width, inner_width)
        self.contract = linear(inner_width, width)
        self.output_norm = nn.LayerNorm(width, NORM_EPSILON)

    def forward(self, rows: Tensor, packing: Packing, bias: Tensor) -> tuple[Tensor, Memory]:
        """rows: (tokens, width); bias: from `attention_bias`"""
        queries, keys, values = self._project(rows, packing)
        memory = Memory(keys.transpose(2, 3).contiguous(), values.contiguous())
        weights = (queries @ memory.keys * self.head_width**-0.5 + bias).softmax(-1)
        return self._finish(rows, weights @ memory.values, packing), memory

    def probe(self, rows: Tensor, packing: Packing, bias: Tensor, memory: Memory) -> Tensor:
        """Each of `rows`, (probes, width), attends to itself and to its sentence's `memory`."""
        queries, keys, values = self._project(rows, packing)
        own = (queries * keys).sum(-1, keepdim=True, dtype=rows.dtype)
        others = queries @ memory.keys + bias
        weights = (torch.cat([own, others], -1) * self.head_width**-0.5).softmax(-1)
        attended = weights[..., :1] * values + weights[..., 1:] @ memory.values
        return self._finish(rows, attended, packing)

    def _project(self, rows: Tensor, packing: Packing) -> list[Tensor]:
        """Queries, keys and values, each (sentences, heads, slots, head width)."""
        grid = packing.unpack(self.query_key_value(rows))
        by_head = grid.reshape(*grid.shape[:2], 3 * self.heads, self.head_width).transpose(1, 2)
        return list(torch.split(by_head, self.heads, 1))

    def _finish(self, rows: Tensor, attended: Tensor, packing: Packing) -> Tensor:
        context = packing.pack(attended.transpose(1, 2)).flatten(1)
        rows = self.attention_norm(rows + self.attention_output(context))
        output: Tensor = self.output_norm(rows + self.contract(functional.gelu(self.expand(rows))))
        return output
