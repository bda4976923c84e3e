"""A server's temporary folder: the model repository, the backends and the models' Python.

The interpreter inside Triton's Python backend is ASCII-only and ignores PYTHONPATH. So it gets
every path, `sys.path` included, as a link with an ASCII name in this folder.
"""

import fcntl
import os
import re
import shutil
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from zhengzi_export.cache import exported
from zhengzi_export.repository import link_repository
from zhengzi_export.repository_plan import plan_repository
from zhengzi_runtime.cores import available_cores
from zhengzi_server.triton.installation import Installation, libpython_folder
from zhengzi_server.triton.settings import ServerSettings

_PREFIX = "zhengzi-serve-"


@dataclass(frozen=True, slots=True)
class Workspace:
    folder: Path

    @property
    def repository(self) -> Path:
        return self.folder / "models"

    @property
    def backends(self) -> Path:
        return self.folder / "backends"

    @property
    def python(self) -> Path:
        return self.folder / "python"

    @property
    def drain_file(self) -> Path:
        return self.folder / "drain"

    @property
    def memory_prefix(self) -> str:
        """How the names of this server's files in /dev/shm start."""
        return f"{self.folder.name}-"

    def free_shared_memory(self) -> None:
        for file in Path("/dev/shm").glob(f"{self.memory_prefix}*"):
            file.unlink(missing_ok=True)


@contextmanager
def open_workspace(settings: ServerSettings, installation: Installation) -> Iterator[Workspace]:
    plan = plan_repository(settings.target, available_cores(), tensorrt=settings.tensorrt)
    export = exported(settings.checkpoint, settings.target)
    # Triton also puts this path in a shell command, unquoted.
    is_plain = re.fullmatch(r"[\w./-]+", tempfile.gettempdir(), re.ASCII)
    parent = Path(tempfile.gettempdir() if is_plain else "/tmp")
    _remove_abandoned(parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name, _locked(Path(name)):
        folder = Path(name)
        workspace = Workspace(folder)
        _mirror_python(workspace.python)
        corrector = replace(
            plan.corrector,
            dictionaries=_link(folder / "dictionaries", settings.dictionaries),
            latin=_link(folder / "latin", settings.latin),
            drain_file=str(workspace.drain_file),
        )
        link_repository(export, workspace.repository, replace(plan, corrector=corrector))
        installation.link_backends(workspace.backends)
        yield workspace


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Raises if a living process holds `folder`."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _remove_abandoned(parent: Path) -> None:
    """What killed supervisors left. A pod's /tmp and /dev/shm outlast its container's restarts."""
    for workspace in map(Workspace, parent.glob(f"{_PREFIX}*")):
        with suppress(OSError):
            # A folder without a repository may be too new to be locked yet.
            if workspace.folder.stat().st_uid == os.getuid() and workspace.repository.exists():
                with _locked(workspace.folder):
                    workspace.free_shared_memory()
                    shutil.rmtree(workspace.folder)


def _link(link: Path, target: Path | None) -> str:
    if target is None:
        return ""
    # Not resolved: the operator may swap a link of their own.
    link.symlink_to(target.absolute())
    return str(link)


def _mirror_python(folder: Path) -> None:
    """Make a virtual environment that imports what this process does."""
    venv.create(folder, symlinks=True)
    standard_library = Path(sysconfig.get_path("stdlib"))
    places = [Path(entry) for entry in sys.path if entry and Path(entry) != standard_library]
    links = [_link(folder / f"path{index}", place) for index, place in enumerate(places)]
    site_packages = next(folder.glob("lib/python*/site-packages"))
    (site_packages / "zhengzi.pth").write_text("\n".join(links), encoding="ascii")


def triton_environment(workspace: Workspace) -> dict[str, str]:
    # numpy's BLAS would start a spinning thread for each core in each model.
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    # The first `python3` on PATH is how the backend finds its environment.
    for name, first in (
        ("PATH", workspace.python / "bin"),
        ("LD_LIBRARY_PATH", libpython_folder()),
    ):
        environment[name] = os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))
    return environment
