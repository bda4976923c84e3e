"""Run Locust scenarios headless, report on them, and fail if the objective is missed."""

import argparse
import json
import math
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from functools import partial
from pathlib import Path

from zhengzi import Client, SetupError, ZhengziError
from zhengzi_loadtests import report, workload
from zhengzi_loadtests.outcomes import WRONG, Objective, Outcome, Stage
from zhengzi_loadtests.scenarios import POOL_SENTENCES, SCENARIOS, Answers
from zhengzi_loadtests.tables import markdown
from zhengzi_server.connection import KEY_VARIABLE
from zhengzi_server.terminal import tell

_LOCUST = (sys.executable, "-m", "locust", "-f", str(Path(__file__).with_name("locustfile.py")))
_LOCUST_START_SECONDS = 60
_DICTIONARY_TERMS = 10_000
_RAMP_DOUBLINGS = 12
_RAMP_BISECTIONS = 3


def _positive(text: str) -> float:
    if not 0 < (number := float(text)) < math.inf:
        raise argparse.ArgumentTypeError("must be a positive number")
    return number


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m zhengzi_loadtests.load", description=__doc__)
    add = parser.add_argument
    add("--scenario", nargs="+", choices=list(SCENARIOS), default=["interactive"])
    add("--rate", nargs="+", type=_positive, help="calls per second, a stage each; a ramp's first")
    add("--seconds", type=_positive, default=5, help="of each stage (default: %(default)s)")
    add("--p99-ms", type=_positive, default=500, help="for short calls (default: %(default)s)")
    add("--long-p99-ms", type=_positive, default=30_000, help="for lists and documents")
    add("--url", action="append", metavar="HOST:PORT", help="repeatable (default: start a server)")
    add("--dictionary", help="the name that `mixed` asks for (default: the server's first)")
    add("--sentences", type=Path, metavar="FILE", help="one a line, or a TSV's first column")
    add("--retries", type=int, default=0, help="the SDK's (default: 0, to show every refusal)")
    add("--call-timeout", type=_positive, default=60, metavar="SECONDS")
    add("--workers", type=int, default=0, help="run Locust distributed over this many processes")
    add("--report", type=Path, default=Path("reports/loadtest.html"), metavar="HTML")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            pool = workload.sentences(POOL_SENTENCES, arguments.sentences)
            arguments.url = arguments.url or [_start_server(stack, folder)]
            _save_answers(arguments, pool, folder / "answers.json")
            return _run(arguments, partial(run_stage, arguments, folder))
    except (ZhengziError, OSError, subprocess.TimeoutExpired) as error:
        tell(str(error))
        return 2


def _start_server(stack: ExitStack, folder: Path) -> str:
    from zhengzi_server.local import local_server

    dictionaries = folder / "dictionaries"
    dictionaries.mkdir()
    workload.write_dictionary(dictionaries, "loadtest", _DICTIONARY_TERMS)
    tell("starting a server")
    return stack.enter_context(local_server("--dictionaries", str(dictionaries))).url


def _save_answers(arguments: argparse.Namespace, pool: list[str], path: Path) -> None:
    with Client(arguments.url, api_key=os.getenv(KEY_VARIABLE)) as client:
        offered = (info.name for info in client.dictionaries() if info.size)
        dictionary = arguments.dictionary or next(offered, None)
        if dictionary is None and "mixed" in arguments.scenario:
            raise SetupError("the mixed scenario needs a server that offers a dictionary")
        path.write_text(json.dumps(asdict(Answers.collect(client, pool, dictionary))))


def _run(arguments: argparse.Namespace, run: Callable[[str, float], Stage]) -> int:
    objective = Objective(
        short_seconds=arguments.p99_ms / 1000, long_seconds=arguments.long_p99_ms / 1000
    )
    stages: list[Stage] = []
    verdicts = []
    met = True
    for scenario in arguments.scenario:
        rates = arguments.rate or SCENARIOS[scenario].rates
        if scenario == "ramp":
            own = list(ramp(partial(run, scenario), rates[0], objective))
            held = [stage.rate for stage in own if not stage.misses(objective)]
            # A ramp is meant to overload the server in the end, but never into a wrong answer.
            missed = [
                stage
                for stage in own
                if not held or any(outcome.failure == WRONG for outcome in stage.outcomes)
            ]
            if held:
                verdicts.append(f"ramp: the highest rate within the objective is {max(held):g}/s")
        else:
            own = [run(scenario, rate) for rate in rates]
            missed = [stage for stage in own if stage.misses(objective)]
        stages += own
        met &= not missed
        verdicts += [
            f"{scenario} at {stage.rate:g}/s: {'; '.join(stage.misses(objective))}"
            for stage in missed
        ]
    verdicts.append("The objective was met." if met else "The objective was missed.")
    print(markdown(report.HEADER, report.rows(stages)), "", *verdicts, sep="\n")
    arguments.report.parent.mkdir(parents=True, exist_ok=True)
    arguments.report.write_text(report.page(stages, objective, verdicts), encoding="utf-8")
    print(f"Report: {arguments.report}")
    return 0 if met else 1


def ramp(run: Callable[[float], Stage], rate: float, objective: Objective) -> Iterator[Stage]:
    """Double the rate until the objective is missed, then bisect."""
    held = 0.0
    for _ in range(_RAMP_DOUBLINGS):
        yield (stage := run(rate))
        if stage.misses(objective):
            break
        held, rate = rate, 2 * rate
    else:
        return
    missed = rate
    for _ in range(_RAMP_BISECTIONS):
        rate = (held + missed) / 2
        yield (stage := run(rate))
        held, missed = (held, rate) if stage.misses(objective) else (rate, missed)


def run_stage(arguments: argparse.Namespace, folder: Path, scenario: str, rate: float) -> Stage:
    """Each stage is a Locust run of its own, so it starts on an idle server."""
    tell(f"{scenario} at {rate:g} calls/s for {arguments.seconds:g} s")
    outcomes = folder / "outcomes.json"
    outcomes.unlink(missing_ok=True)
    limit = math.ceil(arguments.seconds + arguments.call_timeout) + _LOCUST_START_SECONDS
    users = max(arguments.workers, 1)
    options = {
        "host": ",".join(arguments.url),
        "users": users,
        "spawn-rate": users,
        "run-time": limit,
        "scenario": scenario,
        "rate": rate,
        "seconds": arguments.seconds,
        "call-timeout": arguments.call_timeout,
        "retries": arguments.retries,
        "answers": folder / "answers.json",
        "outcomes": outcomes,
    }
    master = [*_LOCUST, "--headless", "--only-summary"]
    master += [f"--{name}={value}" for name, value in options.items()]
    log = folder / "locust.log"
    with log.open("wb") as output, ExitStack() as stack:

        def start(*command: str) -> subprocess.Popen[bytes]:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=output, stderr=output
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        if arguments.workers:
            port = _free_port()
            master += ["--master", "--master-bind-host=127.0.0.1", f"--master-bind-port={port}"]
            master += [f"--expect-workers={arguments.workers}"]
            for _ in range(arguments.workers):
                start(*_LOCUST, "--worker", "--master-host=127.0.0.1", f"--master-port={port}")
        start(*master).wait(limit + _LOCUST_START_SECONDS)
    if not outcomes.exists():
        print(log.read_text("utf-8", "replace"), file=sys.stderr)
        raise SetupError("Locust stopped before its schedule ended; its output is above")
    return Stage(
        scenario=scenario,
        rate=rate,
        seconds=arguments.seconds,
        outcomes=[Outcome(*fields) for fields in json.loads(outcomes.read_bytes())],
    )


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


if __name__ == "__main__":
    sys.exit(main())
