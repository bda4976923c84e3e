"""A server is offered five times as many sentences as it can correct."""

from zhengzi_loadtests.faults.findings import FaultSettings, Finding
from zhengzi_loadtests.faults.traffic import Traffic
from zhengzi_loadtests.outcomes import REFUSED, percentile
from zhengzi_loadtests.scenarios import Arrival
from zhengzi_loadtests.tables import duration
from zhengzi_server.local import local_server

_FACTOR = 5
_CALLERS_AT_PEAK = 32
_LEAST_SHARE = 0.8
_TICK = 0.02
"""Seconds between bursts. Waking for every call would take more of the server's cores."""


async def run(settings: FaultSettings) -> list[Finding]:
    seconds = settings.overload_seconds
    with local_server() as server:
        traffic = Traffic(server.url)
        peak = await traffic.saturate(_CALLERS_AT_PEAK, seconds / 4)
        refused_at_peak = traffic.no_failures(f"failed calls from {_CALLERS_AT_PEAK} busy callers")
        rate = _FACTOR * peak
        calls = round(rate * seconds)
        await traffic.offer(
            Arrival(round(n / rate / _TICK) * _TICK, "sentence", n) for n in range(calls)
        )
        useful = traffic.count(None) / traffic.now

    def p99(measure: str, failure: str | None, bound: float) -> Finding:
        latencies = [each.latency for each in traffic.outcomes if each.failure == failure]
        if not latencies:
            return Finding(measure, "no such call", duration(bound), met=False)
        value = percentile(latencies, 99)
        return Finding(measure, duration(value), duration(bound), value <= bound)

    return [
        Finding("peak throughput", f"{peak:.0f}/s"),
        refused_at_peak,
        Finding("offered", f"{rate:.0f}/s for {seconds:g} s"),
        Finding(
            "useful throughput",
            f"{useful:.0f}/s ({useful / peak:.0%})",
            f"{_LEAST_SHARE:.0%} of peak",
            useful >= _LEAST_SHARE * peak,
        ),
        p99("p99 of accepted calls", None, 3),
        p99("p99 of refusals", REFUSED, 0.1),
        traffic.no_failures("other failures", but=REFUSED),
    ]
