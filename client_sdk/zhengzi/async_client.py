"""The asyncio client."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, overload

from zhengzi.client import DEFAULT_CONCURRENCY, DEFAULT_RETRIES, DEFAULT_URL, READINESS_TEXT
from zhengzi.deadline import Deadline
from zhengzi.errors import ZhengziError
from zhengzi.job import Job, Keywords
from zhengzi.options import Options
from zhengzi.results import Correction, DictionaryInfo
from zhengzi.tls import Tls

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class AsyncClient:
    """`Client` for asyncio, with the same arguments. Use it from one event loop."""

    def __init__(
        self,
        url: str | Sequence[str] = DEFAULT_URL,
        *,
        api_key: str | None = None,
        tls: Tls | bool = False,
        retries: int = DEFAULT_RETRIES,
        concurrency: int = DEFAULT_CONCURRENCY,
    ) -> None:
        from zhengzi.remote import AsyncRemote

        self._remote = AsyncRemote(url, api_key, tls)
        self._retries = retries
        self._concurrency = max(concurrency, 1)

    @overload
    async def correct(self, text: str, **keywords: Unpack[Keywords]) -> Correction: ...  # type: ignore[overload-overlap]
    @overload
    async def correct(
        self, text: Iterable[str], **keywords: Unpack[Keywords]
    ) -> list[Correction]: ...
    async def correct(
        self, text: str | Iterable[str], **keywords: Unpack[Keywords]
    ) -> Correction | list[Correction]:
        """See `Client.correct`. Cancelling the call cancels its requests."""
        import asyncio

        job = Job(text, keywords)
        waiting = iter(job.requests)

        async def send_waiting() -> None:
            for request in waiting:
                texts = [piece.text for piece in request]
                retries = job.retries(self._retries)
                answer = await self._remote.correct(texts, job.options, job.deadline, retries)
                job.accept(request, answer)

        senders = [
            asyncio.create_task(send_waiting())
            for _ in range(min(self._concurrency, len(job.requests)))
        ]
        try:
            await asyncio.gather(*senders)
        except ZhengziError as error:
            job.hand_over_finished(error)
            raise
        finally:
            for sender in senders:
                sender.cancel()
        return job.result()

    async def dictionaries(self, *, timeout: float | None = None) -> list[DictionaryInfo]:
        """See `Client.dictionaries`."""
        return await self._remote.dictionaries(Deadline(timeout), self._retries)

    async def wait_until_ready(self, timeout: float = 60) -> None:
        """See `Client.wait_until_ready`."""
        await self._remote.correct([READINESS_TEXT], Options(), Deadline(timeout), retries=math.inf)

    async def close(self) -> None:
        await self._remote.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
