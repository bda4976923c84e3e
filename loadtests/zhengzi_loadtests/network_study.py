"""What int8 costs, and what the glyph and pinyin encoders add."""

import argparse
from collections.abc import Iterator, Mapping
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
from zhengzi_loadtests.variants import cells, predict, sample
from zhengzi_runtime.cores import available_cores
from zhengzi_runtime.graphs import Ensemble
from zhengzi_training.pairs import read_pairs
from zhengzi_training.papers import Pairs


def torch_variants(network: Network, *, zeroing: bool) -> Iterator[tuple[str, Encode]]:
    stages = stages_of(network)
    if not zeroing:
        yield "fp32", partial(torch_encode, stages)
        return
    encoded: dict[bytes, Tensors] = {}

    def encode(fusion: FusionStage, zeroed: str | None, tensors: Tensors) -> Tensors:
        key = b"".join(tensor.tobytes() for tensor in tensors.values())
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


def compare(checkpoint: Path, sets: Mapping[str, Pairs], *, zeroing: bool = False) -> str:
    export = exported(checkpoint)
    scorer = Scorer.load(export / "decoder")
    network = load_network(checkpoint)
    int8: Encode = Ensemble(export, available_cores())
    rows = []
    for name, pairs in sets.items():
        variants = dict(torch_variants(network, zeroing=zeroing)) | {"int8": int8}
        predictions = {label: predict(pairs, scorer, encode) for label, encode in variants.items()}
        rows.append([name, *cells(pairs, predictions)])
    return markdown(["F1", *variants], rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m zhengzi_loadtests.network_study", None, __doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--checkpoint", type=Path, default=SHIPPED, metavar="DIR")
    parser.add_argument("--zeroing", action="store_true", help="also zero each small encoder")
    parser.add_argument("--limit", type=int, metavar="N", help="sample N sentences of each set")
    arguments = parser.parse_args()
    sets = {path.stem: sample(read_pairs(path), arguments.limit) for path in arguments.pairs}
    print(compare(arguments.checkpoint, sets, zeroing=arguments.zeroing))


if __name__ == "__main__":
    main()
