"""Finds a `tritonserver` and the backends that go with it."""

import os
import sys
import sysconfig
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from zhengzi.errors import SetupError

_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


@dataclass(frozen=True, slots=True)
class Installation:
    executable: Path

    @property
    def backends(self) -> Path:
        return self.executable.parents[1] / "backends"

    @property
    def is_wheel(self) -> bool:
        """Whether this is the 24.10 release in `nvidia-pytriton`, wherever it is installed."""
        return self._stubs.is_dir()

    @property
    def _stubs(self) -> Path:
        return self.executable.parents[1] / "python_backend_stubs"

    def link_backends(self, folder: Path) -> None:
        """The backend wants this Python's stub beside it, and the wheel keeps stubs elsewhere."""
        if not self.is_wheel:
            folder.symlink_to(self.backends)
            return
        (folder / "python").mkdir(parents=True)
        for file in (
            self.backends / "python/libtriton_python.so",
            self.backends / "python/triton_python_backend_utils.py",
            self._stubs / _VERSION / "triton_python_backend_stub",
        ):
            (folder / "python" / file.name).symlink_to(file)


def find_installation(tritonserver: Path | None) -> Installation:
    """The given executable's, or the wheel's."""
    if tritonserver is None:
        wheel = find_spec("pytriton")
        if wheel is None or wheel.origin is None:
            raise SetupError(
                "no tritonserver: on Linux, install zhengzi[server] or pass --tritonserver; "
                "elsewhere, use Client.embedded()"
            )
        tritonserver = Path(wheel.origin).parent / "tritonserver/bin/tritonserver"
    if not (tritonserver.is_file() and os.access(tritonserver, os.X_OK)):
        raise SetupError(f"{tritonserver} is not an executable file")
    installation = Installation(tritonserver.resolve())
    if not (installation.backends / "python").is_dir():
        raise SetupError(f"{installation.backends} has no Python backend")
    if installation.is_wheel and sys.version_info >= (3, 13):
        raise SetupError(f"the Triton on PyPI needs Python 3.10 to 3.12, and this is {_VERSION}")
    return installation


def libpython_folder() -> Path:
    """Where this interpreter's shared library is. Without it, Triton hangs at start-up."""
    name = f"libpython{_VERSION}.so.1.0"
    for folder in (Path(sys.base_prefix, "lib"), Path(sysconfig.get_config_var("LIBDIR"))):
        # Debian keeps it one level down, under the architecture's name.
        for place in (folder, folder / (sysconfig.get_config_var("MULTIARCH") or "")):
            if (place / name).exists():
                return place
    raise SetupError(
        f"Triton needs {name}: install libpython{_VERSION}, or use a Python built with "
        "--enable-shared"
    )
