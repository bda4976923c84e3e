"""Runs requests of different shapes as one batch."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zhengzi_decoder.encoding import Encode, Tensors


def run_together(encode: Encode, requests: Sequence[Tensors]) -> list[Tensors]:
    """Each request's own rows of one call to `encode`. Later axes keep the batch's padding."""
    return split(encode(merge(requests)), requests)


def merge(requests: Sequence[Tensors]) -> Tensors:
    if len(requests) == 1:
        return requests[0]
    return {name: _stack([request[name] for request in requests]) for name in requests[0]}


def split(outputs: Tensors, requests: Sequence[Tensors]) -> list[Tensors]:
    ends = accumulate((len(next(iter(request.values()))) for request in requests), initial=0)
    return [
        {name: tensor[start:end] for name, tensor in outputs.items()}
        for start, end in pairwise(ends)
    ]


def _stack(tensors: list[NDArray[Any]]) -> NDArray[Any]:
    widest = map(max, zip(*(tensor.shape[1:] for tensor in tensors), strict=True))
    stacked = np.zeros((sum(map(len, tensors)), *widest), tensors[0].dtype)
    start = 0
    for tensor in tensors:
        stacked[start:][tuple(map(slice, tensor.shape))] = tensor
        start += len(tensor)
    return stacked
