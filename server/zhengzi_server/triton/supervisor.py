"""Keeps one Triton answering: starts it, restarts it when it dies or hangs, and drains it."""

import logging
import signal
import time
from collections.abc import Callable, Iterator

from zhengzi.errors import SetupError
from zhengzi_server.triton.installation import Installation
from zhengzi_server.triton.metrics_page import MetricsPage
from zhengzi_server.triton.process import TritonProcess
from zhengzi_server.triton.settings import ServerSettings
from zhengzi_server.triton.workspace import Workspace

_TICK_SECONDS = 0.1
_HEARTBEAT_SECONDS = 1
# Large dictionaries compile at start-up, and TensorRT builds its engines.
_START_SECONDS = 900
_START_ATTEMPTS = 3

_log = logging.getLogger(__name__)


class Supervisor:
    def __init__(
        self, settings: ServerSettings, installation: Installation, workspace: Workspace
    ) -> None:
        self._settings = settings
        self._installation = installation
        self._workspace = workspace
        self._stop_requests = 0

    def run(self, on_ready: Callable[[], None]) -> None:
        """Serve until SIGTERM, SIGINT or SIGHUP. A second signal cuts the draining short."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            # Under nohup it stays ignored.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._request_stop)
        restarts = failed_starts = 0
        while not self._stop_requests:
            triton = TritonProcess(
                self._settings, self._installation, self._workspace, restarts=restarts
            )
            try:
                if fault := self._await_start(triton):
                    triton.await_exit()  # It has yet to log why.
                    failed_starts += 1
                    # A first start that fails is a mistake in the set-up, and would fail again.
                    if not restarts or failed_starts == _START_ATTEMPTS:
                        raise SetupError(f"Triton did not start: {fault}; its log is above")
                elif not self._stop_requests:
                    failed_starts = 0
                    on_ready()
                    if not (fault := self._watch(triton)):
                        self._drain(triton)
                        triton.stop()
            finally:
                triton.kill()
            if fault:
                _log.error("%s; restarting Triton", fault)
                restarts += 1

    def _request_stop(self, *_: object) -> None:
        self._stop_requests += 1

    def _await_start(self, triton: TritonProcess) -> str | None:
        for _ in _ticks(_START_SECONDS):
            if (death := triton.death()) or self._stop_requests or triton.is_ready():
                return death
        return f"it was not ready after {_START_SECONDS} s"

    def _watch(self, triton: TritonProcess) -> str | None:
        """What went wrong; None when asked to stop."""
        heartbeat: float | None = None
        advanced = read = time.monotonic()
        for now in _ticks():
            if (death := triton.death()) or self._stop_requests:
                return death
            if now - read >= _HEARTBEAT_SECONDS:
                read = now
                slowest = min(self._gauge("zhengzi_heartbeat"), default=heartbeat)
                if slowest != heartbeat:
                    heartbeat, advanced = slowest, now
                elif now - advanced > self._settings.stall_timeout:
                    break
        return f"no progress for {self._settings.stall_timeout:g} s"

    def _drain(self, triton: TritonProcess) -> None:
        """Finish accepted requests. On SIGTERM, Triton would fail those between two batches."""
        _log.info("draining")
        self._workspace.drain_file.touch()
        for _ in _ticks(self._settings.drain_timeout):
            if min(self._gauge("zhengzi_drained"), default=0):
                return
            if triton.death() or self._stop_requests > 1:
                break
        _log.warning("stopping with requests in progress")

    def _gauge(self, name: str) -> list[float]:
        return MetricsPage(self._settings.metrics_url).values(name)


def _ticks(seconds: float = float("inf")) -> Iterator[float]:
    end = time.monotonic() + seconds
    while (now := time.monotonic()) < end:
        yield now
        time.sleep(_TICK_SECONDS)
