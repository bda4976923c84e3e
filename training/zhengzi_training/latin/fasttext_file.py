"""Reading a fastText `.bin` model.

The file is mapped, and only the frequent words are taken from it. gensim's loader holds every
vector in memory, which for BioWordVec's 16 million words is more than most machines have.
"""

import mmap
import struct
from collections import Counter
from pathlib import Path

import numpy as np
from gensim.models.fasttext import ft_ngram_hashes
from numpy.typing import NDArray

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.latin.embeddings import Subwords
from zhengzi_decoder.latin.words import is_plain_word
from zhengzi_training.latin.assembly import EmbeddedCorpus

_MAGIC = struct.pack("<i", 793712314)
# The buckets, the n-gram lengths, and the dictionary's entries, words and pruned n-grams.
_HEADER = struct.Struct("<40x3i12x2i12xq")
_ENTRY_TAIL = struct.Struct("<xqx")
_MATRIX_HEADER = struct.Struct("<?2q")


def read_fasttext(path: Path, max_words: int) -> EmbeddedCorpus:
    try:
        with path.open("rb") as file:
            if file.read(len(_MAGIC)) != _MAGIC:
                raise ValueError("it lacks the format's signature (.vec and word2vec files do)")
            return _parse(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), max_words)
    except OSError as error:
        raise InvalidFileError(f"{path}: {error.strerror}") from error
    except (ValueError, struct.error) as error:
        raise InvalidFileError(f"{path}: not a whole fastText .bin model: {error}") from error


def _parse(data: mmap.mmap, max_words: int) -> EmbeddedCorpus:
    buckets, shortest, longest, entries, words, pruned = _HEADER.unpack_from(data)
    if pruned > 0 or entries != words or buckets <= 0 or longest <= 0:
        raise ValueError("it is pruned, is a classifier, or has no character n-grams")
    counts: Counter[str] = Counter()
    commonest_forms: dict[str, tuple[int, str]] = {}
    offset = _HEADER.size
    for row in range(words):  # The most frequent come first.
        end = data.find(b"\0", offset)
        if end < 0:
            raise ValueError("it ends inside its word list")
        if len(counts) < max_words and is_plain_word(form := data[offset:end].decode("latin-1")):
            counts[form.lower()] += _ENTRY_TAIL.unpack_from(data, end)[0]
            commonest_forms.setdefault(form.lower(), (row, form))
        offset = end + _ENTRY_TAIL.size
    quantised, rows, width = _MATRIX_HEADER.unpack_from(data, offset)
    if quantised or rows != words + buckets:
        raise ValueError("it is quantised or damaged")
    if not counts:
        raise ValueError("it holds no Latin-script words")
    matrix = np.frombuffer(data, "<f4", rows * width, offset + _MATRIX_HEADER.size)
    word_vectors, ngram_vectors = np.split(matrix.reshape(rows, width), [words])

    def vector(word: str) -> NDArray[np.float32]:
        row, form = commonest_forms[word]
        ngrams = ngram_vectors[ft_ngram_hashes(form, shortest, longest, buckets)]
        return np.asarray(word_vectors[row] + ngrams.sum(axis=0))

    return EmbeddedCorpus(
        counts=counts,
        vector=vector,
        subwords=Subwords(
            ngram_vectors=ngram_vectors.astype(np.float16),
            ngram_lengths=np.array([shortest, longest]),
        ),
    )
