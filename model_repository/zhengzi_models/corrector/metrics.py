"""Publishes the corrector's metrics on Triton's Prometheus port. Importable only inside Triton."""

from collections.abc import Iterable, Mapping
from typing import Any

import triton_python_backend_utils as pb_utils

from zhengzi_models.corrector.tally import Series

_COUNTERS = {
    "zhengzi_requests_total": "Requests by outcome: ok, or the kind of refusal",
    "zhengzi_characters_total": "Characters in the texts that were corrected",
    "zhengzi_edits_total": "Edits returned, by reason",
    "zhengzi_stage_seconds_total": "Time by stage: admission, queue, decoder, encoder, reply",
    "zhengzi_encoder_calls_total": "Calls to the encoder ensemble",
}
_GAUGES = {
    "zhengzi_requests_in_progress": "Requests accepted and not yet answered",
    "zhengzi_heartbeat": "Keeps changing unless work is stuck",
    "zhengzi_drained": "1 once new requests are refused and none is in progress",
    "zhengzi_restarts": "Times that the supervisor has restarted Triton",
    "zhengzi_dictionary_entries": "Entries in the version of each dictionary that is serving",
    "zhengzi_dictionary_stale": "1 while a dictionary's newest content cannot be read",
    "zhengzi_dictionary_reload_failures": "Times that a dictionary could not be read",
}
_HISTOGRAMS = {"zhengzi_request_seconds": "Time from a request's acceptance to its reply, by size"}
_LATENCY_BUCKETS = [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0, 60.0]


class Metrics:
    def __init__(self, worker: str) -> None:
        self._worker = worker
        # Made on first use: a stub that fails to start crashes if it holds a family.
        self._families: dict[str, Any] = {}
        self._metrics: dict[Series, Any] = {}
        self._gauges: Mapping[Series, float] = {}

    def publish(
        self, tallied: Iterable[tuple[Series, float]], gauges: Mapping[Series, float]
    ) -> None:
        for key, value in tallied:
            metric = self._metric(key)
            (metric.observe if key[0] in _HISTOGRAMS else metric.increment)(value)
        # A series, such as a dictionary's old version, leaves the page only with its family.
        for name in {name for name, _ in self._gauges.keys() - gauges.keys()}:
            self._drop(name)
        for key, value in gauges.items():
            if key not in self._metrics or self._gauges.get(key) != value:
                self._metric(key).set(value)
        self._gauges = gauges

    def close(self) -> None:
        for name in list(self._families):
            self._drop(name)

    def _drop(self, name: str) -> None:
        self._metrics = {key: metric for key, metric in self._metrics.items() if key[0] != name}
        self._families.pop(name, None)

    def _metric(self, key: Series) -> Any:
        if key not in self._metrics:
            name, labels = key
            if name not in self._families:
                self._families[name] = _family(name)
            buckets = {"buckets": _LATENCY_BUCKETS} if name in _HISTOGRAMS else {}
            self._metrics[key] = self._families[name].Metric(
                labels={"worker": self._worker, **dict(labels)}, **buckets
            )
        return self._metrics[key]


def _family(name: str) -> Any:
    family = pb_utils.MetricFamily
    kinds = {family.COUNTER: _COUNTERS, family.GAUGE: _GAUGES, family.HISTOGRAM: _HISTOGRAMS}
    kind = next(kind for kind, descriptions in kinds.items() if name in descriptions)
    return family(name=name, description=kinds[kind][name], kind=kind)
