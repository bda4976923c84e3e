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
        """rows: (tokens, inputs). It computes in the type of the frozen weight."""
        parts = (rows, self.down.weight, self.up.weight, self.bias + self.up.bias)
        rows, down, up, bias = (part.to(self.weight.dtype) for part in parts)
        return functional.linear(rows, self.weight, bias).addmm_(rows @ down.T, up.T)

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

    def __init__(self, present: Tensor, *, rounded: bool = False) -> None:
        """present: (sentences, slots), true somewhere

        `rounded` adds spare rows, because bfloat16 kernels are compiled anew for each row count.
        """
        self.present = present
        flat = present.flatten()
        self._rows = flat.nonzero()[:, 0]
        if rounded:
            self._rows = functional.pad(self._rows, (0, -len(self._rows) % 16))
        self._slots = (flat.long().cumsum(0) - 1).clamp(min=0).view_as(present)

    def pack(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self._rows)

    def unpack(self, rows: Tensor) -> Tensor:
        """rows: (rows, width). Empty slots get a copy of some row."""
        return rows.index_select(0, self._slots.flatten()).view(*self._slots.shape, -1)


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
        memory = Memory(keys.transpose(2, 3), values)
        weights = (queries @ memory.keys * self.head_width**-0.5 + bias).softmax(-1)
        return self._finish(rows, weights @ values, packing), memory

    def probe(self, rows: Tensor, packing: Packing, bias: Tensor, memory: Memory) -> Tensor:
        """Each of `rows`, (probes, width), attends to itself and to its sentence's `memory`."""
        queries, keys, values = self._project(rows, packing)
        own = (queries * keys).sum(-1, keepdim=True)
        others = queries @ memory.keys + bias
        weights = (torch.cat([own, others], -1) * self.head_width**-0.5).softmax(-1)
        attended = weights[..., :1] * values + weights[..., 1:] @ memory.values
        return self._finish(rows, attended, packing)

    def _project(self, rows: Tensor, packing: Packing) -> list[Tensor]:
        """Queries, keys and values, each (sentences, heads, slots, head width)."""
        grid = packing.unpack(self.query_key_value(rows))
        parts = grid.reshape(*grid.shape[:2], 3, self.heads, self.head_width).permute(2, 0, 3, 1, 4)
        return list(parts.to(rows.dtype, memory_format=torch.contiguous_format).unbind())

    def _finish(self, rows: Tensor, attended: Tensor, packing: Packing) -> Tensor:
        context = packing.pack(attended.transpose(1, 2)).flatten(1)
        rows = self.attention_norm(rows + self.attention_output(context))
        output: Tensor = self.output_norm(rows + self.contract(functional.gelu(self.expand(rows))))
        return output
