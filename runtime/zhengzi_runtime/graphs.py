"""The exported graphs as ONNX Runtime sessions."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from zhengzi_decoder.encoding import Tensors
from zhengzi_runtime.batching import run_together

STAGES = ("glyph_encoder", "pinyin_encoder", "bert_encoder", "fusion")
"""The ensemble's steps, in an order that runs. They connect by tensor name."""


class Graph:
    def __init__(self, path: Path, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Threads spin between the nodes of a run, then yield their cores to the next stage.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Failures are raised. Shapes seldom repeat, so plans made for one are wasted.
        options.log_severity_level = 4
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        self._inputs = {tensor.name: tensor.shape for tensor in self._session.get_inputs()}
        self._outputs = {tensor.name: tensor.shape for tensor in self._session.get_outputs()}

    def run(self, tensors: Tensors) -> Tensors:
        """Tensors that the graph does not take are ignored."""
        outputs = self._session.run(None, {name: tensors[name] for name in self._inputs})
        return dict(zip(self._outputs, outputs, strict=True))

    def run_together(self, requests: Sequence[Tensors]) -> list[Tensors]:
        """One run for all `requests`; each gets outputs cut back to its own inputs' sizes."""
        answers = zip(requests, run_together(self.run, requests), strict=True)
        return [self._trim(outputs, request) for request, outputs in answers]

    def _trim(self, outputs: Tensors, request: Tensors) -> Tensors:
        sizes = {
            axis: size
            for name, axes in self._inputs.items()
            for axis, size in zip(axes, request[name].shape, strict=True)
        }
        return {
            name: outputs[name][tuple(slice(sizes.get(axis)) for axis in axes)]
            for name, axes in self._outputs.items()
        }


class Ensemble:
    """Triton's `encoder` ensemble, in this process."""

    def __init__(self, export: Path, threads: int) -> None:
        self._graphs = [Graph(export / f"{stage}.onnx", threads) for stage in STAGES]

    def __call__(self, tensors: Tensors) -> Tensors:
        known = dict(tensors)
        for graph in self._graphs[:-1]:
            known.update(graph.run(known))
        return self._graphs[-1].run(known)
