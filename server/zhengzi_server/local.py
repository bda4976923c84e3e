"""A real `zhengzi serve` on free loopback ports, for demos, tests and load tests."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from zhengzi.errors import SetupError
from zhengzi_server.triton.metrics_page import MetricsPage

_READY = re.compile(r"Serving on (\S+), with metrics at (\S+)")


@dataclass(frozen=True, slots=True, kw_only=True)
class LocalServer:
    url: str
    metrics_url: str
    process: subprocess.Popen[str]
    """The supervisor."""

    @property
    def pid(self) -> int:
        return self.process.pid

    def children(self) -> dict[str, psutil.Process]:
        """`tritonserver`, and each model's process under the model's name."""
        (triton,) = psutil.Process(self.pid).children()
        # A stub's first argument is MODEL/1/model.py.
        stubs = {Path(stub.cmdline()[1]).parts[-3]: stub for stub in triton.children()}
        return {"tritonserver": triton, **stubs}

    def memory(self) -> int:
        """Resident bytes over all of the server's processes, counting shared pages once."""
        processes = [psutil.Process(self.pid), *self.children().values()]
        return sum(process.memory_full_info().pss for process in processes)

    def metric(self, metric: str, /, **labels: str) -> float:
        """The sum of the samples that have these labels. The page lags by a quarter second."""
        return sum(MetricsPage(self.metrics_url).values(metric, **labels))


@contextmanager
def local_server(*serve_arguments: str, log: IO[str] | None = None) -> Iterator[LocalServer]:
    """Start a server, wait until it is ready, and stop it afterwards.

    Its log goes to the file `log`, or to standard error.
    """
    command = [sys.executable, "-m", "zhengzi_server", "serve", "--grpc-port=0", "--metrics-port=0"]
    with subprocess.Popen(
        [*command, *serve_arguments], stdout=subprocess.PIPE, stderr=log, encoding="utf-8"
    ) as process:
        try:
            assert process.stdout
            ready = next(filter(None, map(_READY.match, process.stdout)), None)
            if ready is None:
                raise SetupError(f"`zhengzi serve` ended with status {process.wait()}; see its log")
            yield LocalServer(url=ready[1], metrics_url=ready[2], process=process)
        finally:
            process.terminate()
            process.wait()
