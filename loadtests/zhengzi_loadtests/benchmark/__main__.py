"""Measure latency and throughput, beside pycorrector, and print Markdown tables."""

import argparse
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from zhengzi import ZhengziError
from zhengzi_loadtests.benchmark import comparison, footprint, interference, routes, stages
from zhengzi_loadtests.benchmark.bench import Bench
from zhengzi_runtime.cores import available_cores
from zhengzi_server.connection import KEY_VARIABLE
from zhengzi_server.terminal import tell

SECTIONS: dict[str, Callable[[Bench], str]] = {
    "comparison": comparison.measure,
    "routes": routes.measure,
    "interference": interference.measure,
    "stages": stages.measure,
    "footprint": footprint.measure,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m zhengzi_loadtests.benchmark", description=__doc__
    )
    add = parser.add_argument
    add("--section", nargs="+", choices=list(SECTIONS), default=list(SECTIONS), help="default: all")
    add("--sentences", type=Path, metavar="FILE", help="one a line, or a TSV's first column")
    add("--dictionary", type=Path, metavar="FILE", help="default: 100,000 made-up terms")
    add(
        "--peer-python",
        default=sys.executable,
        metavar="PATH",
        help="an interpreter with pycorrector, onnx and onnxruntime (default: this one)",
    )
    add("--full", action="store_true", help="fill every cell of the routes table; slow")
    add("--scale", type=float, default=1, help="of every workload; 0.02 is a smoke run")
    arguments = parser.parse_args(argv)
    # A key meant for some other server would lock us out of the one that we start.
    os.environ.pop(KEY_VARIABLE, None)
    print(f"{available_cores()} cores, {platform.platform()}, Python {platform.python_version()}")
    try:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            bench = Bench(arguments, Path(folder), stack)
            for name in arguments.section:
                started = time.monotonic()
                print(f"\n## {name.capitalize()}\n\n{SECTIONS[name](bench)}", flush=True)
                tell(f"{name} took {time.monotonic() - started:.0f} s")
    except (ZhengziError, OSError) as error:
        tell(str(error))
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
