"""Servers that are killed, frozen and stopped."""

import signal
import tempfile
from pathlib import Path

import grpc
import psutil
import pytest
from tritonclient.grpc import service_pb2_grpc

from zhengzi import Client, SetupError, UnavailableError, wire
from zhengzi.options import Options
from zhengzi.remote import infer_request, output_elements
from zhengzi_loadtests import workload
from zhengzi_server.local import local_server

pytestmark = pytest.mark.usefixtures("export_folder")

SENTENCES = workload.sentences(8)


@pytest.fixture
def temporary(monkeypatch):
    """The TMPDIR of the servers that a test starts."""
    with tempfile.TemporaryDirectory() as name:
        monkeypatch.setenv("TMPDIR", name)
        yield Path(name)


def shared_memory(workspace):
    return list(Path("/dev/shm").glob(f"{workspace.name}*"))


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_recovery_from_dead_and_frozen_processes_leaves_nothing_behind(temporary, eventually):
    faults = [("bert_encoder", "kill"), ("tritonserver", "kill"), ("corrector", "suspend")]
    processes = []
    with local_server("--stall-timeout=4") as server, Client(server.url) as client:
        (workspace,) = temporary.glob("zhengzi-*")
        expected = [result.text for result in client.correct(SENTENCES)]
        regions = len(shared_memory(workspace))
        for name, fault in faults:
            children = server.children()
            processes += children.values()
            getattr(children[name], fault)()
            eventually(lambda old=children: not any(map(is_running, old.values())))
            client.wait_until_ready()
            assert [result.text for result in client.correct(SENTENCES)] == expected
        assert len(shared_memory(workspace)) == regions > 0
        eventually(lambda: server.metric("zhengzi_restarts") == len(faults))
        processes += server.children().values()
    assert server.process.returncode == 0
    assert not any(process.is_running() for process in processes)
    assert not shared_memory(workspace)
    assert not workspace.exists()


def test_a_killed_supervisor_takes_triton_along_and_the_next_one_tidies_up_and_drains(
    temporary, eventually
):
    with local_server() as killed:
        (abandoned,) = temporary.glob("zhengzi-*")
        processes = killed.children().values()
        killed.process.kill()
        eventually(lambda: not any(map(is_running, processes)))

    with (
        local_server() as server,
        Client(server.url, retries=0) as client,
        grpc.insecure_channel(server.url, [("grpc.enable_http_proxy", 0)]) as channel,
    ):
        assert not abandoned.exists()
        assert not shared_memory(abandoned)

        # With the encoder frozen, the request is certain to be between batches at the signal.
        encoder = server.children()["bert_encoder"]
        texts = workload.sentences(60)
        encoder.suspend()
        stub = service_pb2_grpc.GRPCInferenceServiceStub(channel)
        accepted = stub.ModelInfer.future(infer_request(texts, Options()), 60)
        eventually(lambda: server.metric("zhengzi_requests_in_progress"))
        server.process.send_signal(signal.SIGTERM)
        encoder.resume()
        assert len(wire.decode_results(output_elements(accepted.result()))) == len(texts)
        with pytest.raises(UnavailableError):
            client.correct("你好")
        assert server.process.wait(30) == 0


def test_a_model_that_cannot_load_ends_the_server_with_its_reason(temporary, tmp_path):
    log = tmp_path / "log"
    with (
        log.open("w") as stream,
        pytest.raises(SetupError, match="status 1"),
        local_server(f"--latin={tmp_path}", log=stream),
    ):
        pass
    assert "InvalidFileError" in log.read_text()
    assert ".py" not in log.read_text()
    assert not list(temporary.glob("zhengzi-*"))
