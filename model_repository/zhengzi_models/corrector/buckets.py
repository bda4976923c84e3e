"""A few fixed shapes, so that the native backend can batch the correctors' calls together."""

import numpy as np

from zhengzi_decoder.encoding import Tensors

BUCKETS = (8, 32, 64, 96, 144)


def to_buckets(tensors: Tensors) -> Tensors:
    """`tensors` with every axis but the first zero-padded to the next bucket."""
    return {
        name: np.pad(array, [(0, 0), *((0, _bucket(size) - size) for size in array.shape[1:])])
        for name, array in tensors.items()
    }


def _bucket(size: int) -> int:
    return next((bucket for bucket in BUCKETS if bucket >= size), size)
