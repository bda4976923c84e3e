"""Moves between a padded (sentences, slots, ...) grid and the rows that are really there.

Linear layers, nearly all of the work, see only rows. Attention sees the grid, where each sentence
starts at slot 0, so that its sums round the same way in any batch.
"""

import torch
from torch import Tensor
from torch.nn import functional


class Packing:
    def __init__(self, present: Tensor, *, rounded: bool = False, sparse: bool = False) -> None:
        """present: (sentences, slots)

        `rounded` adds spare rows, because bfloat16 kernels are compiled anew for each row count.
        Only with `sparse` may there be no row at all; that costs a copy at each unpacking.
        """
        self.present = present
        self._sparse = sparse
        flat = present.flatten()
        self._rows = flat.nonzero()[:, 0]
        if rounded:
            self._rows = functional.pad(self._rows, (0, -len(self._rows) % 16))
        self._slots = (flat.long().cumsum(0) - 1).clamp(min=0).view_as(present)

    def pack(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self._rows)

    def unpack(self, rows: Tensor) -> Tensor:
        """rows: (rows, width). Empty slots get a copy of some row."""
        return functional.embedding(self._slots, self._at_least(rows, 1))

    def _at_least(self, rows: Tensor, count: int) -> Tensor:
        return functional.pad(rows, (0, 0, 0, count)) if self._sparse else rows


class HeadPacking(Packing):
    """Also sorts rows into attention heads. Each move is one lookup, which all layers share."""

    def __init__(
        self, present: Tensor, heads: int, *, rounded: bool = False, sparse: bool = False
    ) -> None:
        super().__init__(present, rounded=rounded, sparse=sparse)
        self._pieces = 3 * heads
        pieces = torch.arange(self._pieces, device=present.device).view(3, heads, 1)
        self._sources = [self._slots.unsqueeze(1) * self._pieces + part for part in pieces]
        self._targets = self.pack(numbered(self._sources[0]).transpose(1, 2))

    def split(self, pieces: Tensor) -> list[Tensor]:
        """From (rows x 3 x heads, head width) to three (sentences, heads, slots, head width)."""
        pieces = self._at_least(pieces, self._pieces)
        return [functional.embedding(sources, pieces) for sources in self._sources]

    def join(self, pieces: Tensor) -> Tensor:
        """From (sentences x heads x slots, head width) to (rows, width)."""
        return functional.embedding(self._targets, pieces).flatten(1)


def numbered(grid: Tensor) -> Tensor:
    """Each element's index in `grid.flatten()`."""
    return (torch.ones_like(grid, dtype=torch.long).flatten().cumsum(0) - 1).view_as(grid)
