"""What became of a stage's calls, and whether that meets the objective."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zhengzi_loadtests.scenarios import LONG_KINDS

REFUSED = "refused"
WRONG = "wrong answer"


class Outcome(NamedTuple):
    kind: str
    due: float
    """Seconds into the stage."""
    latency: float
    """Seconds from `due` to the answer."""
    characters: int
    failure: str | None

    @property
    def label(self) -> str:
        """Failures are counted apart, or quick refusals would improve the percentiles."""
        return f"{self.kind} ({self.failure})" if self.failure else self.kind


@dataclass(frozen=True, kw_only=True)
class Objective:
    """No call fails, and each kind's p99 is within its bound."""

    short_seconds: float
    long_seconds: float


@dataclass(frozen=True, kw_only=True)
class Stage:
    """One scenario at one offered rate."""

    scenario: str
    rate: float
    seconds: float
    outcomes: list[Outcome]

    @property
    def served(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.failure]

    @property
    def elapsed(self) -> float:
        """Until the last answer, so that a backlog does not count as throughput."""
        return max(self.seconds, *(outcome.due + outcome.latency for outcome in self.outcomes))

    def misses(self, objective: Objective) -> list[str]:
        failures = Counter(outcome.failure for outcome in self.outcomes if outcome.failure)
        misses = [f"{count:,} × {failure}" for failure, count in failures.items()]
        for kind in sorted({outcome.kind for outcome in self.served}):
            bound = objective.long_seconds if kind in LONG_KINDS else objective.short_seconds
            p99 = percentile([each.latency for each in self.served if each.kind == kind], 99)
            if p99 > bound:
                misses.append(f"{kind} p99 {p99 * 1000:,.0f} ms > {bound * 1000:,g} ms")
        return misses


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank, so it is always a value that occurred."""
    return sorted(values)[max(math.ceil(len(values) * percent / 100) - 1, 0)]
