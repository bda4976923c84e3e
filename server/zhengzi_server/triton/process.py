"""One run of `tritonserver`, with the processes and shared memory that belong to it."""

import ctypes
import fcntl
import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

from zhengzi_models.corrector.settings import RESTARTS_VARIABLE
from zhengzi_server.triton.command_line import EXIT_SECONDS, triton_command
from zhengzi_server.triton.installation import Installation
from zhengzi_server.triton.settings import ServerSettings
from zhengzi_server.triton.workspace import Workspace, triton_environment

_PR_SET_CHILD_SUBREAPER = 36
_F_SETSIG = 10
_STUB_NAME = "triton_python_b"  # All that the kernel keeps of a dead one's name.
# What Triton says on every machine without a GPU, and on every stop.
_CPU_NOISE = re.compile(r"CUDA|Cuda|cuda_|NVML|pinned|DCGM|unable to create stream|^Signal \(15\)")
# What the backend appends to a model's failure to load: escaped in a quoted message, or as lines.
_TRACEBACK = re.compile(r'\\n\\nAt:\\n.*(?=")|^(At:|  .*\(\d+\): .*|)\n')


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
        self._stubs: set[psutil.Process] = set()
        # When Triton dies its stubs become ours to reap, and not zombies in a container.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
        reading_end, self._lifeline = os.pipe()
        self._server = subprocess.Popen(
            triton_command(settings, installation, workspace),
            cwd=workspace.folder,
            env={**triton_environment(workspace), RESTARTS_VARIABLE: str(restarts)},
            stdin=reading_end,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            # Ctrl-C must reach the supervisor alone, which drains first.
            start_new_session=True,
        )
        _kill_group_on_hang_up(reading_end, self._server.pid)
        self._log = threading.Thread(target=self._forward_log, daemon=True)
        self._log.start()

    def is_ready(self) -> bool:
        """Triton opens its ports only after every model has loaded and warmed up."""
        try:
            # The metrics port opens last.
            socket.create_connection((self._settings.host, self._settings.metrics_port), 1).close()
        except OSError:
            return False
        finally:
            self._note_stubs()
        return True

    def death(self) -> str | None:
        """Which process has died, if any. Triton's own health checks miss a dead stub."""
        if (status := self._server.poll()) is not None:
            return f"Triton ended with status {status}"
        with suppress(psutil.NoSuchProcess):
            if all(stub.status() != psutil.STATUS_ZOMBIE for stub in self._stubs):
                return None
        return "a model's process died"

    def stop(self) -> None:
        """Let Triton send its last replies and close its connections."""
        self._server.terminate()
        self.await_exit()

    def await_exit(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self._server.wait(EXIT_SECONDS + 1)

    def kill(self) -> None:
        """End whatever is left of this run, and remove its shared memory."""
        with suppress(ProcessLookupError):
            os.killpg(self._server.pid, signal.SIGKILL)
        os.close(self._lifeline)
        self._server.wait()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self._server.pid, 0)
        self._log.join()
        self._workspace.free_shared_memory()

    def _note_stubs(self) -> None:
        # While it loads, Triton also runs shells that end at once.
        for child in psutil.Process(self._server.pid).children():
            with suppress(psutil.NoSuchProcess):
                if child.name().startswith(_STUB_NAME):
                    self._stubs.add(child)

    def _forward_log(self) -> None:
        assert self._server.stdout
        with self._server.stdout as lines:
            for line in lines:
                if self._settings.target == "gpu" or not _CPU_NOISE.search(line):
                    # Triton would block on a full pipe if a closed stderr ended this thread.
                    with suppress(OSError):
                        print(_TRACEBACK.sub("", line), end="", file=sys.stderr, flush=True)


def _kill_group_on_hang_up(reading_end: int, group: int) -> None:
    """Have the kernel kill `group` when the pipe's writer goes, as it does if we are killed.

    A parent-death signal would reach Triton alone, and a stub that is waiting for it never exits.
    """
    fcntl.fcntl(reading_end, fcntl.F_SETOWN, -group)
    fcntl.fcntl(reading_end, _F_SETSIG, signal.SIGKILL)
    fcntl.fcntl(reading_end, fcntl.F_SETFL, os.O_ASYNC)
    os.close(reading_end)
