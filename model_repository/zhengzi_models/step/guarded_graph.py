"""A graph that anyone who can reach Triton may call, with any tensors."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from zhengzi.errors import InputTooLargeError, InvalidInputError
from zhengzi_decoder.encoding import Tensors
from zhengzi_models.isolation import answer_each
from zhengzi_runtime.graphs import Graph

# Far above what the corrector sends. Attention's memory grows with the square of the length.
MAX_AXIS = 1024
MAX_POSITIONS = 8192


class GuardedGraph:
    def __init__(self, path: Path, *, threads: int, dims: Mapping[str, Sequence[int]]) -> None:
        """dims: each input's shape after the batch axis, -1 where the caller chooses"""
        self._graph = Graph(path, threads)
        self._free_axes = [
            (name, axis)
            for name, sizes in dims.items()
            for axis, size in enumerate(sizes, 1)
            if size < 0
        ]

    def answer(self, requests: list[Tensors]) -> list[Tensors | Exception]:
        return answer_each(self._run_together, requests)

    def _run_together(self, requests: list[Tensors]) -> list[Tensors]:
        for name, axis in self._free_axes:
            shapes = [request[name].shape for request in requests]
            sizes = [shape[axis] for shape in shapes]
            if min(sizes) == 0:
                raise InvalidInputError(f"axis {axis} of {name} is empty")
            if max(sizes) > MAX_AXIS:
                raise InputTooLargeError(f"axis {axis} of {name} is over the limit of {MAX_AXIS}")
            if axis == 1 and sum(shape[0] for shape in shapes) * max(sizes) > MAX_POSITIONS:
                raise InputTooLargeError(f"{name} is over the limit of {MAX_POSITIONS} positions")
        try:
            return self._graph.run_together(requests)
        except Exception:
            # ONNX Runtime's message has its source paths and the caller's values.
            raise InvalidInputError("the graph cannot run on these tensors") from None
