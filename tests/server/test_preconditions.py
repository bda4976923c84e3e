"""`serve` and `export` refuse a bad set-up in one line, before anything starts."""

import ctypes.util
import socket
import sys
import sysconfig

import pytest

from zhengzi_server.cli import main
from zhengzi_server.triton import preconditions
from zhengzi_server.triton.installation import find_installation
from zhengzi_server.triton.settings import ServerSettings


@pytest.fixture
def refusal(capsys, monkeypatch):
    # Should a check let something through, the test fails instead of serving.
    monkeypatch.setattr("zhengzi_server.commands.serve.Supervisor", None)

    def serve(*arguments):
        assert main(["serve", "--grpc-port=0", "--metrics-port=0", *arguments]) == 1
        return capsys.readouterr().err

    return serve


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--host=0.0.0.0"], "loopback only"),
        (["--host=::"], "loopback only"),
        (["--dictionaries=/no/such"], "not a folder"),
        ([f"--latin={__file__}"], "not a folder"),
        (["--tritonserver=/no/such"], "not an executable"),
        ([f"--tritonserver={sys.executable}"], "no Python backend"),
        (["--grpc-port=70000"], "cannot listen on port 70000"),
        (["--tensorrt"], "needs --target gpu"),
        ([f"--tls-client-ca={__file__}"], "both --tls-cert and --tls-key"),
        ([f"--tls-cert={__file__}", f"--tls-key={__file__}"], "readable PEM"),
        (["--api-key-file=/dev/null"], "not empty"),
    ],
)
def test_a_bad_argument_is_named(refusal, arguments, cause):
    assert cause in refusal(*arguments)


def test_the_wheel_stays_on_loopback_when_named_by_a_link(refusal, tmp_path):
    (tmp_path / "triton").symlink_to(find_installation(None).executable)
    assert "loopback only" in refusal("--host=0.0.0.0", f"--tritonserver={tmp_path}/triton")


def test_an_empty_key_in_the_environment_does_not_open_the_server(refusal, monkeypatch):
    monkeypatch.setenv("ZHENGZI_API_KEY", "")
    assert "not empty" in refusal()


def test_a_port_in_use_is_named(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in refusal(f"--metrics-port={port}")


def test_a_missing_gpu_is_an_error(refusal):
    # With a driver, the wheel still lacks the backend.
    cause = "--target gpu" if ctypes.util.find_library("cuda") else "no NVIDIA driver"
    assert cause in refusal("--target=gpu")


def test_numpy_2_is_refused(refusal, monkeypatch):
    monkeypatch.setattr(preconditions, "version", lambda _: "2.1.0")
    assert "numpy<2" in refusal()


def test_a_python_without_its_shared_library_is_refused(refusal, monkeypatch, tmp_path):
    monkeypatch.setitem(sysconfig.get_config_vars(), "LIBDIR", str(tmp_path))
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    assert "libpython" in refusal()


def test_localhost_and_port_0_are_resolved():
    asked = ServerSettings(host="localhost", grpc_port=0, metrics_port=0)
    settings = preconditions.checked(asked, find_installation(None))
    assert settings.host == "127.0.0.1"
    assert 0 != settings.grpc_port != settings.metrics_port != 0


def test_export_leaves_an_occupied_folder_alone(tmp_path, capsys):
    (tmp_path / "notes.txt").write_text("mine")
    assert main(["export", f"--output={tmp_path}"]) == 1
    assert "not an empty folder" in capsys.readouterr().err
    assert [file.name for file in tmp_path.iterdir()] == ["notes.txt"]
