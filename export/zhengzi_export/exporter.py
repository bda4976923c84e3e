"""Writes a checkpoint's graphs and decoder tables. `cache.exported` runs it as a program."""

import sys
from functools import partial
from pathlib import Path
from typing import cast

import onnx

from zhengzi.errors import InvalidFileError, SetupError
from zhengzi_decoder.scoring import Scorer
from zhengzi_export.activations import measure_spreads
from zhengzi_export.cache import EXIT_CODES, Target
from zhengzi_export.checkpoint import Manifest, load_ngrams
from zhengzi_export.network.storage import load_network
from zhengzi_export.precision import to_float16, to_int8
from zhengzi_export.references import references_of
from zhengzi_export.tracing import trace_stages


def export(checkpoint: Path, target: Target, folder: Path) -> None:
    _report("Preparing the model, which happens once. Loading the base model")
    ngrams = load_ngrams(checkpoint)
    network = load_network(checkpoint)
    folder.mkdir()
    lower = partial(to_int8, spreads=measure_spreads(network)) if target == "cpu" else to_float16
    for stage, graph in trace_stages(network):
        _report(f"Exporting {stage}")
        onnx.save(lower(graph), folder / f"{stage}.onnx")
    _report("Writing the decoder's tables")
    calibration = Manifest.load(checkpoint).calibration
    Scorer(references_of(network.alphabet, ngrams), calibration).save(folder / "decoder")


def _report(step: str) -> None:
    print(step, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        export(Path(sys.argv[1]), cast(Target, sys.argv[2]), Path(sys.argv[3]))
    except (InvalidFileError, SetupError) as error:
        print(error)
        sys.exit(EXIT_CODES[type(error)])
    except KeyboardInterrupt:
        sys.exit(130)
