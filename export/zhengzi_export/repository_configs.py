"""Every model's Triton configuration, from the templates in zhengzi_models and the graphs."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2

from zhengzi_export.repository_plan import RepositoryPlan
from zhengzi_runtime.graphs import STAGES

ModelConfig = Any
"""Triton's protobuf message, which has no type stubs."""

_TYPES: dict[int, str] = {
    onnx.TensorProto.INT32: "TYPE_INT32",
    onnx.TensorProto.INT64: "TYPE_INT64",
    onnx.TensorProto.FLOAT16: "TYPE_FP16",
    onnx.TensorProto.FLOAT: "TYPE_FP32",
}
_WARM_UP_AXIS = 32


def model_configs(export: Path, plan: RepositoryPlan) -> list[ModelConfig]:
    steps = [_step(name, export / f"{name}.onnx", plan) for name in STAGES]
    corrector = _merged("corrector/config")
    _set_parameters(corrector, plan.corrector.to_parameters())
    for config in (*steps, corrector):
        config.instance_group[0].count = plan.instances.get(config.name, 1)
    return [*steps, _ensemble(steps), corrector]


def warm_up_files(config: ModelConfig) -> dict[str, bytes]:
    """The contents of a model's `warmup` folder. Zeros would be all padding, and run nothing."""
    dtypes = {
        model_config_pb2.DataType.Value(name): onnx.helper.tensor_dtype_to_np_dtype(element)
        for element, name in _TYPES.items()
    }
    return {
        sample.input_data_file: np.ones(tuple(sample.dims), dtypes[sample.data_type]).tobytes()
        for warm_up in config.model_warmup
        for sample in warm_up.inputs.values()
    }


def _step(name: str, path: Path, plan: RepositoryPlan) -> ModelConfig:
    accelerated = ["step/tensorrt"] if plan.tensorrt and name == "bert_encoder" else []
    config = _merged("step/config", f"step/{plan.target}", *accelerated)
    config.name = name
    graph = onnx.load(path, load_external_data=False).graph
    _declare(config.input, graph.input)
    _declare(config.output, graph.output)
    warm_up = config.model_warmup.add(name="ones", batch_size=1)
    for tensor in config.input:
        sample = warm_up.inputs[tensor.name]
        sample.data_type, sample.input_data_file = tensor.data_type, tensor.name
        sample.dims.extend(size if size > 0 else _WARM_UP_AXIS for size in tensor.dims)
        # model.py pads for itself. The native backend would flatten ragged inputs.
        tensor.allow_ragged_batch = config.backend == "python"
    if config.backend == "python":
        _set_parameters(config, {"threads": str(plan.threads.get(name, 1))})
    return config


def _ensemble(steps: list[ModelConfig]) -> ModelConfig:
    """Steps connect by tensor name. What none of them makes is the ensemble's input."""
    config = _merged("encoder/config")
    known = {tensor.name for step in steps for tensor in step.output}
    for step in steps:
        config.ensemble_scheduling.step.add(
            model_name=step.name,
            model_version=-1,
            input_map={tensor.name: tensor.name for tensor in step.input},
            output_map={tensor.name: tensor.name for tensor in step.output},
        )
        for tensor in step.input:
            if tensor.name not in known:
                known.add(tensor.name)
                config.input.add(name=tensor.name, data_type=tensor.data_type, dims=tensor.dims)
    config.output.extend(steps[-1].output)
    return config


def _merged(*templates: str) -> ModelConfig:
    config = model_config_pb2.ModelConfig()
    for template in templates:
        text = files("zhengzi_models").joinpath(f"{template}.pbtxt").read_text(encoding="utf-8")
        text_format.Merge(text, config)
    return config


def _declare(tensors: Any, values: Iterable[onnx.ValueInfoProto]) -> None:
    for value in values:
        tensor = value.type.tensor_type
        dims = [axis.dim_value or -1 for axis in tensor.shape.dim[1:]]
        tensors.add(name=value.name, data_type=_TYPES[tensor.elem_type], dims=dims)


def _set_parameters(config: ModelConfig, parameters: Mapping[str, str]) -> None:
    for name, value in parameters.items():
        config.parameters[name].string_value = value
