"""`zhengzi health`: a probe that makes a server correct a sentence.

Triton's own health checks keep passing after a model's process has died.
"""

import argparse
import time

from zhengzi import OverloadedError
from zhengzi.client import DEFAULT_URL
from zhengzi_server import connection

_SENTENCE = "今天天气很好。"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout", type=float, default=10, metavar="SECONDS", help="default: %(default)s"
    )
    parser.add_argument(
        "--wait", action="store_true", help="keep trying until the timeout, for a starting server"
    )
    connection.add_server_arguments(parser, f"each must be healthy (default: {DEFAULT_URL})")


def run(arguments: argparse.Namespace) -> int:
    for url in arguments.url or [DEFAULT_URL]:
        with connection.open_remote([url], arguments, retries=0) as client:
            try:
                if arguments.wait:
                    client.wait_until_ready(arguments.timeout)
                started = time.perf_counter()
                client.correct(_SENTENCE, timeout=arguments.timeout)
            except OverloadedError:
                # Restarting or withdrawing a busy replica would only overload the others.
                print(f"{url}: healthy, but overloaded")
            else:
                print(f"{url}: healthy ({(time.perf_counter() - started) * 1000:.0f} ms)")
    return 0
