"""General Chinese words with their frequencies, from jieba's word list."""

from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple


class Word(NamedTuple):
    frequency: int
    tag: str
    """The part of speech; `nr` marks a person's name."""


def general_words() -> dict[str, Word]:
    # Importing jieba is slow and prints warnings; only its list is needed.
    listing = Path(str(distribution("jieba").locate_file("jieba/dict.txt")))
    rows = map(str.split, listing.read_text(encoding="utf-8").splitlines())
    return {word: Word(int(frequency), tag) for word, frequency, tag in rows}
