"""Lowers an fp32 graph to int8 for CPUs, or to fp16 for GPUs."""

import warnings
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, helper, numpy_helper

# Without VNNI, x86 adds pairs of products in 16 bits; 8-bit weights would overflow there.
_WEIGHT_LIMIT = 63
# Smaller layers cost little, and decide how the larger ones' scores are mixed.
_LEAST_QUANTIZED_SIZE = 500_000
_CONTRIB = "com.microsoft"


def to_int8(model: onnx.ModelProto) -> onnx.ModelProto:
    """Quantises weights per output channel and activations per token.

    ONNX Runtime's own dynamic quantisation takes one scale for a whole tensor, which would make a
    sentence's answer depend on its batch mates.
    """
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    constants: dict[str, NDArray[Any]] = {
        "int8/one": np.array(1, np.float32),
        "int8/zero_point": np.array(128, np.uint8),
        "int8/step": np.array(1 / 127, np.float32),
        "int8/last_axis": np.array([1]),
    }
    nodes = []
    for node in graph.node:
        name = node.input[1] if node.op_type == "Gemm" else ""
        if name not in weights or np.prod(weights[name].dims) < _LEAST_QUANTIZED_SIZE:
            nodes.append(node)
            continue
        if f"{name}/int8" not in constants:
            # torch stores a linear layer's weight as (outputs, inputs).
            weight = numpy_helper.to_array(weights[name]).T
            scales = np.maximum(np.abs(weight).max(0), 1e-12) / _WEIGHT_LIMIT
            constants[f"{name}/int8"] = np.rint(weight / scales).astype(np.int8)
            constants[f"{name}/scales"] = scales
        nodes += _int8_linear(node)
    tensors = [*weights.values(), *(numpy_helper.from_array(a, n) for n, a in constants.items())]
    used = {name for node in nodes for name in node.input}
    kept = [tensor for tensor in tensors if tensor.name in used]
    return helper.make_model(
        helper.make_graph(nodes, graph.name, graph.input, graph.output, kept),
        opset_imports=[*model.opset_import, helper.make_opsetid(_CONTRIB, 1)],
        ir_version=model.ir_version,
    )


def _int8_linear(gemm: NodeProto) -> list[NodeProto]:
    rows, weight, bias = gemm.input
    nodes: list[NodeProto] = []

    def add(operator: str, *inputs: str, domain: str | None = None) -> str:
        output = f"{gemm.output[0]}/{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], domain=domain))
        return output

    scales = add("Mul", add("ReduceMax", add("Abs", rows), "int8/last_axis"), "int8/step")
    quantized = add("QuantizeLinear", add("Div", rows, scales), "int8/one", "int8/zero_point")
    product = add(
        "MatMulIntegerToFloat",
        *(quantized, f"{weight}/int8", "int8/one", f"{weight}/scales", "int8/zero_point"),
        domain=_CONTRIB,
    )
    scaled = add("Mul", product, scales)
    return [*nodes, helper.make_node("Add", [scaled, bias], gemm.output)]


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
