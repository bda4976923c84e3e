"""Calls on a schedule, through the SDK with no retries, each checked against the idle answer."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from zhengzi import AsyncClient, Client, OverloadedError, ZhengziError
from zhengzi_loadtests import workload
from zhengzi_loadtests.faults.findings import Finding, none_allowed
from zhengzi_loadtests.outcomes import REFUSED, WRONG, Outcome
from zhengzi_loadtests.scenarios import POOL_SENTENCES, Answers, Arrival, schedule

_LONGEST_BACKGROUND_SECONDS = 600


class Traffic:
    def __init__(self, url: str, dictionary: str | None = None) -> None:
        self._url = url
        with Client(url) as client:
            self._answers = Answers.collect(client, workload.sentences(POOL_SENTENCES), dictionary)
        self.outcomes: list[Outcome] = []
        self._start = time.monotonic()

    @property
    def now(self) -> float:
        """On the clock of `Outcome.due`."""
        return time.monotonic() - self._start

    def count(self, failure: str | None) -> int:
        return sum(outcome.failure == failure for outcome in self.outcomes)

    def no_failures(self, measure: str, *, but: str | None = None) -> Finding:
        kinds = Counter(each.failure for each in self.outcomes if each.failure not in (None, but))
        finding = none_allowed(measure, kinds.total(), len(self.outcomes))
        causes = "".join(f"; {count:,} × {kind}" for kind, count in kinds.items())
        return finding._replace(value=finding.value + causes)

    async def offer(self, arrivals: Iterable[Arrival]) -> None:
        """Start each call at its time, whether or not earlier ones have been answered."""
        self.outcomes, self._start = [], time.monotonic()
        calls: set[asyncio.Task[None]] = set()
        async with AsyncClient(self._url, retries=0) as client:
            try:
                for arrival in arrivals:
                    await asyncio.sleep(arrival.second - self.now)
                    calls.add(call := asyncio.create_task(self._call(client, arrival)))
                    call.add_done_callback(calls.discard)
            finally:
                await asyncio.gather(*calls)

    @asynccontextmanager
    async def in_background(self, rate: float) -> AsyncIterator[None]:
        arrivals = schedule("interactive", rate, _LONGEST_BACKGROUND_SECONDS)
        offering = asyncio.create_task(self.offer(arrivals))
        await asyncio.sleep(1)
        try:
            yield
        finally:
            offering.cancel()
            await asyncio.wait([offering])

    async def saturate(self, callers: int, seconds: float) -> float:
        """Right answers a second, from callers that each send a sentence as soon as they can."""
        self.outcomes, self._start = [], time.monotonic()

        async def keep_calling(client: AsyncClient, seed: int) -> None:
            while self.now < seconds:
                await self._call(client, Arrival(self.now, "sentence", seed := seed + callers))

        async with AsyncClient(self._url, retries=0) as client:
            await asyncio.gather(*(keep_calling(client, seed) for seed in range(callers)))
        return self.count(None) / self.now

    async def _call(self, client: AsyncClient, arrival: Arrival) -> None:
        texts, keywords, expected = self._answers.call(arrival)
        try:
            results = await client.correct(texts, **keywords)
            failure = None if [result.text for result in results] == expected else WRONG
        except ZhengziError as error:
            failure = REFUSED if isinstance(error, OverloadedError) else type(error).__name__
        latency, characters = self.now - arrival.second, sum(map(len, texts))
        self.outcomes.append(Outcome(arrival.kind, arrival.second, latency, characters, failure))
