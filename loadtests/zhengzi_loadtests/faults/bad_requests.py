"""Generates the requests that a faulty client might send, to the corrector and the inner models."""

import json
import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from tritonclient.grpc import service_pb2
from tritonclient.utils import triton_to_np_dtype

from zhengzi import limits, wire
from zhengzi.options import OPTION_NAMES

SECRET = "机密内容"
"""In every text, so that it can be looked for where it must not be."""

_TEXT = f"{SECRET}不应出现在日志里。".encode()
_BAD_TEXTS = (_TEXT + b"\xff", _TEXT[:-1], _TEXT.decode().encode("gbk"), _TEXT + b"\xed\xa0\x80")
_BAD_VALUES: tuple[Any, ...] = (
    -1,
    1e308,
    float("nan"),
    {},
    [[]],
    [None],
    [1],
    ["\ud800"],
    ["长" * 300],
    {"a": {}},
)
_BAD_OPTIONS = (b"{", b"[]", b"null", b"\xff", b"[" * 5000, b'{"unknown":1}', b"9" * 5000, _TEXT)
_BAD_NUMBERS = (-(2**31), -1, 600, 10**6, 2**31 - 1)
_TYPES = ("BYTES", "INT32", "INT64", "FP32", "BOOL", "", "TEXT")


def bad_requests(count: int, inner_models: Sequence[Any]) -> Iterator[Any]:
    """inner_models: the `ModelMetadataResponse` of each"""
    chance = random.Random(0)
    for _ in range(count):
        if chance.random() < 0.3:
            request = _bad_tensors(chance, chance.choice(inner_models))
        elif chance.random() < 0.6:
            request = _bad_content(chance)
        else:
            request = _corrector_request([_TEXT], b"{}")
            _break_envelope(chance, request)
        yield request


def _corrector_request(texts: list[bytes], options: bytes) -> Any:
    request = service_pb2.ModelInferRequest(model_name=wire.MODEL)
    for name, elements in ((wire.TEXTS, texts), (wire.OPTIONS, [options])):
        request.inputs.add(name=name, datatype="BYTES", shape=(1, len(elements)))
        framed = (len(element).to_bytes(4, "little") + element for element in elements)
        request.raw_input_contents.append(b"".join(framed))
    return request


def _bad_content(chance: random.Random) -> Any:
    texts, options = [_TEXT] * chance.randint(1, 3), b"{}"
    match chance.choices(range(5), weights=(30, 30, 38, 1, 1))[0]:
        case 0:
            texts[-1] = chance.choice(_BAD_TEXTS) + chance.randbytes(chance.randrange(8))
        case 1:
            options = chance.choice(_BAD_OPTIONS)
        case 2:
            options = json.dumps({chance.choice(OPTION_NAMES): chance.choice(_BAD_VALUES)}).encode()
        case 3:
            texts += [b""] * limits.MAX_TEXTS
        case _:
            texts.append(b"a" * limits.MAX_CHARACTERS)
    return _corrector_request(texts, options)


def _break_envelope(chance: random.Random, request: Any) -> None:
    index = chance.randrange(len(request.inputs))
    tensor, data = request.inputs[index], request.raw_input_contents[index]
    match chance.randrange(8):
        case 0:
            tensor.datatype = chance.choice(_TYPES[1:])
        case 1:
            tensor.shape[:] = chance.choices((-1, 0, 2, 3, 1000), k=chance.randrange(4))
        case 2:
            tensor.name = chance.choice(("", "text", request.inputs[1 - index].name))
        case 3:
            request.raw_input_contents[index] = data[: chance.randrange(len(data))]
        case 4:
            request.raw_input_contents[index] = data + chance.randbytes(chance.randint(1, 8))
        case 5:
            del request.inputs[0], request.raw_input_contents[0]
        case 6:
            request.outputs.add(name="result")
        case _:
            request.model_name, request.model_version = chance.choice(
                (("", ""), ("correct", ""), (wire.MODEL, "2"), (wire.MODEL, "latest"))
            )


def _bad_tensors(chance: random.Random, model: Any) -> Any:
    """Each tensor has the declared type and rank, so it gets past Triton to the graph."""
    request = service_pb2.ModelInferRequest(model_name=model.name)
    rows = chance.randint(1, 2)
    # Half have shapes that agree and few bad values, or they would all fail at the first node.
    mild = chance.random() < 0.5
    for tensor in model.inputs:
        free = (3,) if mild else (0, 1, 2, 2, 2, 7, 1100 if len(tensor.shape) == 2 else 3)
        shape = [rows, *(size if size > 0 else chance.choice(free) for size in tensor.shape[1:])]
        array = np.ones(shape, triton_to_np_dtype(tensor.datatype))
        bad = _BAD_NUMBERS if array.dtype.kind == "i" else (np.nan, np.inf)
        if not mild or chance.random() < 2 / len(model.inputs):
            array.flat[:: chance.randint(1, 3)] = chance.choice(bad)
        request.inputs.add(name=tensor.name, datatype=tensor.datatype, shape=shape)
        request.raw_input_contents.append(array.tobytes())
    return request
