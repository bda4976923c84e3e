"""One run of `tritonserver`, with the processes and shared memory that belong to it."""

import ctypes
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial

import psutil

from zhengzi_models.corrector.settings import RESTARTS_VARIABLE
from zhengzi_server.triton.command_line import EXIT_SECONDS, triton_command
from zhengzi_server.triton.installation import Installation
from zhengzi_server.triton.settings import ServerSettings
from zhengzi_server.triton.workspace import Workspace, triton_environment

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
# What Triton says on every machine without a GPU, and on every stop.
_CPU_NOISE = re.compile(r"CUDA|Cuda|cuda_|NVML|pinned|DCGM|unable to create stream|^Signal \(15\)")
# The backend appends a traceback to a model's error, with its line breaks escaped.
_TRACEBACK = re.compile(r"\\n\\nAt:\\n.*")


class TritonProcess:
    def __init__(
        self,
        settings: ServerSettings,
        installation: Installation,
        workspace: Workspace,
        *,
        restarts: int,
    ) -> None:
        self._settings = settings
        self._workspace = workspace
        self._stubs: list[psutil.Process] = []
        prctl = ctypes.CDLL(None).prctl
        # When Triton dies its stubs become ours to reap, and not zombies in a container.
        prctl(_PR_SET_CHILD_SUBREAPER, 1)
        self._server = subprocess.Popen(
            triton_command(settings, installation, workspace),
            cwd=workspace.folder,
            env={**triton_environment(workspace), RESTARTS_VARIABLE: str(restarts)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            # Ctrl-C must reach the supervisor alone, which drains first.
            start_new_session=True,
            # Triton must not outlive a supervisor that is killed.
            preexec_fn=partial(prctl, _PR_SET_PDEATHSIG, signal.SIGKILL),
        )
        self._log = threading.Thread(target=self._forward_log, daemon=True)
        self._log.start()

    def is_listening(self) -> bool:
        """Triton opens its ports only after every model has loaded and warmed up."""
        try:
            # The metrics port opens last.
            socket.create_connection((self._settings.host, self._settings.metrics_port), 1).close()
        except OSError:
            return False
        return True

    def death(self) -> str | None:
        """Which process has died, if any. Triton's own health checks miss a dead stub."""
        if (status := self._server.poll()) is not None:
            return f"Triton ended with status {status}"
        if not self._stubs and self.is_listening():
            self._stubs = psutil.Process(self._server.pid).children()
        try:
            stubs = self._stubs or psutil.Process(self._server.pid).children()
            if all(stub.status() != psutil.STATUS_ZOMBIE for stub in stubs):
                return None
        except psutil.NoSuchProcess:
            pass
        return "a model's process died"

    def stop(self) -> None:
        """Let Triton send its last replies and close its connections."""
        self._server.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._server.wait(EXIT_SECONDS + 1)

    def kill(self) -> None:
        """End whatever is left of this run, and remove its shared memory."""
        with suppress(ProcessLookupError):
            os.killpg(self._server.pid, signal.SIGKILL)
        self._server.wait()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self._server.pid, 0)
        self._log.join()
        self._workspace.free_shared_memory()

    def _forward_log(self) -> None:
        assert self._server.stdout
        with self._server.stdout as lines:
            for line in lines:
                if self._settings.target == "gpu" or not _CPU_NOISE.search(line):
                    # Triton would block on a full pipe if a closed stderr ended this thread.
                    with suppress(OSError):
                        print(_TRACEBACK.sub('"', line), end="", file=sys.stderr, flush=True)
