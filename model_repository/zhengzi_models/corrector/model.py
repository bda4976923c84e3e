"""Triton's entry point for the corrector."""

import logging
from functools import partial
from typing import Any

import triton_python_backend_utils as pb_utils

from zhengzi.errors import UnavailableError
from zhengzi_decoder.encoding import Tensors
from zhengzi_models.backend import LoadedModel, send, to_arrays, to_tensors
from zhengzi_models.corrector.metrics import Metrics
from zhengzi_models.corrector.service import Call, CorrectionService
from zhengzi_models.corrector.settings import CorrectorSettings


class TritonPythonModel:
    def initialize(self, arguments: dict[str, str]) -> None:
        model = LoadedModel(arguments)
        settings = CorrectorSettings.from_parameters(model.parameters)
        self._metrics = Metrics(model.instance)
        self._service = CorrectionService(
            model.folder / "decoder", settings, _encode, self._metrics.publish
        )

    def execute(self, requests: list[Any]) -> None:
        # Replies go later, through response senders. The model is not decoupled, so callers use
        # plain ModelInfer, and yet a long request does not hold the instance.
        for request in requests:
            self._service.accept(_to_call(request))

    def finalize(self) -> None:
        self._service.close()
        self._metrics.close()


def _to_call(request: Any) -> Call:
    sender = request.get_response_sender()
    return Call(
        inputs=to_arrays(request.inputs()),
        wanted_outputs=request.requested_output_names(),
        is_abandoned=sender.is_cancelled,
        reply=partial(send, sender),
    )


def _encode(tensors: Tensors) -> Tensors:
    response = pb_utils.InferenceRequest(
        model_name="encoder",
        inputs=to_tensors(tensors),
        requested_output_names=[],
        preferred_memory=pb_utils.PreferredMemory(pb_utils.TRITONSERVER_MEMORY_CPU, 0),
    ).exec()
    if response.has_error():
        logging.error("the encoder failed: %s", response.error().message())
        raise UnavailableError("the encoder failed")
    # The arrays are views of shared memory that goes with the response.
    return {name: array.copy() for name, array in to_arrays(response.output_tensors()).items()}
