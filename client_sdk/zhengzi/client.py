"""The blocking client, in front of a server or of an engine in this process."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, overload

from zhengzi.deadline import Deadline
from zhengzi.errors import SetupError, ZhengziError, closed_client_error
from zhengzi.job import Job, Keywords, Request
from zhengzi.options import Options
from zhengzi.results import Correction, DictionaryInfo, Edit
from zhengzi.tls import File, Tls

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

DEFAULT_URL = "localhost:8001"
DEFAULT_RETRIES = 8
DEFAULT_CONCURRENCY = 4
# Triton calls itself ready even when a model's process is dead, so readiness is a real correction.
READINESS_TEXT = "你好"


class Engine(Protocol):
    """A corrector in this process."""

    def correct(self, texts: Sequence[str], options: Options) -> list[list[Edit]]: ...
    def dictionaries(self) -> list[DictionaryInfo]: ...
    def close(self) -> None: ...


class _Backend(Protocol):
    def correct(
        self, texts: list[str], options: Options, deadline: Deadline, retries: float
    ) -> list[list[Edit]]: ...
    def dictionaries(self, deadline: Deadline, retries: float) -> list[DictionaryInfo]: ...
    def close(self) -> None: ...


class _Embedded:
    def __init__(self, engine: Engine) -> None:
        self._engine: Engine | None = engine

    def correct(
        self, texts: list[str], options: Options, deadline: Deadline, retries: float
    ) -> list[list[Edit]]:
        return self._engine_for(deadline).correct(texts, options)

    def dictionaries(self, deadline: Deadline, retries: float) -> list[DictionaryInfo]:
        return self._engine_for(deadline).dictionaries()

    def close(self) -> None:
        engine, self._engine = self._engine, None
        if engine is not None:
            engine.close()

    def _engine_for(self, deadline: Deadline) -> Engine:
        deadline.start_request()  # The engine cannot be interrupted, so it stops between requests.
        if (engine := self._engine) is None:
            raise closed_client_error()
        return engine


class Client:
    """Corrects Chinese text. One client may be shared by any number of threads.

    Args:
        url: The server's gRPC `HOST:PORT`, or a list of replicas to balance over.
        api_key: The key that the server was started with.
        tls: True or a `Tls` to encrypt the connection.
        retries: How often a request is repeated while every replica is unavailable or overloaded.
        concurrency: How many requests of one long call are in flight at once.
    """

    def __init__(
        self,
        url: str | Sequence[str] = DEFAULT_URL,
        *,
        api_key: str | None = None,
        tls: Tls | bool = False,
        retries: int = DEFAULT_RETRIES,
        concurrency: int = DEFAULT_CONCURRENCY,
    ) -> None:
        from zhengzi.remote import Remote

        self._backend: _Backend = Remote(url, api_key, tls)
        self._retries = retries
        self._concurrency = concurrency

    @classmethod
    def embedded(
        cls,
        *,
        checkpoint: File | None = None,
        dictionaries: File | Iterable[File] | None = None,
        latin: File | None = None,
    ) -> Self:
        """A client that runs the model in this process and gives the same edits as a server.

        Args:
            checkpoint: A folder of weights to use in place of the shipped ones.
            dictionaries: A folder to watch, or files. Each word list is offered under its stem.
            latin: A Latin term model's folder.
        """
        try:
            from zhengzi_export.embedded import open_engine

            engine = open_engine(
                checkpoint=None if checkpoint is None else Path(checkpoint),
                dictionaries=_dictionary_source(dictionaries),
                latin=None if latin is None else Path(latin),
            )
        except ModuleNotFoundError as error:
            raise SetupError(
                f"embedded use needs {error.name}; install the extra zhengzi[embedded]"
            ) from error
        client = cls.__new__(cls)
        client._backend = _Embedded(engine)
        client._retries = 0
        client._concurrency = 1  # The engine already uses every core.
        return client

    # A str is also an iterable of str; the first overload wins, as it does at run time.
    @overload
    def correct(self, text: str, **keywords: Unpack[Keywords]) -> Correction: ...  # type: ignore[overload-overlap]
    @overload
    def correct(self, text: Iterable[str], **keywords: Unpack[Keywords]) -> list[Correction]: ...
    def correct(
        self, text: str | Iterable[str], **keywords: Unpack[Keywords]
    ) -> Correction | list[Correction]:
        """Correct a text, or a list of texts in order. Either may be of any size.

        Keyword Args:
            dictionary: The name of a dictionary on offer, or a list of names.
            terms: Right spellings to respect in this call alone.
            min_confidence: Make only edits at least this sure, from 0 to 1.
            similarity: "sound" or "shape" to allow only sound-alike or look-alike edits.
            latin: Also correct Latin-script terms.
            timeout: Seconds for the whole call. By default each of its requests gets 60.
            progress: Called after each request with the characters done and their total.

        Raises:
            ZhengziError: Its `finished` holds the texts that were done before the failure.
        """
        job = Job(text, keywords)
        try:
            if len(job.requests) > 1 and self._concurrency > 1:
                self._send_together(job)
            else:
                for request in job.requests:
                    job.accept(request, self._send(job, request))
        except ZhengziError as error:
            job.hand_over_finished(error)
            raise
        return job.result()

    def dictionaries(self, *, timeout: float | None = None) -> list[DictionaryInfo]:
        """The dictionaries on offer, with their sizes and versions."""
        return self._backend.dictionaries(Deadline(timeout), self._retries)

    def wait_until_ready(self, timeout: float = 60) -> None:
        """Return once a correction succeeds, or raise the last error after `timeout` seconds."""
        self._backend.correct([READINESS_TEXT], Options(), Deadline(timeout), retries=math.inf)

    def close(self) -> None:
        self._backend.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _send(self, job: Job, request: Request) -> list[list[Edit]]:
        texts = [piece.text for piece in request]
        return self._backend.correct(texts, job.options, job.deadline, job.retries(self._retries))

    def _send_together(self, job: Job) -> None:
        from concurrent.futures import ThreadPoolExecutor, as_completed

        pool = ThreadPoolExecutor(self._concurrency, thread_name_prefix="zhengzi")
        try:
            sent = {pool.submit(self._send, job, request): request for request in job.requests}
            for answer in as_completed(sent):
                job.accept(sent[answer], answer.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _dictionary_source(given: File | Iterable[File] | None) -> Path | list[Path] | None:
    if isinstance(given, str | os.PathLike):
        path = Path(given)
        return [path] if path.is_file() else path
    return None if given is None else [Path(file) for file in given]
