"""What large dictionaries cost in time and memory. Every sentence here runs through the network."""

import multiprocessing
import random
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from operator import sub, truediv
from pathlib import Path
from statistics import median

from zhengzi.options import Options
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_decoder.encoding import Tensors
from zhengzi_decoder.scoring import Scorer
from zhengzi_loadtests.dictionary_study.study import Study
from zhengzi_loadtests.tables import duration, markdown

_SENTENCES = 200


def scale(study: Study) -> str:
    rng = random.Random(0)
    files = sorted((study.data / "dictionaries").glob("*.txt"))
    real = sorted({term for file in files for term in read_dictionary(file).entries.terms})
    rng.shuffle(real)
    # No public list is so long, so the rest are compounds of its short terms.
    short, million = [term for term in real if len(term) <= 4], dict.fromkeys(real)
    while len(million) < 1_000_000:
        million[rng.choice(short) + rng.choice(short)] = None
    with tempfile.TemporaryDirectory() as folder:
        huge, large = Path(folder, "huge.txt"), Path(folder, "large.txt")
        huge.write_text("\n".join(million), encoding="utf-8")
        large.write_text("\n".join(real[:100_000]), encoding="utf-8")
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            seconds, peak = fresh.submit(_load, study.export, huge).result()
        store = DictionaryStore([large, study.dictionary_file("med")], study.scorer.alphabet)
    corrector = Corrector(study.scorer, store)
    texts = [source for source, _ in study.domain_set("med")[:_SENTENCES]]
    choices = [Options(), Options(dictionaries=("large",)), Options(terms=tuple(real[:1000]))]
    plain, with_large, with_terms = _latencies(study, corrector, texts, choices)
    rows = [
        [
            "Loading 1,000,000 terms from a file",
            f"{duration(seconds)}, {peak / 1e6:.0f} MB at peak",
        ],
        ["One sentence, no dictionary, median", duration(median(plain))],
        [
            f"Added by {min(len(real), 100_000):,} terms",
            f"{median(map(truediv, with_large, plain)) - 1:.1%}",
        ],
        [
            "Added by 1,000 terms sent with the request",
            duration(median(map(sub, with_terms, plain))),
        ],
    ]
    for label, names in (("no dictionary", ()), ("med dictionary", ("med",))):
        rate = _python_rate(study, corrector, texts, Options(dictionaries=names))
        rows.append([f"Features and decoding on one core, {label}", f"{rate:,.0f} sentences/s"])
    return markdown(["Scale", "Measured"], rows)


def _load(export: Path, file: Path) -> tuple[float, int]:
    """Seconds, and bytes of peak resident memory added."""
    alphabet = Scorer.load(export / "decoder").alphabet
    before, started = _memory("VmRSS"), time.perf_counter()
    DictionaryStore([file], alphabet)
    return time.perf_counter() - started, _memory("VmHWM") - before


def _memory(field: str) -> int:
    status = Path("/proc/self/status").read_text("utf-8")
    return 1024 * int(status.partition(f"{field}:")[2].split()[0])


def _latencies(
    study: Study, corrector: Corrector, texts: Sequence[str], choices: Sequence[Options]
) -> list[list[float]]:
    """Each choice's time for each text. They take turns, so that a busy moment slows all alike."""
    times: list[list[float]] = [[] for _ in choices]
    for text in texts:
        for options, taken in zip(choices, times, strict=True):
            started = time.perf_counter()
            corrector.correct([text], options, study.encode)
            taken.append(time.perf_counter() - started)
    return times


def _python_rate(study: Study, corrector: Corrector, texts: list[str], options: Options) -> float:
    """Replays the network's outputs, so that only the work around it is timed."""
    outputs: list[Tensors] = []

    def record(inputs: Tensors) -> Tensors:
        outputs.append(study.encode(inputs))
        return outputs[-1]

    corrector.correct(texts, options, record)
    replay = iter(outputs)
    started = time.thread_time()
    corrector.correct(texts, options, lambda _: next(replay))
    return len(texts) / (time.thread_time() - started)
