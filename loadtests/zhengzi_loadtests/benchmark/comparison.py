"""Zhengzi over gRPC, pycorrector and bare int8 BERT, in turn on the same sentences."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from zhengzi import SetupError
from zhengzi_loadtests.benchmark import peer
from zhengzi_loadtests.benchmark.bench import Bench, seconds
from zhengzi_loadtests.tables import duration, markdown
from zhengzi_runtime.cores import available_cores

_SINGLES = 60
_BULK = 192
# Turns spread any drift of the machine over all contenders.
_TURNS = 3
# Torch's and ONNX Runtime's threads spin for a moment after a call.
_SETTLE_SECONDS = 0.3

_OURS = "Zhengzi over gRPC"
_PEERS = {
    "default": "pycorrector, defaults",
    "tuned": f"pycorrector, sorted, batches of {peer.TUNED_BATCH}",
    "floor": "bare int8 BERT-base in ONNX Runtime, no output layer",
}

Timer = Callable[[list[list[str]]], list[float]]
"""Makes one call for each list of texts, and returns the seconds of each."""


def measure(bench: Bench) -> str:
    singles, bulk = [[text] for text in bench.sample(_SINGLES)], bench.sample(_BULK)
    with _peer_process(bench) as ask:
        timers: dict[str, Timer] = {title: partial(ask, name) for name, title in _PEERS.items()}
        timers = {_OURS: lambda calls: [seconds(bench.client.correct, c) for c in calls], **timers}
        for timer in reversed(timers.values()):
            timer([*singles[:3], bulk[: peer.TUNED_BATCH]])
        latencies: dict[str, list[float]] = {title: [] for title in timers}
        for turn in range(_TURNS):
            for title, timer in timers.items():
                time.sleep(_SETTLE_SECONDS)
                latencies[title] += timer(singles[turn::_TURNS])
        rates = {}
        for title, timer in timers.items():
            time.sleep(_SETTLE_SECONDS)
            rates[title] = len(bulk) / timer([bulk])[0]
    medians = {title: statistics.median(times) for title, times in latencies.items()}
    table = markdown(
        ("", "One sentence, median", "Zhengzi's speed-up", "Sentences/s", "Zhengzi's speed-up"),
        [
            (
                title,
                duration(medians[title]),
                "" if title == _OURS else f"{medians[title] / medians[_OURS]:.1f}x",
                f"{rates[title]:.1f}",
                "" if title == _OURS else f"{rates[_OURS] / rates[title]:.1f}x",
            )
            for title in timers
        ],
    )
    mean = statistics.mean(map(len, bulk))
    return (
        f"{table}\n\n{len(singles)} sentences one at a time, then {len(bulk)} in one call; "
        f"{mean:.0f} characters on average."
    )


@contextmanager
def _peer_process(bench: Bench) -> Iterator[Callable[[str, list[list[str]]], list[float]]]:
    log = bench.folder / "peer.log"
    # -I keeps this folder's modules from shadowing the peer's imports.
    command = [bench.peer_python, "-I", peer.__file__, str(bench.folder), str(available_cores())]
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
        ) as process,
    ):

        def ask(name: str, calls: list[list[str]]) -> list[float]:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                print(json.dumps([name, calls]), file=process.stdin, flush=True)
            if not (answer := process.stdout.readline()):
                print(log.read_text("utf-8", "replace")[-2000:], file=sys.stderr)
                raise SetupError("--peer-python needs pycorrector, onnx and onnxruntime installed")
            return list(json.loads(answer))

        try:
            yield ask
        finally:
            process.kill()
