import shutil
import time
from pathlib import Path
from types import SimpleNamespace

import grpc
import pytest
from tritonclient.grpc import service_pb2_grpc

from zhengzi import Client
from zhengzi_server.local import local_server

DICTIONARIES = Path(__file__).parents[1] / "data/dictionaries"


@pytest.fixture(scope="package")
def served(tmp_path_factory, export_folder):
    """One server that no test breaks. Every path that it is given has Chinese in it."""
    home = tmp_path_factory.mktemp("server") / "张三 的文件"
    dictionaries = shutil.copytree(DICTIONARIES, home / "词典")
    shutil.copy(dictionaries / "law.txt", dictionaries / "法律.txt")
    (home / "临时").mkdir()
    (home / "代码").symlink_to(Path(__file__).parents[2] / "model_repository")
    (home / "缓存").symlink_to(export_folder.parent)
    log = home / "日志.txt"
    with log.open("w") as stream, pytest.MonkeyPatch.context() as patch:
        for name, folder in (("TMPDIR", "临时"), ("PYTHONPATH", "代码"), ("ZHENGZI_CACHE", "缓存")):
            patch.setenv(name, str(home / folder))
        with (
            local_server(f"--dictionaries={dictionaries}", log=stream) as server,
            Client(server.url, retries=0) as client,
            grpc.insecure_channel(server.url, [("grpc.enable_http_proxy", 0)]) as channel,
        ):
            patch.undo()
            yield SimpleNamespace(
                server=server,
                client=client,
                stub=service_pb2_grpc.GRPCInferenceServiceStub(channel),
                dictionaries=dictionaries,
                log=log,
            )


@pytest.fixture(scope="session")
def eventually():
    def wait(condition, seconds=30):
        end = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < end, "the condition never held"
            time.sleep(0.1)

    return wait
