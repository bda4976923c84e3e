"""Each process of a server but its supervisor is killed in turn, under load."""

import asyncio

from zhengzi_loadtests.faults.findings import FaultSettings, Finding, none_allowed
from zhengzi_loadtests.faults.traffic import Traffic
from zhengzi_loadtests.outcomes import WRONG
from zhengzi_loadtests.tables import duration
from zhengzi_server.local import local_server

_RECOVERY_SECONDS = 30


async def run(settings: FaultSettings) -> list[Finding]:
    findings = []
    with local_server() as server:
        traffic = Traffic(server.url)
        async with traffic.in_background(settings.rate):
            for name in sorted(server.children()):
                server.children()[name].kill()
                seconds = await _recovery(traffic)
                value = "never" if seconds is None else duration(seconds)
                met = seconds is not None and seconds <= _RECOVERY_SECONDS
                findings.append(
                    Finding(f"right answers after `{name}`", value, f"{_RECOVERY_SECONDS} s", met)
                )
                if seconds is None:
                    break
                await asyncio.sleep(1)
    return [*findings, none_allowed("wrong answers", traffic.count(WRONG), len(traffic.outcomes))]


async def _recovery(traffic: Traffic) -> float | None:
    """Seconds from now to the first right answer to a call that has not yet been made."""
    killed = traffic.now
    while traffic.now < killed + 2 * _RECOVERY_SECONDS:
        await asyncio.sleep(0.2)
        for outcome in traffic.outcomes:
            if outcome.due > killed and not outcome.failure:
                return outcome.due + outcome.latency - killed
    return None
