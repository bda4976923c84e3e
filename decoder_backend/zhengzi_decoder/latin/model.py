"""What is known of each word, and its stored form: a manifest beside memory-mapped arrays."""

import json
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.latin.embeddings import Subwords, unit
from zhengzi_decoder.latin.letter_model import LetterModel
from zhengzi_decoder.latin.settings import SimilaritySettings
from zhengzi_decoder.latin.spelling_index import SpellingIndex

FORMAT_VERSION = 1
MANIFEST = "latin.json"


@dataclass(frozen=True, kw_only=True)
class Usage:
    """How words are used. Arrays of (words,) follow the rows of the spelling index."""

    corpus_frequencies: NDArray[np.float32]
    """(words,): the share of the corpus."""
    general_frequencies: NDArray[np.float32]
    """(words,): the share of general English."""
    term_counts: NDArray[np.int32]
    """(words,): how many terms hold the word."""
    pairs: NDArray[np.int64]
    """(pairs,), sorted: left row * words + right row."""
    pair_counts: NDArray[np.int32]
    """(pairs,): occurrences in the corpus."""
    pair_in_term: NDArray[np.bool_]
    """(pairs,)"""


@dataclass(frozen=True, kw_only=True)
class Vectors:
    word_vectors: NDArray[np.float32]
    """(embedded, width), of unit length: corpus words by falling frequency, then other terms."""
    vector_rows: NDArray[np.int32]
    """(embedded,): each vector's row in the spelling index."""
    vector_places: NDArray[np.int32]
    """(words,): each row's place among the vectors, or -1."""


_PARTS = {
    "index": SpellingIndex,
    "usage": Usage,
    "vectors": Vectors,
    "subwords": Subwords,
    "letters": LetterModel,
}


@dataclass(frozen=True, kw_only=True)
class LatinModel:
    index: SpellingIndex
    usage: Usage
    vectors: Vectors
    subwords: Subwords
    letters: LetterModel
    similarity: SimilaritySettings | None = None
    """If set, the model corrects by the paper's method in place of the default."""

    @cached_property
    def in_domain(self) -> NDArray[np.bool_]:
        """(words,): whether the corpus or the terminology has the word."""
        return self.vectors.vector_places >= 0

    def vector(self, word: str) -> NDArray[np.float32]:
        """(width,), of unit length."""
        row = self.index.row(word)
        if row is None or self.vectors.vector_places[row] < 0:
            return unit(self.subwords.total(word))
        return np.asarray(self.vectors.word_vectors[self.vectors.vector_places[row]])

    def save(self, folder: Path) -> None:
        """Replace `folder` whole. A server that has mapped the old files keeps them."""
        folder = folder.resolve()
        check_replaceable(folder)
        with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
            staged = Path(scratch, "new")
            staged.mkdir()
            shapes = {}
            for part in _PARTS:
                for name, array in vars(getattr(self, part)).items():
                    np.save(staged / f"{name}.npy", array, allow_pickle=False)
                    shapes[name] = array.shape
            similarity = asdict(self.similarity) if self.similarity else None
            manifest = {"version": FORMAT_VERSION, "similarity": similarity, "shapes": shapes}
            (staged / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
            if folder.exists():
                folder.rename(Path(scratch, "old"))
            staged.rename(folder)

    @classmethod
    def load(cls, folder: Path) -> "LatinModel":
        if not (folder / MANIFEST).is_file():
            raise InvalidFileError(
                f"{folder}: not a Latin model (no {MANIFEST}); make one with `zhengzi latin train`"
            )
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["version"] != FORMAT_VERSION:
                raise InvalidFileError(
                    f"{folder}: a Latin model of format {manifest['version']}, but this release "
                    f"reads format {FORMAT_VERSION}; train it again"
                )
            parts = {
                name: part(**{f.name: _mapped(folder, f.name, manifest) for f in fields(part)})
                for name, part in _PARTS.items()
            }
            similarity = manifest["similarity"] and SimilaritySettings(**manifest["similarity"])
        except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
            raise InvalidFileError(f"{folder}: a damaged Latin model: {error}") from error
        return cls(**parts, similarity=similarity)


def _mapped(folder: Path, name: str, manifest: dict[str, Any]) -> NDArray[Any]:
    array = np.load(folder / f"{name}.npy", mmap_mode="r", allow_pickle=False)
    if list(array.shape) != manifest["shapes"][name]:
        raise ValueError(f"{name}.npy belongs to another model")
    # A plain view of the same pages: indexing a memmap object is several times slower.
    return np.asarray(array)


def check_replaceable(folder: Path) -> None:
    """Refuse an output folder that cannot be made, or that holds anything but a Latin model."""
    ours = {MANIFEST} | {f"{field.name}.npy" for part in _PARTS.values() for field in fields(part)}
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        others = folder.exists() and any(path.name not in ours for path in folder.iterdir())
    except OSError as error:
        raise InvalidFileError(f"{folder}: {error.strerror}") from error
    if others:
        raise InvalidFileError(f"{folder}: holds other files; choose a new or empty folder")
