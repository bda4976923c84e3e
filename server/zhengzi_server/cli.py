"""The `zhengzi` command. Only the chosen subcommand's module is imported."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NamedTuple

from zhengzi.errors import ZhengziError
from zhengzi_server.terminal import tell


class _Command(NamedTuple):
    summary: str
    extra: str
    """The extra of the distribution that installs what the command imports."""


_COMMANDS = {
    "correct": _Command("correct a text, files, folders or standard input", "embedded"),
    "serve": _Command("start the Triton server", "server"),
    "health": _Command("check that a server really corrects text", "server"),
    "export": _Command("write a Triton model repository", "server"),
    "evaluate": _Command("measure accuracy on pairs of wrong and right sentences", "embedded"),
    "dictionary": _Command("check a word list, or mine one from a corpus", "train"),
    "latin": _Command("train the corrector for Latin-script terms", "latin"),
    "train": _Command("train the network", "train"),
}
_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):  # The locale's encoding may have no Chinese.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Keep Python's last flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (ZhengziError, OSError) as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    return status


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="zhengzi", description="Chinese spelling correction.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    subparsers = parser.add_subparsers(metavar="COMMAND")
    parsers = {
        name: subparsers.add_parser(name, help=summary, description=f"{_capitalised(summary)}.")
        for name, (summary, _) in _COMMANDS.items()
    }
    if not argv or (name := argv[0]) not in _COMMANDS:
        if not parser.parse_args(argv).version:
            parser.error("choose a command; --help lists them")
        from importlib.metadata import version

        print("zhengzi", version("zhengzi"))
        return 0
    try:
        module = importlib.import_module(f"zhengzi_server.commands.{name}")
        module.add_arguments(parsers[name])
        return int(module.run(parsers[name].parse_args(argv[1:])))
    except ModuleNotFoundError as error:
        extra = _COMMANDS[name].extra
        return _fail(f"{name} needs {error.name}; install the extra zhengzi[{extra}]")


def _capitalised(summary: str) -> str:
    return summary[0].upper() + summary[1:]


def _fail(message: str) -> int:
    tell(message)
    return 1
