"""One call of `correct`: its texts cut into bounded requests, and the answers put together."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypedDict

from zhengzi.deadline import Deadline
from zhengzi.errors import InvalidInputError, ZhengziError
from zhengzi.options import Options, Similarity, checked_options
from zhengzi.results import Correction, Edit, apply_edits
from zhengzi.sentences import Window, excerpts, sentences

# A few seconds of work on a small CPU: far inside the deadline, and cheap to retry.
REQUEST_CHARACTERS = 4_000
REQUEST_TEXTS = 1_000


class Keywords(TypedDict, total=False):
    """The keyword arguments of `correct`."""

    dictionary: str | Iterable[str] | None
    terms: str | Iterable[str] | None
    min_confidence: float | None
    similarity: Similarity
    latin: bool
    timeout: float | None
    progress: Callable[[int, int], None] | None


class Piece(NamedTuple):
    """The part of text number `owner` that travels as one text of a request."""

    owner: int
    window: Window
    text: str


Request = list[Piece]


class Job:
    """Holds everything about a call but the sending, which the two clients do differently."""

    def __init__(self, text: str | Iterable[str], keywords: Keywords) -> None:
        self._single = isinstance(text, str)
        self._texts = _checked_texts(text)
        self.options = _options(keywords)
        self.deadline = Deadline(keywords.get("timeout"))
        self._progress = keywords.get("progress")
        self._edits: list[list[Edit]] = [[] for _ in self._texts]
        self._pieces_left = [0] * len(self._texts)
        pieces = [
            Piece(owner, window, source[window.start : window.end])
            for owner, source in enumerate(self._texts)
            for window in _cut(source)
        ]
        for piece in pieces:
            self._pieces_left[piece.owner] += 1
        self._characters = sum(len(piece.text) for piece in pieces)
        self._characters_done = 0
        self.requests = list(_pack(pieces))

    def retries(self, usual: int) -> float:
        """A call that has work to lose waits out a restart or a rush, up to the deadline."""
        return math.inf if usual and self._characters_done else usual

    def accept(self, request: Request, answer: Sequence[Sequence[Edit]]) -> None:
        """Record the answer to one of `requests`. Answers may come in any order."""
        for (owner, window, text), edits in zip(request, answer, strict=True):
            self._edits[owner] += (
                _shifted(edit, window.start)
                for edit in edits
                if window.keep_start <= window.start + edit.start < window.keep_end
            )
            self._pieces_left[owner] -= 1
            self._characters_done += len(text)
        if self._progress:
            self._progress(self._characters_done, self._characters)

    def result(self) -> Correction | list[Correction]:
        corrections = [self._correction(owner) for owner in range(len(self._texts))]
        return corrections[0] if self._single else corrections

    def hand_over_finished(self, error: ZhengziError) -> None:
        """Put the texts that were done on the error that stopped the rest."""
        error.finished = {
            owner: self._correction(owner)
            for owner, left in enumerate(self._pieces_left)
            if not left
        }
        if error.finished:
            done = f"{len(error.finished):,} of {len(self._texts):,} texts were finished"
            error.args = (f"{error} ({done})",)

    def _correction(self, owner: int) -> Correction:
        edits: list[Edit] = []
        for edit in sorted(self._edits[owner], key=lambda edit: edit.start):
            # Excerpts can disagree where they meet only if a dictionary changed between them.
            if not edits or edits[-1].end <= edit.start:
                edits.append(edit)
        return Correction(apply_edits(self._texts[owner], edits), tuple(edits))


def _checked_texts(text: object) -> list[str]:
    if isinstance(text, bytes | bytearray) or not isinstance(text, Iterable):
        raise InvalidInputError(f"text must be a str or a list of them, not {type(text).__name__}")
    texts = [text] if isinstance(text, str) else list(text)
    for index, source in enumerate(texts):
        if not isinstance(source, str):
            raise InvalidInputError(f"text {index} must be a str, not {type(source).__name__}")
        try:
            source.encode()
        except UnicodeEncodeError as error:
            raise InvalidInputError(
                f"text {index} is not valid UTF-8: it has a lone surrogate at {error.start}"
            ) from None
    return texts


def _options(keywords: Keywords) -> Options:
    for name in keywords:
        if name not in Keywords.__optional_keys__:
            known = ", ".join(Keywords.__annotations__)
            raise InvalidInputError(f"unknown option {name!r}; the options are {known}")
    return checked_options(
        {
            "dictionaries": _listed(keywords.get("dictionary")),
            "terms": _listed(keywords.get("terms")),
            "min_confidence": keywords.get("min_confidence"),
            "similarity": keywords.get("similarity"),
            "latin": keywords.get("latin"),
        }
    )


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [value]
    return list(value) if isinstance(value, Iterable) else value


def _cut(text: str) -> Iterator[Window]:
    if len(text) <= REQUEST_CHARACTERS:
        yield Window(0, len(text), 0, len(text))
    else:
        for start, end in sentences(text):
            yield from excerpts(start, end, REQUEST_CHARACTERS)


def _pack(pieces: list[Piece]) -> Iterator[Request]:
    """Pieces of like length share a request, so that the server's batches need little padding."""
    request: Request = []
    characters = 0
    for piece in sorted(pieces, key=lambda piece: len(piece.text)):
        if characters + len(piece.text) > REQUEST_CHARACTERS or len(request) == REQUEST_TEXTS:
            yield request
            request, characters = [], 0
        request.append(piece)
        characters += len(piece.text)
    if request:
        yield request


def _shifted(edit: Edit, offset: int) -> Edit:
    return replace(edit, start=edit.start + offset, end=edit.end + offset) if offset else edit
