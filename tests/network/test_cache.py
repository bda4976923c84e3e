"""The first run's export, and checkpoints that cannot be read."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from zhengzi import Client
from zhengzi.errors import InvalidFileError, SetupError
from zhengzi_export.cache import CACHE_VARIABLE, exported
from zhengzi_export.checkpoint import MANIFEST, NGRAMS, SHIPPED, WEIGHTS

EXPORT = """import sys, pathlib, zhengzi_export.cache
print(zhengzi_export.cache.exported(pathlib.Path(sys.argv[1])))"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def checkpoint(tiny_checkpoint, tmp_path):
    return shutil.copytree(tiny_checkpoint, tmp_path / "checkpoint")


def edit_manifest(checkpoint, change):
    manifest = json.loads((checkpoint / MANIFEST).read_text())
    change(manifest)
    (checkpoint / MANIFEST).write_text(json.dumps(manifest))


def test_a_killed_then_concurrent_first_run_exports_once(cache, checkpoint):
    def start():
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = [sys.executable, "-c", EXPORT, checkpoint]
        return subprocess.Popen(command, start_new_session=True, **pipes)

    with start() as victim:
        while not any(cache.glob("*.partial-*/*.onnx")):
            assert victim.poll() is None
            time.sleep(0.01)
        os.killpg(victim.pid, signal.SIGKILL)

    (first, first_log), (second, second_log) = [run.communicate() for run in (start(), start())]
    assert first == second
    assert (first_log + second_log).count("Exporting fusion") == 1
    assert [str(path) for path in cache.iterdir() if path.is_dir()] == [first.strip()]
    with Client.embedded(checkpoint=checkpoint) as client:
        assert len(client.correct("今天下雨").text) == 4


def test_a_cached_export_needs_no_torch(export_folder):
    program = (
        "import sys, zhengzi; zhengzi.Client.embedded().correct('你好');"
        "print(sorted({'torch', 'onnx', 'huggingface_hub'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_a_newer_checkpoint_asks_for_an_upgrade(cache, checkpoint):
    edit_manifest(checkpoint, lambda manifest: manifest.update(version=99))
    with pytest.raises(InvalidFileError, match=r"version 99.*upgrade"):
        exported(checkpoint)


@pytest.mark.parametrize("name", [MANIFEST, WEIGHTS, NGRAMS])
def test_a_corrupt_checkpoint_is_named(cache, checkpoint, name):
    (checkpoint / name).write_bytes((checkpoint / name).read_bytes()[:100])
    with pytest.raises(InvalidFileError, match="corrupt"):
        exported(checkpoint)
    assert not any(path.is_dir() for path in cache.glob("*"))


def test_a_folder_that_is_no_checkpoint_is_named(tmp_path):
    with pytest.raises(InvalidFileError, match="not a checkpoint"):
        exported(tmp_path)


def test_a_missing_base_model_is_named(cache, checkpoint, tmp_path):
    (tmp_path / "empty").mkdir()
    edit_manifest(checkpoint, lambda m: m["network"].update(base=str(tmp_path / "empty")))
    with pytest.raises(SetupError, match=r"config\.json of the base model"):
        exported(checkpoint)


def test_the_shipped_checkpoint_is_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 40_000_000
