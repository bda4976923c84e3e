"""The wire format as docs/wire-format.md gives it, with nothing imported from Zhengzi."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from tritonclient import grpc as triton

PAGE = Path(__file__).parents[2] / "docs" / "wire-format.md"


@pytest.fixture
def infer(server_url):
    def infer(output="results", **tensors):
        inputs = []
        for name, elements in tensors.items():
            inputs.append(triton.InferInput(name, [1, len(elements)], "BYTES"))
            inputs[-1].set_data_from_numpy(np.array([elements], dtype=object))
        outputs = [triton.InferRequestedOutput(output)]
        response = client.infer("corrector", inputs, outputs=outputs, client_timeout=60)
        return [json.loads(element) for element in response.as_numpy(output)[0]]

    with triton.InferenceServerClient(server_url) as client:
        yield infer


def test_the_documented_example_runs(server_url, capsys):
    (example,) = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    exec(example.replace("localhost:8001", server_url), {})
    assert capsys.readouterr().out == "请大家遵守交通规则。\n"


def test_results_and_optional_options(infer):
    changed, empty = infer(texts=["🎉请大家尊守交通规则。".encode(), b""])
    assert empty == {"text": "", "edits": []}
    assert changed["text"] == "🎉请大家遵守交通规则。"
    (edit,) = changed["edits"]
    assert 0.5 < edit.pop("confidence") <= 1
    assert all(set(other) == {"replacement", "confidence"} for other in edit.pop("alternatives"))
    assert edit == {"start": 4, "end": 5, "original": "尊", "replacement": "遵", "reason": "model"}


def test_listing_dictionaries(infer):
    offered = infer("dictionaries", texts=[])
    assert {"law", "med"} <= {info["name"] for info in offered}
    assert set(offered[0]) == {"name", "size", "version", "error"}


@pytest.mark.parametrize(
    ("text", "options", "status", "message"),
    [
        (b"ok\xff", b"{}", "INVALID_ARGUMENT", "invalid_input: text 0 is not valid UTF-8"),
        (b"", b'{"colour": 1}', "INVALID_ARGUMENT", "invalid_input: unknown option 'colour'"),
        (b"", b'{"dictionaries": ["none"]}', "NOT_FOUND", "unknown_dictionary: "),
        (b"a" * 200_001, b"{}", "INVALID_ARGUMENT", "too_large: "),
    ],
    ids=["utf-8", "option", "dictionary", "size"],
)
def test_errors(infer, text, options, status, message):
    with pytest.raises(triton.InferenceServerException) as caught:
        infer(texts=[text], options=[options])
    assert caught.value.status() == f"StatusCode.{status}"
    assert caught.value.message().startswith(message)
