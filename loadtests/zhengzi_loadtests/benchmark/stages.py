"""Where the processor time of a bulk call goes, measured on one thread."""

import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import ParamSpec, TypeVar

from zhengzi import Edit, wire
from zhengzi.job import Job
from zhengzi.remote import infer_request
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.encoding import Encode, Tensors
from zhengzi_decoder.scoring import Scorer
from zhengzi_export.cache import exported
from zhengzi_loadtests.benchmark.bench import DICTIONARY, Bench
from zhengzi_loadtests.tables import markdown
from zhengzi_runtime.graphs import STAGES, Graph

_SENTENCES = 100
_WARM_UP = ["先預熱一下，再开使计时。"]
_SDK, _WIRE, _FEATURES, _LATTICES, _DECODING = _PYTHON = (
    "SDK: splitting and joining",
    "Wire format, both ends",
    "Features",
    "Calibrated lattices",
    "Decoding",
)

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Clock:
    """Processor seconds by stage. A stage's time leaves out the stages that it calls."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self._booked = 0.0

    def timed(self, stage: str, work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            started = time.thread_time() - self._booked
            result = work(*arguments, **keywords)
            own = time.thread_time() - self._booked - started
            self.seconds[stage] += own
            self._booked += own
            return result

        return run


def measure(bench: Bench) -> str:
    texts = bench.sample(_SENTENCES)
    graphs = {stage: Graph(exported() / f"{stage}.onnx", threads=1) for stage in STAGES}
    columns = [_seconds(bench, graphs, texts, names) for names in ([], [DICTIONARY])]
    rows = [
        [stage, *(f"{column[stage] / len(texts) * 1000:.3f} ms" for column in columns)]
        for stage in (*STAGES, *_PYTHON)
    ]
    rates = (len(texts) / sum(column[stage] for stage in _PYTHON) for column in columns)
    rows.append(["Python work alone", *(f"{rate:,.0f} sentences/s" for rate in rates)])
    return markdown(("Processor time per sentence", "No dictionary", "With a dictionary"), rows)


def _seconds(
    bench: Bench, graphs: dict[str, Graph], texts: list[str], names: list[str]
) -> dict[str, float]:
    """Run the network once, then time the rest on its recorded outputs, as beside a GPU."""
    network, python = _Clock(), _Clock()
    recorded: list[Tensors] = []

    def encode(tensors: Tensors) -> Tensors:
        known = dict(tensors)
        for stage, graph in graphs.items():
            known.update(outputs := network.timed(stage, graph.run)(known))
        recorded.append(outputs)
        return outputs

    _correct_afresh(bench, texts, names, encode, _Clock())
    replay = iter(recorded)
    _correct_afresh(bench, texts, names, lambda _: next(replay), python)
    return network.seconds | python.seconds


def _correct_afresh(
    bench: Bench, texts: list[str], names: list[str], encode: Encode, clock: _Clock
) -> None:
    """With a new decoder, which remembers nothing of these texts."""
    scorer = Scorer.load(exported() / "decoder")
    scorer.batches = clock.timed(_FEATURES, scorer.batches)  # type: ignore[method-assign]
    scorer.lattices = clock.timed(_LATTICES, scorer.lattices)  # type: ignore[method-assign]
    files = list(bench.dictionaries.iterdir()) if names else []
    with closing(DictionaryStore(files, scorer.alphabet)) as store:
        decode = clock.timed(_DECODING, Corrector(scorer, store).correct)

        def exchange(job: Job, sent: list[str]) -> list[list[Edit]]:
            request = infer_request(sent, job.options)
            request = type(request).FromString(request.SerializeToString())
            received, options = wire.decode_request(
                *(tensor.contents.bytes_contents for tensor in request.inputs)
            )
            edits = decode(received, options, encode)
            return wire.decode_results(wire.encode_results(received, edits))

        def call(given: Sequence[str]) -> None:
            job = Job(given, {"dictionary": names})
            for request in job.requests:
                sent = [piece.text for piece in request]
                job.accept(request, clock.timed(_WIRE, exchange)(job, sent))
            job.result()

        call(_WARM_UP)
        clock.seconds.clear()
        clock.timed(_SDK, call)(texts)
