"""Moves arrays and errors in and out of Triton's Python backend. Importable only inside it."""

import json
import logging
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import triton_python_backend_utils as pb_utils

from zhengzi import wire
from zhengzi.errors import SetupError
from zhengzi_decoder.encoding import Tensors


class LoadedModel:
    """What Triton tells a model's `initialize`. Making one also prepares the process."""

    def __init__(self, arguments: dict[str, str]) -> None:
        if int(np.__version__.partition(".")[0]) >= 2:
            raise SetupError("Triton's Python backend corrupts tensors under numpy 2")
        # The backend's interpreter starts with ASCII streams.
        sys.stderr.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        logging.basicConfig(format="%(levelname)s %(message)s", level=logging.INFO)
        self.config = json.loads(arguments["model_config"])
        self.instance = arguments["model_instance_name"]
        self.folder = Path(arguments["model_repository"], arguments["model_version"])
        self.parameters = {
            name: value["string_value"] for name, value in self.config["parameters"].items()
        }


def to_arrays(tensors: Iterable[Any]) -> Tensors:
    return {tensor.name(): tensor.as_numpy() for tensor in tensors}


def to_tensors(arrays: Tensors) -> list[Any]:
    return [pb_utils.Tensor(name, array) for name, array in arrays.items()]


def to_response(answer: Tensors | Exception) -> Any:
    if not isinstance(answer, Exception):
        return pb_utils.InferenceResponse(to_tensors(answer))
    refusal = wire.encode_error(answer)
    code = getattr(pb_utils.TritonError, refusal.triton_code)
    return pb_utils.InferenceResponse(error=pb_utils.TritonError(refusal.message, code))


def send(sender: Any, answer: Tensors | Exception) -> None:
    """Reply to a request for which `execute` returns nothing; any thread may, at any time."""
    sender.send(to_response(answer), flags=pb_utils.TRITONSERVER_RESPONSE_COMPLETE_FINAL)
