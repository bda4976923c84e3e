"""Turns a sentence into the network's token and syllable ids."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, MatchKind
from numpy.typing import NDArray

from zhengzi_decoder.alphabet import END, START, UNKNOWN, Alphabet, is_han

# A Latin word or a number is one token. Spaces are none: BERT never saw one.
_PIECE = re.compile(r"([\u4e00-\u9fff]+)|[0-9A-Za-z０-９Ａ-Ｚａ-ｚ]+|\S")
# Common marks that BERT's vocabulary lacks, as the nearest that it has.
_STAND_INS = str.maketrans("“”‘’…—–", "「」『』⋯--")
_INVISIBLE = {"Cc", "Cf", "Mn", "Me"}
_LONGEST_WORD = 16


class Features(NamedTuple):
    """One entry a token, [CLS] and [SEP] included."""

    characters: list[int]
    syllables: list[int]
    offsets: list[int]
    """Where each token starts in the text; -1 for [CLS] and [SEP]."""


class Featurizer:
    def __init__(self, alphabet: Alphabet) -> None:
        self._token_ids = alphabet.token_ids
        self._usual_syllables = alphabet.usual_syllables
        self._phrases = AhoCorasick(list(alphabet.phrases), matchkind=MatchKind.LeftmostLongest)
        self._phrase_syllables = [
            [alphabet.syllable_ids[syllable] for syllable in readings.split()]
            for readings in alphabet.phrases.values()
        ]
        self._nearest = lru_cache(maxsize=4096)(self._find_nearest_token)

    def __call__(self, text: str) -> Features:
        characters, offsets = [START], [-1]
        for piece in _PIECE.finditer(text):
            if piece[1]:
                characters += map(self._token_ids.get, piece[1], repeat(UNKNOWN))
                offsets += range(*piece.span())
            elif token := self._token_ids.get(piece[0]) or self._nearest(piece[0][:_LONGEST_WORD]):
                characters.append(token)
                offsets.append(piece.start())
        characters.append(END)
        offsets.append(-1)
        syllables = [self._usual_syllables[token] for token in characters]
        for phrase, start, end in self._phrases.find_matches_as_indexes(text):
            first = offsets.index(start)
            syllables[first : first + end - start] = self._phrase_syllables[phrase]
        return Features(characters, syllables, offsets)

    def _find_nearest_token(self, piece: str) -> int | None:
        """The id that best stands for a piece outside the vocabulary; None if it is invisible."""
        if unicodedata.category(piece[0]) in _INVISIBLE:
            return None
        plain = unicodedata.normalize("NFKC", piece.translate(_STAND_INS)).lower()
        if any(map(is_han, plain)):
            # Radicals and compatibility forms must not turn into characters that may be edited.
            return UNKNOWN
        prefixes = (plain[:length] for length in range(len(plain), 0, -1))
        return next((self._token_ids[p] for p in prefixes if p in self._token_ids), UNKNOWN)


def pad(rows: Sequence[Sequence[int]]) -> NDArray[np.int32]:
    """Rows of unequal length as one zero-padded matrix, at least one column wide."""
    matrix = np.zeros((len(rows), max(1, *map(len, rows))), np.int32)
    for target, row in zip(matrix, rows, strict=True):
        target[: len(row)] = row
    return matrix
