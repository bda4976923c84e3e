"""`zhengzi serve`: run Triton under a supervisor."""

import argparse
import logging
import os
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from zhengzi_server.commands.export import add_model_arguments
from zhengzi_server.connection import KEY_VARIABLE
from zhengzi_server.triton.installation import find_installation
from zhengzi_server.triton.preconditions import checked
from zhengzi_server.triton.settings import ServerSettings
from zhengzi_server.triton.supervisor import Supervisor
from zhengzi_server.triton.workspace import open_workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--dictionaries", type=Path, metavar="DIR", help="word lists to offer, reloaded on change")
    add("--latin", type=Path, metavar="DIR", help="a model for Latin-script terms")
    add_model_arguments(parser)

    add = parser.add_argument_group("network").add_argument
    add("--host", help="default: %(default)s; a network address needs --tritonserver")
    add("--grpc-port", type=int, metavar="N", help="default: %(default)s; 0 picks a free one")
    add("--metrics-port", type=int, metavar="N", help="default: %(default)s; 0 picks a free one")
    add("--tls-cert", dest="tls_certificate", type=Path, metavar="PEM", help="serve TLS with this")
    add("--tls-key", type=Path, metavar="PEM", help="that certificate's key")
    add("--tls-client-ca", type=Path, metavar="PEM", help="require certificates that it signed")
    add(
        "--api-key-file",
        type=Path,
        metavar="FILE",
        help=f"holds the key that callers must send (default: ${KEY_VARIABLE}, or no key)",
    )

    add = parser.add_argument_group("supervision").add_argument
    add("--tritonserver", type=Path, metavar="PATH", help="default: the one in nvidia-pytriton")
    add(
        "--drain-timeout",
        type=_seconds,
        metavar="SECONDS",
        help="on SIGTERM, wait this long for accepted requests (default: %(default)s)",
    )
    add(
        "--stall-timeout",
        type=_seconds,
        metavar="SECONDS",
        help="restart Triton after this long without progress (default: %(default)s)",
    )
    parser.set_defaults(**{field.name: field.default for field in fields(ServerSettings)})


def run(arguments: argparse.Namespace) -> int:
    logging.basicConfig(format="%(levelname)s %(message)s")
    logging.getLogger("zhengzi_server").setLevel(logging.INFO)
    chosen = {field.name: getattr(arguments, field.name) for field in fields(ServerSettings)}
    chosen["api_key"] = _api_key(arguments.api_key_file)
    installation = find_installation(arguments.tritonserver)
    settings = checked(ServerSettings(**chosen), installation)

    def announce() -> None:
        # A reader that has left must not stop a restart.
        with suppress(BrokenPipeError):
            print(f"Serving on {settings.url}, with metrics at {settings.metrics_url}", flush=True)

    with open_workspace(settings, installation) as workspace:
        Supervisor(settings, installation, workspace).run(announce)
    return 0


def _api_key(file: Path | None) -> str | None:
    """An empty key stays empty, and is refused: it must not open the server by accident."""
    key = file.read_text("utf-8-sig", "replace") if file else os.getenv(KEY_VARIABLE)
    return key and key.strip()


def _seconds(text: str) -> float:
    if not (seconds := float(text)) > 0:
        raise argparse.ArgumentTypeError("must be above 0")
    return seconds
