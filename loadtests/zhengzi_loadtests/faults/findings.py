"""What a fault scenario is given, and what it reports."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, kw_only=True)
class FaultSettings:
    rate: float = 10
    """Calls per second in `kill`, `replicas` and `malformed`."""
    replica_seconds: float = 45
    overload_seconds: float = 60
    soak_seconds: float = 1200
    soak_rate: float = 2
    malformed_requests: int = 10_000
    fuzzed_files: int = 5_000


class Finding(NamedTuple):
    measure: str
    value: str
    objective: str = ""
    met: bool = True


def none_allowed(measure: str, count: int, total: int) -> Finding:
    return Finding(measure, f"{count:,} of {total:,}", "0", count == 0 < total)
