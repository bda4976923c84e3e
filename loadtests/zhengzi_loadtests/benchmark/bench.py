"""What the sections share: the texts, one server, and the stopwatch."""

import argparse
import math
import shutil
import statistics
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from zhengzi import Client
from zhengzi_loadtests import workload
from zhengzi_server.local import LocalServer, local_server

DICTIONARY = "benchmark"
_DICTIONARY_TERMS = 100_000
_BULK_SENTENCES = 1_000

Item = TypeVar("Item")


class Bench:
    def __init__(self, arguments: argparse.Namespace, folder: Path, stack: ExitStack) -> None:
        self.full: bool = arguments.full
        self.peer_python: str = arguments.peer_python
        self.folder = folder
        self.stack = stack
        self._scale: float = arguments.scale
        self._source: Path | None = arguments.sentences
        self.bulk = workload.sentences(self.scaled(_BULK_SENTENCES), self._source)
        self.dictionaries = folder / "dictionaries"
        self.dictionaries.mkdir()
        if given := arguments.dictionary:
            suffix = ".txt.gz" if given.suffix == ".gz" else ".txt"
            shutil.copyfile(given, self.dictionaries / f"{DICTIONARY}{suffix}")
        else:
            workload.write_dictionary(self.dictionaries, DICTIONARY, self.scaled(_DICTIONARY_TERMS))

    def scaled(self, size: int) -> int:
        return max(math.ceil(size * self._scale), 2)

    def sample(self, count: int) -> list[str]:
        return self.bulk[: self.scaled(count)]

    def document(self, characters: int) -> str:
        """Sentences, one to a line. A long document repeats them, which nothing here exploits."""
        size = self.scaled(characters)
        return "\n".join(workload.fill(self.bulk, size))[:size]

    @cached_property
    def server(self) -> LocalServer:
        return self.stack.enter_context(local_server("--dictionaries", str(self.dictionaries)))

    @cached_property
    def client(self) -> Client:
        client = self.stack.enter_context(Client(self.server.url))
        client.correct(self.sample(20), dictionary=DICTIONARY)
        return client


def seconds(work: Callable[[Item], object], item: Item) -> float:
    started = time.perf_counter()
    work(item)
    return time.perf_counter() - started


def median_seconds(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    return statistics.median(seconds(work, item) for item in items)
