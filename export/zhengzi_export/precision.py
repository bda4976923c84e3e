"""Lowers an fp32 graph to int8 for CPUs, or to fp16 for GPUs."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

from zhengzi_export.activations import Spread

# Without VNNI, x86 adds pairs of products in 16 bits; 8-bit weights would overflow there.
_WEIGHT_LIMIT = 63
# How much of the difference between input channels is moved into the weights (SmoothQuant's α).
_SMOOTHING = 0.7
# A channel that was quiet in the sample is given the range of this quantile of the channels.
_QUIET_QUANTILE = 0.75
_HEADROOM = 1.1
_CONTRIB = "com.microsoft"

_Constants = dict[str, NDArray[Any]]


def to_int8(model: onnx.ModelProto, spreads: Mapping[str, Spread]) -> onnx.ModelProto:
    """Quantises the linear layers whose weights `spreads` names, with fixed scales.

    ONNX Runtime's own dynamic quantisation takes a scale from the whole batch, which would make a
    sentence's answer depend on its batch mates.
    """
    graph = model.graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    constants: _Constants = {"int8/one": np.array(1, np.float32)}
    nodes = []
    for node in graph.node:
        if node.op_type != "Gemm" or node.input[1] not in spreads:
            nodes.append(node)
            continue
        name = node.input[1]
        if f"{name}/int8" not in constants:
            weight, bias = (numpy_helper.to_array(tensors[part]) for part in node.input[1:])
            quantized = _quantize(weight, bias, spreads[name])
            constants |= {f"{name}/{part}": array for part, array in quantized.items()}
        nodes += _int8_linear(node)
    tensors |= {name: numpy_helper.from_array(array, name) for name, array in constants.items()}
    used = {name for node in nodes for name in node.input}
    kept = [tensor for name, tensor in tensors.items() if name in used]
    return helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, kept),
        opset_imports=[*model.opset_import, helper.make_opsetid(_CONTRIB, 1)],
        ir_version=model.ir_version,
    )


def _quantize(weight: NDArray[Any], bias: NDArray[Any], spread: Spread) -> _Constants:
    """weight: (outputs, inputs)"""
    reach = np.maximum(spread.high, -spread.low)
    reach = np.maximum(reach, np.quantile(reach, _QUIET_QUANTILE))
    steps = reach**_SMOOTHING / (np.linalg.norm(weight, axis=0) + 1e-6) ** (1 - _SMOOTHING)
    low, high = min(0, (spread.low / steps).min()), (spread.high / steps).max()
    steps = steps * (high - low) * _HEADROOM / 255
    smoothed = weight * steps
    scales = np.maximum(np.abs(smoothed).max(1), 1e-12) / _WEIGHT_LIMIT
    rounded = np.rint(smoothed / scales[:, None])
    # Rounding shifts each output by a constant for the mean input, which the bias takes back.
    shift = (smoothed - rounded * scales[:, None]) @ (spread.mean / steps)
    return {
        "gains": (1 / steps).astype(np.float32),
        "zero_point": np.array(round(255 * -low / (high - low)), np.uint8),
        "int8": rounded.T.astype(np.int8),
        "scales": scales.astype(np.float32),
        "bias": (bias + shift).astype(np.float32),
    }


def _int8_linear(gemm: NodeProto) -> list[NodeProto]:
    rows, name, _ = gemm.input
    scaled, quantized = (f"{gemm.output[0]}/{part}" for part in ("scaled", "quantized"))
    zero_point = f"{name}/zero_point"
    factors = [quantized, f"{name}/int8", "int8/one", f"{name}/scales", zero_point, ""]
    return [
        helper.make_node("Mul", [rows, f"{name}/gains"], [scaled]),
        helper.make_node("QuantizeLinear", [scaled, "int8/one", zero_point], [quantized]),
        helper.make_node(
            "MatMulIntegerToFloat", [*factors, f"{name}/bias"], gemm.output, domain=_CONTRIB
        ),
    ]


def to_float16(model: onnx.ModelProto) -> onnx.ModelProto:
    """Computes in fp16. Inputs and outputs keep their types."""
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        converted = OnnxModel(convert_float_to_float16(model, keep_io_types=True))
    converted.topological_sort()
    lowered: onnx.ModelProto = converted.model
    return lowered
