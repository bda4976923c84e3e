"""What int8 costs, and what the glyph and pinyin encoders add, on pairs held out of training."""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import torch

from zhengzi_decoder.encoding import Encode, Tensors
from zhengzi_decoder.scoring import Scorer
from zhengzi_export.cache import exported
from zhengzi_export.checkpoint import SHIPPED
from zhengzi_export.network.network import Network
from zhengzi_export.network.stages import FusionStage, run_stages, stages_of, torch_encode
from zhengzi_export.network.storage import load_network
from zhengzi_loadtests.tables import markdown
from zhengzi_runtime.cores import available_cores
from zhengzi_runtime.graphs import Ensemble
from zhengzi_training.pairs import read_pairs
from zhengzi_training.validation import Validation


def torch_variants(network: Network) -> Iterator[tuple[str, Encode]]:
    stages = stages_of(network)
    encoded: dict[bytes, Tensors] = {}

    def encode(fusion: FusionStage, zeroed: str | None, tensors: Tensors) -> Tensors:
        key = tensors["characters"].tobytes()
        if key not in encoded:
            encoded[key] = {name: t.numpy() for name, t in run_stages(stages, tensors).items()}
        known = {name: 0 * t if name == zeroed else t for name, t in encoded[key].items()}
        return torch_encode({"fusion": fusion}, known)

    yield "fp32", partial(encode, FusionStage(network), None)
    for name, output in (("glyph", "glyphs"), ("pinyin", "pinyin")):
        fusion = FusionStage(network)
        # The channel score reads each encoder's embeddings of the candidates from this table.
        setattr(fusion, f"{name}_table", torch.zeros_like(fusion.get_buffer(f"{name}_table")))
        yield f"fp32, {name} encoder zeroed", partial(encode, fusion, output)


def main() -> None:
    parser = argparse.ArgumentParser("python -m zhengzi_loadtests.network_study", None, __doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--checkpoint", type=Path, default=SHIPPED, metavar="DIR")
    arguments = parser.parse_args()
    export = exported(arguments.checkpoint)
    scorer = Scorer.load(export / "decoder")
    validation = Validation(read_pairs(arguments.pairs), scorer.references)
    calibration = scorer.calibration
    network = load_network(arguments.checkpoint)
    int8: Encode = Ensemble(export, available_cores())
    rows = []
    for label, encode in ({"int8": int8} | dict(torch_variants(network))).items():
        lattices = validation.calibrated(validation.lattices(network, encode), calibration)
        metrics = validation.measure(lattices, calibration.min_confidence)
        scores = (metrics.strict_correction.f1, metrics.false_alarms)
        rows.append([label, *(f"{100 * score:.1f}" for score in scores)])
    print(markdown(["One pass", "F1", "False alarms, %"], rows))


if __name__ == "__main__":
    main()
