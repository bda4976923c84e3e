"""A real Triton under `zhengzi serve`."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import psutil
import pytest
from tritonclient.grpc import service_pb2

from zhengzi import limits, wire
from zhengzi.options import Options
from zhengzi.remote import infer_request, output_elements
from zhengzi_loadtests import workload
from zhengzi_loadtests.faults.malformed import LEAK, send_bad_requests
from zhengzi_models.corrector.settings import CorrectorSettings
from zhengzi_server.triton.metrics_page import MetricsPage

SENTENCES = workload.sentences(16)
DOCUMENT = "".join(workload.fill(SENTENCES, 100_000))
WAIT = 60


def spans(edits):
    return [(edit.start, edit.end, edit.replacement, edit.reason) for edit in edits]


def answer(response):
    return [spans(edits) for edits in wire.decode_results(output_elements(response))]


@pytest.fixture
def idle(served, eventually):
    """Waits until the metrics page has caught up with a server that has nothing to do."""

    def wait():
        for _ in range(2):
            beat = served.server.metric("zhengzi_heartbeat")
            eventually(lambda beat=beat: served.server.metric("zhengzi_heartbeat") != beat)
        eventually(lambda: not served.server.metric("zhengzi_requests_in_progress"))

    return wait


@pytest.mark.parametrize("keywords", [{}, {"terms": ["保修期限", "人民检察院"]}])
def test_triton_and_embedded_give_the_same_edits(served, embedded, keywords):
    texts = [*SENTENCES, "", "a\0 😀\r\n", "人民监查院依法审查案件", "".join(SENTENCES[:9])]
    ours, theirs = served.client.correct(texts, **keywords), embedded.correct(texts, **keywords)
    assert any(result.edits for result in ours)
    for remote, local in zip(ours, theirs, strict=True):
        assert spans(remote.edits) == spans(local.edits)
        confidences = [edit.confidence for edit in local.edits]
        assert [edit.confidence for edit in remote.edits] == pytest.approx(confidences, abs=0.05)


def test_concurrent_requests_share_calls_and_keep_their_own_answers(served, idle):
    alone = [spans(served.client.correct(text).edits) for text in SENTENCES]
    idle()
    calls = served.server.metric("zhengzi_encoder_calls_total")
    with ThreadPoolExecutor(16) as pool:
        together = [spans(result.edits) for result in pool.map(served.client.correct, SENTENCES)]
    idle()
    assert together == alone
    assert served.server.metric("zhengzi_encoder_calls_total") - calls < len(SENTENCES)


def invalid_utf8():
    request = infer_request(["好"], Options())
    request.inputs[0].contents.bytes_contents[0] = b"\xe5\xa5"
    return request


def options_only():
    request = infer_request(["好"], Options())
    del request.inputs[0]
    return request


def truncated():
    request = service_pb2.ModelInferRequest(model_name=wire.MODEL)
    request.inputs.add(name=wire.TEXTS, datatype="BYTES", shape=(1, 1))
    request.raw_input_contents.append(b"\x09\0\0\0short")
    return request


def test_a_bad_request_fails_alone(served):
    causes = {
        "not valid UTF-8": invalid_utf8(),
        "texts is missing": options_only(),
        "incomplete string": truncated(),
        "unknown dictionary": infer_request(["好"], Options(dictionaries=("none",))),
        "over the limit": infer_request(["好" * (limits.MAX_CHARACTERS + 1)], Options()),
        "not_set_up": infer_request(["好"], Options(latin=True)),
    }
    good = infer_request(["他己经完成了培训。"], Options())
    expected = answer(served.stub.ModelInfer(good, WAIT))
    sent = [
        (cause, served.stub.ModelInfer.future(bad, WAIT), served.stub.ModelInfer.future(good, WAIT))
        for cause, bad in [*causes.items()] * 3
    ]
    for cause, refused, answered in sent:
        assert cause in refused.details()
        assert answer(answered.result()) == expected


def test_sentences_overtake_a_document_and_its_work_ends_when_its_caller_leaves(served, idle):
    idle()
    dropped = served.server.metric("zhengzi_requests_total", outcome="deadline_exceeded")
    calls = served.server.metric("zhengzi_encoder_calls_total")
    document = served.stub.ModelInfer.future(infer_request([DOCUMENT], Options()), WAIT)
    for text in SENTENCES[:4]:
        served.client.correct(text)
    assert document.cancel()
    idle()
    now_dropped = served.server.metric("zhengzi_requests_total", outcome="deadline_exceeded")
    assert now_dropped == dropped + 1
    whole_document = len(DOCUMENT) / CorrectorSettings().call_tokens
    assert served.server.metric("zhengzi_encoder_calls_total") - calls < whole_document / 2


def test_long_requests_past_the_bound_are_refused_while_sentences_are_served(served, idle):
    request = infer_request([DOCUMENT[:20_000]], Options())
    lanes = sum("bert_encoder" in " ".join(stub.cmdline()) for stub in stubs(served))
    room = CorrectorSettings().long_requests * lanes
    sent = [served.stub.ModelInfer.future(request, WAIT) for _ in range(room + 3)]
    try:
        assert sent[-1].code() == grpc.StatusCode.UNAVAILABLE
        assert sent[-1].details().startswith("overloaded")
        assert served.client.correct("你好").text == "你好"
    finally:
        for call in sent:
            call.cancel()
    idle()
    assert served.server.metric("zhengzi_requests_total", outcome="overloaded") == 3


def stubs(served):
    return served.server.children()["tritonserver"].children()


def encoder_request(characters):
    request = service_pb2.ModelInferRequest(model_name="encoder")
    tensors = {
        "characters": characters,
        "syllables": np.zeros_like(characters),
        "asked_positions": [[0]],
        "asked_characters": [[[0]]],
    }
    for name, values in tensors.items():
        array = np.array(values, np.int32)
        request.inputs.add(name=name, datatype="INT32", shape=array.shape)
        request.raw_input_contents.append(array.tobytes())
    return request


def test_an_inner_model_fails_only_the_request_with_bad_tensors(served):
    good = encoder_request([[1, 2000, 2001, 2]])
    causes = {"cannot run": [[1, 10**6]], "is empty": [[]], "over the limit": [[1] * 5000]}
    sent = [
        (
            cause,
            served.stub.ModelInfer.future(encoder_request(characters), WAIT),
            served.stub.ModelInfer.future(good, WAIT),
        )
        for cause, characters in [*causes.items()] * 4
    ]
    for cause, refused, answered in sent:
        assert refused.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert cause in refused.details()
        assert answered.code() == grpc.StatusCode.OK


def test_malformed_requests_neither_crash_nor_leak(served):
    triton = served.server.children()["tritonserver"]
    replies = asyncio.run(send_bad_requests(served.server.url, 400))
    assert {status for status, _ in replies} <= {
        "OK",
        "INVALID_ARGUMENT",
        "NOT_FOUND",
    }
    assert not [message for _, message in replies if LEAK.search(message)]
    assert not LEAK.search(served.log.read_text(encoding="utf-8"))
    assert served.server.children()["tritonserver"] == triton


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("SystemSharedMemoryStatus", service_pb2.SystemSharedMemoryStatusRequest()),
        ("RepositoryIndex", service_pb2.RepositoryIndexRequest()),
        ("RepositoryModelUnload", service_pb2.RepositoryModelUnloadRequest(model_name="fusion")),
        ("ModelConfig", service_pb2.ModelConfigRequest(name="corrector")),
        ("ModelStatistics", service_pb2.ModelStatisticsRequest()),
        ("TraceSetting", service_pb2.TraceSettingRequest()),
        ("LogSettings", service_pb2.LogSettingsRequest()),
    ],
)
def test_unused_endpoints_are_closed(served, method, message):
    assert "restricted" in getattr(served.stub, method).future(message, WAIT).details()


def test_only_grpc_and_metrics_listen_and_only_on_loopback(served):
    listening = {
        f"{connection.laddr.ip.removeprefix('::ffff:')}:{connection.laddr.port}"
        for process in served.server.children().values()
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert listening == {served.server.url, served.server.metrics_url.split("/")[2]}
    assert all(address.startswith("127.0.0.1:") for address in listening)


def test_serving_loads_no_torch(served):
    for process in (psutil.Process(served.server.pid), *stubs(served)):
        assert not any("libtorch" in mapping.path for mapping in process.memory_maps())


def test_metrics_count_characters_edits_and_time(served, idle):
    names = ("zhengzi_characters_total", "zhengzi_edits_total")
    idle()
    before = [served.server.metric(name) for name in names]
    edits = sum(len(result.edits) for result in served.client.correct(SENTENCES))
    idle()
    added = [served.server.metric(name) - was for name, was in zip(names, before, strict=True)]
    assert added == [sum(map(len, SENTENCES)), edits]
    for stage in ("admission", "queue", "decoder", "encoder", "reply"):
        assert served.server.metric("zhengzi_stage_seconds_total", stage=stage) > 0


def test_alerts_autoscaling_and_docs_name_only_real_metrics(served, idle):
    served.client.correct(SENTENCES)
    idle()
    root = Path(__file__).parents[2]
    files = [*root.glob("deploy/prometheus/*.yaml"), root / "docs/operations.md"]
    named = {
        name for f in files for name in re.findall(r"zhengzi_\w+\b(?!\.)", f.read_text("utf-8"))
    }
    page = MetricsPage(served.server.metrics_url)
    missing = {name for name in named if not page.values(name) + page.values(f"{name}_count")}
    assert missing == {"zhengzi_queue_seconds"}  # The adapter makes this one.


def test_a_dictionary_with_a_chinese_name_is_served_reloaded_and_reported(served, eventually):
    def entries():
        return served.server.metric("zhengzi_dictionary_entries", name="法律")

    assert served.client.correct("人民监察院", dictionary="法律").text == "人民检察院"
    file = served.dictionaries / "法律.txt"
    file.write_text("甲方代表\n乙方代表\n", encoding="utf-8")
    eventually(lambda: entries() == 2)
    file.write_bytes(b"PK\x03\x04")
    eventually(lambda: served.server.metric("zhengzi_dictionary_stale", name="法律"))
    assert served.server.metric("zhengzi_dictionary_reload_failures") == 1
    assert entries() == 2
    assert "法律" in served.log.read_text(encoding="utf-8")
