"""What the decoder asks of the network, and what it gets back."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

Tensors = Mapping[str, NDArray[Any]]
"""The `encoder` ensemble's inputs or outputs by name, each with sentences on its first axis."""

Encode = Callable[[Tensors], Tensors]

Lattice = dict[int, dict[str, float]]
"""For each doubted offset of a sentence, its candidate characters' log-probabilities.

The input character is always among them. At any other offset the model keeps the input.
"""


class Question(NamedTuple):
    """A sentence, and characters to score at some of its offsets whatever their rank."""

    text: str
    asked: Mapping[int, str]
