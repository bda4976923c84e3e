import codecs
import gzip
import io
import json
import os
import pty
import subprocess
import sys

import pytest

from zhengzi_server.cli import main

WRONG, RIGHT = "请大家尊守交通规则。", "请大家遵守交通规则。"
BRAND = "请登录星澜云书查看账单。"
COMMAND = [sys.executable, "-m", "zhengzi_server"]


@pytest.fixture
def correct(server_url, capsysbinary, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def correct(*arguments, stdin=b"", status=0, url=server_url):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = main(["correct", *arguments, *(["--url", url] if url else [])])
        out, err = capsysbinary.readouterr()
        assert code == status, err
        return (err if status else out).decode()

    return correct


@pytest.fixture
def write(tmp_path):
    def write(name, content=WRONG):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_piped_output_is_the_corrected_text_alone(correct, write):
    assert correct(WRONG) == f"{RIGHT}\n"
    text = f"\ufeff{WRONG}\r\n\r\n\x1b[0m {WRONG}"
    assert correct(stdin=text.encode()) == text.replace(WRONG, RIGHT)
    assert correct("--file", str(write("a.txt", WRONG.encode("gb18030")))) == RIGHT
    assert correct(stdin=b"") == ""


def test_diff_and_json_lines_place_each_edit(correct, write):
    write("a.txt", f"好\r\n\r好\n 🎉{WRONG}\n")
    header, before, after = correct("--file", "a.txt", "--format=diff").splitlines()
    assert header.startswith("a.txt:4:6: 尊 → 遵 (")
    assert (before, after) == (f"-  🎉{WRONG}", f"+  🎉{RIGHT}")
    records = list(map(json.loads, correct("--file", "a.txt", "--format=jsonl").splitlines()))
    assert [record["text"] for record in records] == ["好", "", "好", f" 🎉{RIGHT}"]
    assert (records[3]["file"], records[3]["line"], records[3]["edits"][0]["start"]) == (
        "a.txt",
        4,
        5,
    )


@pytest.mark.parametrize("form", [None, "text", "jsonl"])
def test_text_and_names_cannot_steer_a_terminal(server_url, write, form):
    path = write("\x1b]0;name\x07.txt", f"\x1b[2J\x9b\u202e\x08\t{WRONG}")
    screen, terminal = pty.openpty()
    arguments = ["--url", server_url, "--file", str(path), *(["--format", form] if form else [])]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    subprocess.run([*COMMAND, "correct", *arguments], stdout=terminal, env=environment, check=True)
    os.close(terminal)
    shown = os.read(screen, 10_000).decode()
    os.close(screen)
    assert r"\u001b[2J\u009b\u202e" in shown
    assert not any(control in shown for control in ("\x1b[2J", "\x1b]", *"\x07\x08\x9b\u202e"))
    assert ("\x1b[1;32m遵" in shown) == (form is None)


@pytest.mark.parametrize(
    "stored",
    [
        str.encode,
        lambda text: text.encode("utf_8_sig"),
        lambda text: text.encode("gb18030"),
        lambda text: codecs.BOM_UTF16_LE + text.encode("utf_16_le"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf_16_be"),
    ],
)
def test_a_copy_keeps_encoding_line_ends_and_permissions(correct, write, tmp_path, stored):
    text = f"{WRONG}\r\n第二行\n第三行\r"
    original = write("a.txt", stored(text))
    original.chmod(0o600)
    assert correct("--file", "a.txt", "--output", "b.txt") == ""
    assert (tmp_path / "b.txt").read_bytes() == stored(text.replace(WRONG, RIGHT))
    assert (tmp_path / "b.txt").stat().st_mode & 0o777 == 0o600
    assert original.read_bytes() == stored(text)


def test_a_compressed_file_gets_a_compressed_copy(correct, write, tmp_path):
    write("a.txt.gz", gzip.compress(WRONG.encode()))
    correct("--file", "a.txt.gz", "--output", "b.txt.gz")
    assert gzip.decompress((tmp_path / "b.txt.gz").read_bytes()).decode() == RIGHT


def test_a_folder_is_mirrored_past_an_unreadable_file(correct, write, tmp_path):
    for name in ("in/a.txt", "in/章/b.MD", "in/.git/c.txt", "in/d.py"):
        write(name)
    assert correct("--file", "in").count(f"+ {RIGHT}") == 2
    write("in/0.txt", b"\x81\xff\xff")
    assert "0.txt: not UTF-8" in correct("--file", "in", "--output", "out", status=1)
    copies = {path: path.read_text("utf-8") for path in tmp_path.glob("out/**/*.*")}
    assert copies == {tmp_path / "out/a.txt": RIGHT, tmp_path / "out/章/b.MD": RIGHT}


@pytest.mark.parametrize(
    ("files", "output", "cause"),
    [
        (["in/a.txt"], "in/a.txt", "is an original"),
        (["in/a.txt"], "in", "is an original"),
        (["in/a.txt"], "soft.txt", "is an original"),
        (["in/a.txt"], "hard.txt", "is an original"),
        (["in"], "in", "outside"),
        (["in"], "in/fixed", "outside"),
        (["in/a.txt", "other/a.txt"], "out", "two files"),
        (["missing.txt"], "out", "no such file"),
    ],
)
def test_originals_are_never_written(correct, write, tmp_path, files, output, cause):
    original = write("in/a.txt")
    write("other/a.txt")
    (tmp_path / "soft.txt").symlink_to(original)
    (tmp_path / "hard.txt").hardlink_to(original)
    before = sorted(tmp_path.rglob("*"))
    assert cause in correct("--file", *files, "--output", output, "--overwrite", status=1)
    assert original.read_text("utf-8") == WRONG
    assert sorted(tmp_path.rglob("*")) == before


def test_a_file_on_standard_input_is_an_original_too(write):
    original = write("a.txt")
    with original.open("rb") as stdin:
        command = [*COMMAND, "correct", "--output", str(original), "--overwrite"]
        result = subprocess.run(command, stdin=stdin, capture_output=True)
    assert result.returncode == 1 and b"is an original" in result.stderr


def test_other_files_are_replaced_only_on_request(correct, write):
    earlier = write("b.txt", "手改的")
    assert "--overwrite" in correct(WRONG, "--output", "b.txt", status=1)
    assert earlier.read_text("utf-8") == "手改的"
    correct(WRONG, "--output", "b.txt", "--overwrite")
    assert earlier.read_text("utf-8") == RIGHT


def test_a_word_list_works_embedded_and_remotely(correct, write):
    write("lists/品牌.txt", "星澜云枢\n")
    fixed = BRAND.replace("书", "枢") + "\n"
    assert correct(BRAND, "--dictionary", "lists/品牌.txt") == fixed
    assert correct(BRAND, "--dictionary", "lists/品牌.txt", url=None) == fixed
    assert correct(BRAND, "--dictionaries", "lists", "--dictionary", "品牌", url=None) == fixed


def test_pairs_are_not_silently_dropped_on_the_way_to_a_server(correct, write):
    write("pairs.csv", "wrong,right\n云书,云枢\n")
    assert "--dictionaries" in correct(BRAND, "--dictionary", "pairs.csv", status=1)


def test_errors_are_one_line(correct):
    error = correct(WRONG, "--dictionary", "lwa", status=1)
    assert error.startswith("zhengzi: unknown dictionary 'lwa'") and error.count("\n") == 1
    assert "no such file" in correct(WRONG, "--dictionary", "law", status=1, url=None)
    assert "standard input: not UTF-8" in correct(stdin=b"\x81\xff\xff", status=1)


def test_a_closed_pipe_ends_the_command_quietly(server_url):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "correct", WRONG, "--url", server_url]
    result = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
