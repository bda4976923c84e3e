import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from zhengzi.errors import InvalidFileError, UnknownDictionaryError
from zhengzi_decoder import dictionary_store
from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.dictionary_store import POLL_SECONDS, SETTLE_SECONDS, DictionaryStore

ALPHABET = Alphabet(han="", others=[], pinyin={}, phrases={}, shapes={})


def write(path, *terms):
    path.write_text("".join(f"{term}\n" for term in terms), "utf-8")


def sizes(store):
    return {info.name: info.size for info in store.list()}


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture
def store(tmp_path):
    write(tmp_path / "law.txt", "法院")
    with closing(DictionaryStore(tmp_path, ALPHABET)) as store:
        yield store


def test_files_added_changed_and_removed_take_effect(tmp_path, store):
    [first] = store.list()
    write(tmp_path / "医学.csv", "咪唑")
    write(tmp_path / "law.txt", "法院", "检察院")
    for ignored in (".law.txt.swp", "law.txt.bak", "~$law.csv", "law~", "notes.md"):
        write(tmp_path / ignored, "草稿")
    os.mkfifo(tmp_path / "pipe.txt")
    wait_until(lambda: sizes(store) == {"law": 2, "医学": 1})
    assert len(store.get("law")) == 2
    assert store.list()[0].version != first.version

    (tmp_path / "law.txt").unlink()
    wait_until(lambda: sizes(store) == {"医学": 1})
    with pytest.raises(UnknownDictionaryError, match="offered: 医学"):
        store.get("law")


def test_a_broken_file_leaves_the_last_good_version_serving(tmp_path, store, caplog):
    good, [before] = store.get("law"), store.list()
    write(tmp_path / "law.txt", "<html>秘密</html>")
    write(tmp_path / "new.txt")
    wait_until(lambda: sum(bool(info.error) for info in store.list()) == 2)
    law, new = store.list()
    assert (store.get("law"), law.size, law.version) == (good, 1, before.version)
    assert "line 1" in law.error
    assert (new.size, store.reload_failures) == (0, 2)
    with pytest.raises(UnknownDictionaryError, match="cannot be read: empty"):
        store.get("new")
    assert "'law' was not loaded" in caplog.text
    assert not any(secret in law.error + caplog.text for secret in ("秘密", str(tmp_path)))

    write(tmp_path / "law.txt", "法院", "检察院")
    wait_until(lambda: sizes(store)["law"] == 2)
    assert store.list()[0].error is None


def test_a_file_is_read_only_once_it_has_stopped_changing(tmp_path, store):
    seen = set()
    (tmp_path / "law.txt").unlink()
    with (tmp_path / "law.txt").open("wb", buffering=0) as file:
        for number in range(40):
            file.write(f"术语{number}\n".encode())
            time.sleep(SETTLE_SECONDS / 16)
            seen.add(len(store.get("law")))
    assert seen == {1}
    wait_until(lambda: sizes(store) == {"law": 40})
    assert store.reload_failures == 0


def test_a_writer_that_returns_during_the_read_is_not_half_read(tmp_path, store, monkeypatch):
    read, seen = dictionary_store.read_dictionary, set()

    def read_and_write_on(path):
        report = read(path)
        if report.size == 2:
            write(path, "法院", "检察院", "诉讼")
        return report

    monkeypatch.setattr(dictionary_store, "read_dictionary", read_and_write_on)
    write(tmp_path / "law.txt", "法院", "检察院")
    wait_until(lambda: seen.add(len(store.get("law"))) or 3 in seen)
    assert seen == {1, 3}


def test_a_configmap_swap_takes_effect_though_size_and_time_are_the_same(tmp_path):
    def publish(revision, law):
        (tmp_path / revision).mkdir()
        for name, term in (("law.txt", law), ("med.txt", "咪唑")):
            write(tmp_path / revision / name, term)
            os.utime(tmp_path / revision / name, (0, 0))
        (tmp_path / "..data_tmp").symlink_to(revision)
        (tmp_path / "..data_tmp").replace(tmp_path / "..data")

    publish("..1", "法院")
    for name in ("law.txt", "med.txt"):
        (tmp_path / name).symlink_to(f"..data/{name}")
    with closing(DictionaryStore(tmp_path, ALPHABET)) as store:
        law, med = store.get("law"), store.get("med")
        publish("..2", "诉讼")
        shutil.rmtree(tmp_path / "..1")
        wait_until(lambda: store.get("law") is not law)
        assert [match.term for match in store.get("law").spelt("法院诉讼", {})] == ["诉讼"]
        assert store.get("med") is med


def test_a_folder_that_goes_away_keeps_serving_and_is_watched_again(tmp_path, store):
    away = tmp_path.with_name(f"{tmp_path.name}-away")
    tmp_path.rename(away)
    time.sleep(SETTLE_SECONDS + 3 * POLL_SECONDS)
    assert sizes(store) == {"law": 1}
    write(away / "law.txt", "法院", "检察院")
    away.rename(tmp_path)
    wait_until(lambda: sizes(store) == {"law": 2})


def test_two_files_of_one_name_are_reported(tmp_path, store):
    write(tmp_path / "law.csv", "法院", "检察院")
    wait_until(lambda: store.list()[0].error)
    assert "several files" in store.list()[0].error
    assert len(store.get("law")) == 1


def test_a_name_is_never_a_path(tmp_path, store):
    for name in ("law.txt", "./law", f"../{tmp_path.name}/law", str(tmp_path / "law"), "\0"):
        with pytest.raises(UnknownDictionaryError):
            store.get(name)


def test_given_files_must_all_be_readable_and_differently_named(tmp_path):
    write(tmp_path / "law.list", "法院")
    write(tmp_path / "law.txt", "法院")
    assert sizes(DictionaryStore([tmp_path / "law.list"], ALPHABET)) == {"law": 1}
    assert DictionaryStore(None, ALPHABET).list() == []
    for source, cause in (
        ([tmp_path / "law.list", tmp_path / "law.txt"], "also named 'law'"),
        ([tmp_path / "missing.txt"], "No such file"),
        (tmp_path / "missing", "No such file"),
    ):
        with pytest.raises(InvalidFileError, match=cause):
            DictionaryStore(source, ALPHABET)


def test_chinese_paths_work_where_the_file_system_encoding_is_ascii(tmp_path):
    """As it is in Triton's embedded Python."""
    folder = tmp_path / "词典"
    folder.mkdir()
    write(folder / "法律.txt", "法院")
    program = f"""
import sys
from pathlib import Path
from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.dictionary_store import DictionaryStore
assert sys.getfilesystemencoding() == "ascii"
store = DictionaryStore(Path({str(folder)!a}), {ALPHABET!r})
print(len(store.get({"法律"!a})))
"""
    environment = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", program]
    assert subprocess.check_output(command, env=os.environ | environment, text=True) == "1\n"
