"""The runs of three and four characters that recur in the training text."""

import re
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path

from marisa_trie import Trie

SIZES = (3, 4)
_SIDE = max(SIZES) - 1
_NOT_HAN = re.compile("[^\u4e00-\u9fff]+")
_runs_of = itemgetter(
    *(slice(end - size, end) for size in SIZES for end in range(_SIDE + 1, _SIDE + 1 + size))
)


def plain(text: str) -> str:
    """Each run of anything but Han characters as one space."""
    return _NOT_HAN.sub(" ", text)


class Ngrams:
    def __init__(self, ngrams: Iterable[str] = ()) -> None:
        self._trie = Trie(ngrams)

    @classmethod
    def load(cls, path: Path) -> "Ngrams":
        ngrams = cls()
        ngrams._trie.frombytes(path.read_bytes())
        return ngrams

    def save(self, path: Path) -> None:
        path.write_bytes(self._trie.tobytes())

    def __iter__(self) -> Iterator[str]:
        yield from self._trie

    def count_around(self, before: str, characters: Iterable[str], after: str) -> list[int]:
        """For each of `characters`, how many of the seven runs through it would be known."""
        left, right = plain(f" {before}").rjust(_SIDE)[-_SIDE:], plain(f"{after} ").ljust(_SIDE)
        is_known = self._trie.__contains__
        return [sum(map(is_known, _runs_of(left + each + right))) for each in characters]
