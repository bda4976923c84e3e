from zhengzi_server.cli import main


def check(capsys, *arguments):
    status = main(["dictionary", "check", *map(str, arguments)])
    return status, *capsys.readouterr()


def test_a_clean_file_passes_and_says_what_was_left_out(tmp_path, capsys):
    path = tmp_path / "law.csv"
    path.write_bytes("词语,权重,词频,错误\n检察院,2,900,\n应该,,5,因该\n".encode("gb18030"))
    status, out, _ = check(capsys, path, "--entries")
    assert status == 0
    for expected in ("GB18030", "terms: 2", "检察院 (weight 2)", "因该 -> 应该", "columns 词频"):
        assert expected in out


def test_unread_lines_fail_the_check_and_cannot_steer_the_terminal(tmp_path, capsys):
    path = tmp_path / "law.txt"
    path.write_text("检察院\n\n法\x1b[2J院\n诉讼\n", "utf-8")
    status, out, _ = check(capsys, path)
    assert status == 1
    assert "line 3: 法\\u001b[2J院: " in out


def test_a_folder_is_checked_as_a_server_would_read_it(tmp_path, capsys):
    for name, text in {"a.txt": "", "b.txt": "法院", "b.csv": "法院", "c.xlsx": "法院"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    status, out, err = check(capsys, tmp_path)
    assert status == 1
    assert "a.txt: empty" in err
    assert "several files are named b" in err
    assert "c.xlsx: not offered" in out
    assert out.count("terms: 1") == 2
