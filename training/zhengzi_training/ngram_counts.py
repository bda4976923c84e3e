"""Finds the runs of characters that recur in a text."""

from collections.abc import Iterable, Iterator

import numpy as np

from zhengzi_decoder.ngrams import SIZES, plain

_BITS = np.uint64(16)
_LONGEST = 4


def recurring_ngrams(sentences: Iterable[str]) -> Iterator[str]:
    """Those found in the distinct `sentences` at least twice; a typo seldom is."""
    text = plain(" ".join(["", *dict.fromkeys(sentences), ""]))
    codes = np.frombuffer(text.encode("utf-16-le"), "<u2")
    keys = codes.astype(np.uint64)
    for size in range(2, _LONGEST + 1):
        keys = keys[:-1] << _BITS | codes[size - 1 :]
        if size in SIZES:
            distinct, counts = np.unique(keys, return_counts=True)
            spelt = distinct[counts > 1].astype(">u8").tobytes().decode("utf-16-be")
            starts = range(_LONGEST - size, len(spelt), _LONGEST)
            yield from (spelt[start : start + size] for start in starts)
