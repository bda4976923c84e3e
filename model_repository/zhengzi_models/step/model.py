"""Triton's entry point for one graph on the CPU."""

import threading
from typing import Any

from zhengzi_models.backend import LoadedModel, send, to_arrays, to_response
from zhengzi_models.step.guarded_graph import GuardedGraph

# Triton 24.10 deadlocks if a step of an ensemble fails while the gRPC thread is still starting the
# other steps. That takes microseconds, so errors wait until it is long over.
_ERROR_DELAY_SECONDS = 0.1


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        model = LoadedModel(arguments)
        self._graph = GuardedGraph(
            model.folder / "graph.onnx",
            threads=int(model.parameters["threads"]),
            dims={tensor["name"]: tensor["dims"] for tensor in model.config["input"]},
        )

    def execute(self, requests: list[Any]) -> list[Any] | None:
        answers = self._graph.answer([to_arrays(request.inputs()) for request in requests])
        if not any(isinstance(answer, Exception) for answer in answers):
            return [to_response(answer) for answer in answers]
        for request, answer in zip(requests, answers, strict=True):
            delay = _ERROR_DELAY_SECONDS if isinstance(answer, Exception) else 0
            threading.Timer(delay, send, (request.get_response_sender(), answer)).start()
        return None
