"""Each way of calling Zhengzi, on each size of input, with and without a dictionary."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import grpc
from tritonclient.grpc import service_pb2_grpc

from zhengzi import AsyncClient, Client
from zhengzi.options import Options
from zhengzi.remote import infer_request
from zhengzi_loadtests import workload
from zhengzi_loadtests.benchmark.bench import DICTIONARY, Bench, median_seconds
from zhengzi_loadtests.tables import duration, markdown

_SINGLES = 40
_PROCESS_SINGLES = 3
RAW_TIMEOUT_SECONDS = 600

Route = Callable[[list[str], list[str]], object]
"""Corrects texts with the named dictionaries."""


class _Column(NamedTuple):
    title: str
    calls: list[list[str]]
    slow: bool = False


def measure(bench: Bench) -> str:
    singles = bench.sample(_SINGLES)
    short, long = bench.document(10_000), bench.document(100_000)
    columns = [
        _Column("4 characters", [[query] for query in workload.queries(singles)]),
        _Column("A sentence", [[text] for text in singles]),
        _Column(f"{len(bench.bulk):,} sentences", [bench.bulk], slow=True),
        _Column(f"{len(short):,} characters", [[short]]),
        _Column(f"{len(long):,} characters", [[long]], slow=True),
    ]
    rows = []
    for title, route in _routes(bench).items():
        for names in ([], [DICTIONARY]) if bench.full or title == "SDK" else ([],):
            whole_row = bench.full or (title == "SDK" and not names)
            most = _PROCESS_SINGLES if title.startswith("Command") else _SINGLES
            route(singles[:1], names)
            cells = [
                _cell(route, column.calls[:most], names) if whole_row or not column.slow else ""
                for column in columns
            ]
            rows.append([f"{title} + dictionary" if names else title, *cells])
    table = markdown(["", *(column.title for column in columns)], rows)
    terms = bench.client.dictionaries()[0].size
    return (
        f"{table}\n\nThe first two columns are medians, the others one run. The command line's "
        f"times include starting Python. The dictionary has {terms:,} entries."
    )


def _cell(route: Route, calls: list[list[str]], names: list[str]) -> str:
    return duration(median_seconds(lambda texts: route(texts, names), calls))


def raw_call(bench: Bench) -> Any:
    """`ModelInfer` on a plain channel."""
    channel = bench.stack.enter_context(grpc.insecure_channel(bench.server.url))
    return service_pb2_grpc.GRPCInferenceServiceStub(channel).ModelInfer


def command_line(texts: list[str], *arguments: str) -> None:
    command = [sys.executable, "-m", "zhengzi_server", "correct", *arguments]
    subprocess.run(command, input="\n".join(texts).encode(), stdout=subprocess.DEVNULL, check=True)


def _routes(bench: Bench) -> dict[str, Route]:
    url = bench.server.url
    loop = asyncio.new_event_loop()
    bench.stack.callback(loop.close)
    asynchronous = AsyncClient(url)
    bench.stack.callback(lambda: loop.run_until_complete(asynchronous.close()))
    embedded = bench.stack.enter_context(Client.embedded(dictionaries=bench.dictionaries))
    infer = raw_call(bench)
    return {
        "SDK": lambda texts, names: bench.client.correct(texts, dictionary=names),
        "Async SDK": lambda texts, names: loop.run_until_complete(
            asynchronous.correct(texts, dictionary=names)
        ),
        "Raw gRPC": lambda texts, names: infer(
            infer_request(texts, Options(dictionaries=tuple(names))), timeout=RAW_TIMEOUT_SECONDS
        ),
        "Command line, --url": lambda texts, names: command_line(
            texts, f"--url={url}", *(f"--dictionary={name}" for name in names)
        ),
        "Embedded": lambda texts, names: embedded.correct(texts, dictionary=names),
    }
