"""Counts kept in memory until they are published, since each update of Triton's is a round trip."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

Series = tuple[str, tuple[tuple[str, str], ...]]
"""A metric's name and its labels."""


def series(metric: str, /, **labels: str) -> Series:
    return metric, tuple(labels.items())


class Tally:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._counts: defaultdict[Series, float] = defaultdict(float)
        self._latencies: list[tuple[Series, float]] = []

    def add(self, metric: str, amount: float = 1, /, **labels: str) -> None:
        with self._lock:
            self._counts[series(metric, **labels)] += amount

    def observe(self, size: str, seconds: float) -> None:
        with self._lock:
            self._latencies.append((series("zhengzi_request_seconds", size=size), seconds))

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.add("zhengzi_stage_seconds_total", time.perf_counter() - start, stage=stage)

    def take(self) -> list[tuple[Series, float]]:
        """The increments and latencies since the last call."""
        with self._lock:
            taken = [*self._counts.items(), *self._latencies]
            self._counts.clear()
            self._latencies.clear()
        return taken
