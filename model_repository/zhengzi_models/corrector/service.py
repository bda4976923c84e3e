"""Everything that the corrector does with a request, apart from talking to Triton."""

import logging
import os
import threading
import traceback
from collections import Counter
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from zhengzi import wire
from zhengzi.errors import InvalidInputError
from zhengzi.options import Options
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.encoding import Encode, Tensors
from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.scoring import Scorer
from zhengzi_models.corrector.buckets import to_buckets
from zhengzi_models.corrector.scheduler import Job, Scheduler
from zhengzi_models.corrector.settings import RESTARTS_VARIABLE, CorrectorSettings
from zhengzi_models.corrector.tally import Series, Tally, series
from zhengzi_runtime.batching import run_together

SHORT_CHARACTERS = 256
SHORT_TERMS = 1000
_REPORT_SECONDS = 0.25

Publish = Callable[[Iterable[tuple[Series, float]], Mapping[Series, float]], None]

_log = logging.getLogger(__name__)


class Call(NamedTuple):
    """A request, and the way back to its caller."""

    inputs: Tensors
    wanted_outputs: Collection[str]
    is_abandoned: Callable[[], bool]
    reply: Callable[[Tensors | Exception], None]


class CorrectionService:
    def __init__(
        self, tables: Path, settings: CorrectorSettings, encode: Encode, publish: Publish
    ) -> None:
        scorer = Scorer.load(tables)
        latin = LatinCorrector.load(Path(settings.latin)) if settings.latin else None
        folder = Path(settings.dictionaries) if settings.dictionaries else None
        self._dictionaries = DictionaryStore(folder, scorer.alphabet)
        self._corrector = Corrector(scorer, self._dictionaries, latin)
        # Triton allows no call to the encoder yet, but this loads whatever the decoder defers.
        next(self._corrector.steps(["預熱一下。"], Options(terms=("预热",))))
        self._drain_file = Path(settings.drain_file) if settings.drain_file else None
        self._tally = Tally()
        shaped = (lambda tensors: encode(to_buckets(tensors))) if settings.bucketed else encode
        self._scheduler = Scheduler(partial(run_together, shaped), settings, self._tally)
        self._closing = threading.Event()
        self._reporter = threading.Thread(target=self._report, args=(publish,), daemon=True)
        self._reporter.start()

    def accept(self, call: Call) -> None:
        """Refuse `call` now, or answer it later from another thread."""
        finish = partial(self._finish, call)
        try:
            with self._tally.timing("admission"):
                texts, options = _decode(call.inputs)
                steps = self._steps(texts, options, call.wanted_outputs)
                characters = sum(len(text) or 1 for text in texts)
                is_short = characters <= SHORT_CHARACTERS and len(options.terms) <= SHORT_TERMS
                self._scheduler.submit(
                    Job(
                        size="short" if is_short else "long",
                        characters=characters,
                        steps=steps,
                        is_abandoned=call.is_abandoned,
                        finish=finish,
                    )
                )
        except Exception as error:
            finish(error)

    def close(self) -> None:
        self._scheduler.close()
        self._scheduler.join()
        self._closing.set()
        self._reporter.join()
        self._dictionaries.close()

    def _steps(
        self, texts: Sequence[str], options: Options, wanted_outputs: Collection[str]
    ) -> Generator[Tensors, Tensors, Tensors]:
        edits = yield from self._corrector.steps(texts, options)
        outputs = {wire.RESULTS: wire.encode_results(texts, edits)}
        if wire.DICTIONARIES in wanted_outputs:
            outputs[wire.DICTIONARIES] = wire.encode_dictionaries(self._dictionaries.list())
        self._tally.add("zhengzi_characters_total", sum(map(len, texts)))
        for reason, count in Counter(edit.reason for found in edits for edit in found).items():
            self._tally.add("zhengzi_edits_total", count, reason=reason)
        return {name: np.array([elements], dtype=object) for name, elements in outputs.items()}

    def _finish(self, call: Call, answer: Tensors | Exception) -> None:
        outcome = "ok"
        if isinstance(answer, Exception):
            outcome = wire.encode_error(answer).kind
            if outcome == "internal":
                _log_fault("a request failed", answer)
        self._tally.add("zhengzi_requests_total", outcome=outcome)
        try:
            with self._tally.timing("reply"):
                call.reply(answer)
        except Exception as error:
            _log_fault("a reply could not be sent", error)

    def _report(self, publish: Publish) -> None:
        while not self._closing.wait(_REPORT_SECONDS):
            if self._drain_file and self._drain_file.exists():
                self._scheduler.close()
            try:
                publish(self._tally.take(), self._gauges())
            except Exception as error:
                _log_fault("metrics could not be published", error)

    def _gauges(self) -> dict[Series, float]:
        gauges = {
            series("zhengzi_requests_in_progress"): self._scheduler.in_progress,
            series("zhengzi_heartbeat"): self._scheduler.heartbeat,
            series("zhengzi_drained"): self._scheduler.is_drained,
            series("zhengzi_dictionary_reload_failures"): self._dictionaries.reload_failures,
            series("zhengzi_restarts"): int(os.environ.get(RESTARTS_VARIABLE, 0)),
        }
        for info in self._dictionaries.list():
            entries = series("zhengzi_dictionary_entries", name=info.name, version=info.version)
            gauges[entries] = info.size
            gauges[series("zhengzi_dictionary_stale", name=info.name)] = bool(info.error)
        return gauges


def _decode(inputs: Tensors) -> tuple[list[str], Options]:
    # Triton only counts the inputs, so `options` alone gets this far.
    if wire.TEXTS not in inputs:
        raise InvalidInputError(f"the input {wire.TEXTS} is missing")
    options = inputs[wire.OPTIONS][0] if wire.OPTIONS in inputs else ()
    return wire.decode_request(inputs[wire.TEXTS][0], options)


def _log_fault(what: str, error: Exception) -> None:
    """Says where it happened and no more, because the error's message may hold a user's text."""
    places = [
        f"{frame.f_globals.get('__name__')}:{line}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    _log.error("%s: %s in %s", what, type(error).__name__, " ".join(places[-1:]))
