"""Triton's entry point for one graph on the CPU."""

from typing import Any

from zhengzi_models.backend import LoadedModel, to_arrays, to_response
from zhengzi_models.step.guarded_graph import GuardedGraph


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        model = LoadedModel(arguments)
        self._graph = GuardedGraph(
            model.folder / "graph.onnx",
            threads=int(model.parameters["threads"]),
            dims={tensor["name"]: tensor["dims"] for tensor in model.config["input"]},
        )

    def execute(self, requests: list[Any]) -> list[Any]:
        answers = self._graph.answer([to_arrays(request.inputs()) for request in requests])
        return [to_response(answer) for answer in answers]
