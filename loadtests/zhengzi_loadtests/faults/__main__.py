"""Inject faults into local servers, print a table, and fail if an objective is missed."""

import argparse
import asyncio
import sys
from collections.abc import Sequence
from dataclasses import fields

from zhengzi import ZhengziError
from zhengzi_loadtests.faults import kill, malformed, overload, readers, replicas, soak
from zhengzi_loadtests.faults.findings import FaultSettings
from zhengzi_loadtests.tables import markdown
from zhengzi_server.terminal import tell

_SCENARIOS = {
    "kill": kill,
    "replicas": replicas,
    "overload": overload,
    "malformed": malformed,
    "readers": readers,
    "soak": soak,
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m zhengzi_loadtests.faults", description=__doc__)
    parser.add_argument(
        "--scenario",
        nargs="+",
        choices=list(_SCENARIOS),
        default=[name for name in _SCENARIOS if name != "soak"],
        help="default: all but soak",
    )
    for field in fields(FaultSettings):
        parser.add_argument(
            f"--{field.name.replace('_', '-')}",
            type=int if field.type is int else float,
            default=field.default,
            metavar="N",
            help="default: %(default)s",
        )
    chosen = vars(parser.parse_args(argv))
    scenarios = chosen.pop("scenario")
    if not all(0 < value < float("inf") for value in chosen.values()):
        parser.error("every N must be a positive number")
    rows = []
    met = True
    for name in scenarios:
        tell(f"{name}: {_SCENARIOS[name].__doc__}")
        try:
            findings = asyncio.run(_SCENARIOS[name].run(FaultSettings(**chosen)))
        except ZhengziError as error:
            rows.append([name, "could not finish", str(error), "", "NO"])
            met = False
            continue
        for finding in findings:
            verdict = ("yes" if finding.met else "NO") if finding.objective else ""
            rows.append([name, finding.measure, finding.value, finding.objective, verdict])
            met &= finding.met
    print(markdown(("Scenario", "Measure", "Result", "Objective", "Met"), rows))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
