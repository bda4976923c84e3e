"""Times pycorrector and bare int8 BERT on request.

This file runs alone, in an interpreter that need not have Zhengzi. Each line of standard input is
a JSON request, `[contender, calls]`, and gets one line of output: the seconds of each call.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

# MacBERT has this model's architecture, and so its speed.
MODEL = "google-bert/bert-base-chinese"
TUNED_BATCH = 8

Contender = Callable[[list[str]], object]


def pycorrector_contenders() -> dict[str, Contender]:
    from pycorrector import MacBertCorrector

    corrector = MacBertCorrector(MODEL)
    return {
        "default": corrector.correct_batch,
        "tuned": lambda texts: corrector.correct_batch(
            sorted(texts, key=len), batch_size=TUNED_BATCH
        ),
    }


def floor_contender(folder: Path, threads: int) -> Contender:
    """BERT's twelve layers alone: no output layer, and no correction."""
    import onnxruntime
    from transformers import AutoTokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(_export_int8(folder), options)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)

    def run(texts: list[str]) -> None:
        ordered = sorted(texts, key=len)
        for start in range(0, len(ordered), TUNED_BATCH):
            batch = ordered[start : start + TUNED_BATCH]
            tokens = tokenizer(batch, padding=True, truncation=True, return_tensors="np")
            session.run(None, {"ids": tokens["input_ids"], "mask": tokens["attention_mask"]})

    return run


def _export_int8(folder: Path) -> Path:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model
    from transformers import BertModel

    class Layers(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.bert = BertModel.from_pretrained(MODEL, attn_implementation="eager")

        def forward(self, ids: Any, mask: Any) -> Any:
            additive_mask = (1.0 - mask[:, None, None, :].float()) * -10_000.0
            return self.bert.encoder(self.bert.embeddings(ids), additive_mask)[0]

    plain, fused, int8 = (folder / f"bert_{form}.onnx" for form in ("plain", "fused", "int8"))
    example = torch.ones((2, 8), dtype=torch.int64)
    torch.onnx.export(
        Layers().eval(),
        (example, example),
        plain,
        input_names=["ids", "mask"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in ("ids", "mask")},
        opset_version=17,
        dynamo=False,
    )
    optimize_model(str(plain), opt_level=0).save_model_to_file(str(fused))
    quantize_dynamic(
        fused, int8, per_channel=True, reduce_range=True, extra_options={"DefaultTensorType": 1}
    )
    return int8


def main() -> None:
    # The libraries print; only answers may reach the real standard output.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # This is a comparison of processors.
    contenders = pycorrector_contenders()
    contenders["floor"] = floor_contender(Path(sys.argv[1]), int(sys.argv[2]))
    for line in sys.stdin:
        name, calls = json.loads(line)
        times = []
        for texts in calls:
            started = time.perf_counter()
            contenders[name](texts)
            times.append(time.perf_counter() - started)
        print(json.dumps(times), file=answers, flush=True)


if __name__ == "__main__":
    main()
