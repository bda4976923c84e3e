"""What each scenario sends, when, and which answers are right."""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

from zhengzi import Client, InvalidInputError
from zhengzi.job import Keywords
from zhengzi_loadtests import workload

POOL_SENTENCES = 60
_BULK_SENTENCES = 100
_DOCUMENT_CHARACTERS = 5_000
_REQUEST_TERMS = 100

LONG_KINDS = ("bulk", "document")


@dataclass(frozen=True, kw_only=True)
class Scenario:
    shares: dict[str, float]
    """Each kind of call and its share of the calls."""
    rates: tuple[float, ...]
    """The calls per second to offer by default, one stage each. They suit two cores."""


_INTERACTIVE = {"sentence": 0.8, "query": 0.2}
SCENARIOS = {
    "interactive": Scenario(shares=_INTERACTIVE, rates=(2, 5, 10)),
    "bulk": Scenario(shares={"bulk": 1}, rates=(0.1, 0.2)),
    "mixed": Scenario(
        shares={"sentence": 0.6, "dictionary": 0.25, "terms": 0.13, "document": 0.02}, rates=(2, 5)
    ),
    "ramp": Scenario(shares=_INTERACTIVE, rates=(8,)),
}


class Arrival(NamedTuple):
    second: float
    kind: str
    seed: int


def schedule(scenario: str, rate: float, seconds: float) -> list[Arrival]:
    """Poisson arrivals, with each kind's count fixed so that short runs offer the stated rate."""
    chance = random.Random(0)
    return sorted(
        Arrival(chance.uniform(0, seconds), kind, chance.getrandbits(32))
        for kind, share in SCENARIOS[scenario].shares.items()
        for _ in range(math.ceil(round(rate * seconds * share, 6)))
    )


class Call(NamedTuple):
    texts: list[str]
    keywords: Keywords
    expected: list[str]


@dataclass(frozen=True, kw_only=True)
class Answers:
    """What the idle server made of each text, by kind. Load must not change it."""

    dictionary: str | None
    corrected: dict[str, dict[str, str]]

    @classmethod
    def collect(cls, client: Client, sentences: list[str], dictionary: str | None) -> "Answers":
        answers = cls(dictionary=dictionary, corrected={})
        for kind in ("sentence", "query", "dictionary", "terms"):
            texts = workload.queries(sentences) if kind == "query" else sentences
            results = client.correct(texts, **answers._keywords(kind))
            answers.corrected[kind] = {t: r.text for t, r in zip(texts, results, strict=True)}
        if all(text == answer for text, answer in answers.corrected["sentence"].items()):
            raise InvalidInputError("no sentence was corrected, so an echo would pass as right")
        return answers

    def call(self, arrival: Arrival) -> Call:
        chance = random.Random(arrival.seed)
        corrected = self.corrected.get(arrival.kind, self.corrected["sentence"])
        texts = chance.choices(
            list(corrected), k=_BULK_SENTENCES if arrival.kind in LONG_KINDS else 1
        )
        if arrival.kind == "document":
            lines = workload.fill(texts, _DOCUMENT_CHARACTERS)
            return Call(["\n".join(lines)], {}, ["\n".join(corrected[line] for line in lines)])
        return Call(texts, self._keywords(arrival.kind), [corrected[text] for text in texts])

    def _keywords(self, kind: str) -> Keywords:
        if kind == "dictionary":
            return {"dictionary": self.dictionary}
        return {"terms": _TERMS} if kind == "terms" else {}


_TERMS = workload.terms(_REQUEST_TERMS)
