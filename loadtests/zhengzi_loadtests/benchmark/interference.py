"""What a long document in progress does to the latency of single sentences."""

import itertools
import random
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from zhengzi import Client
from zhengzi.options import Options
from zhengzi.remote import infer_request
from zhengzi_loadtests.benchmark.bench import Bench, seconds
from zhengzi_loadtests.benchmark.routes import RAW_TIMEOUT_SECONDS, raw_call
from zhengzi_loadtests.outcomes import percentile
from zhengzi_loadtests.tables import duration, markdown

_PROBES = 100
# Random pauses, or the probes would fall into step with the document's batches.
_LONGEST_PAUSE_SECONDS = 0.06
_SETTLE_SECONDS = 1


def measure(bench: Bench) -> str:
    document = bench.document(100_000)
    probes = {"nothing": _probe(bench, lambda: False)}

    # Closing the client, like cancelling the raw call, abandons the rest of the document.
    with ThreadPoolExecutor(1) as pool, Client(bench.server.url) as client:
        sdk = pool.submit(client.correct, document)
        probes[f"{len(document):,} characters through the SDK"] = _probe(bench, sdk.done)
        if sdk.done():
            sdk.result()
    time.sleep(_SETTLE_SECONDS)

    raw = raw_call(bench).future(infer_request([document], Options()), timeout=RAW_TIMEOUT_SECONDS)
    probes[f"{len(document):,} characters in one raw request"] = _probe(bench, raw.done)
    if not raw.cancel():
        raw.result()
    time.sleep(_SETTLE_SECONDS)

    idle = statistics.median(probes["nothing"])
    return markdown(
        ("In progress", "Sentences", "Median", "p99", "p99 over the idle median"),
        [
            (
                title,
                str(len(times)),
                duration(statistics.median(times)),
                duration(p99 := percentile(times, 99)),
                f"{p99 / idle:.1f}x",
            )
            for title, times in probes.items()
        ],
    )


def _probe(bench: Bench, is_over: Callable[[], bool]) -> list[float]:
    chance = random.Random(0)
    times = []
    for text in itertools.islice(itertools.cycle(bench.bulk), bench.scaled(_PROBES)):
        time.sleep(chance.uniform(0, _LONGEST_PAUSE_SECONDS))
        times.append(seconds(bench.client.correct, text))
        if is_over():
            break
    return times
