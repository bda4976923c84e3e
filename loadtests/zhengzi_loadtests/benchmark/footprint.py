"""Start-up times with the export cached, and the server's memory."""

import time

from zhengzi import Client
from zhengzi_loadtests.benchmark.bench import Bench, median_seconds
from zhengzi_loadtests.benchmark.routes import command_line
from zhengzi_loadtests.tables import duration, markdown
from zhengzi_server.local import local_server

_RUNS = 3
_SENTENCES = 100


def measure(bench: Bench) -> str:
    command_line(bench.bulk[:1])
    one_shot = median_seconds(command_line, [[text] for text in bench.bulk[:_RUNS]])
    started = time.perf_counter()
    with local_server() as server, Client(server.url) as client:
        client.wait_until_ready()
        ready = time.perf_counter() - started
        client.correct(bench.sample(_SENTENCES))
        memory = server.memory()
    return markdown(
        ("", "Measured"),
        [
            ("`zhengzi correct` of one sentence, embedded, start to exit", duration(one_shot)),
            ("`zhengzi serve`, start to first correction", duration(ready)),
            ("Memory of the server's processes, shared pages once", f"{memory / 1e6:,.0f} MB"),
        ],
    )
