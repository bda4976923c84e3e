import pytest

from zhengzi.errors import InvalidFileError
from zhengzi_training.look_alikes import read_look_alikes


@pytest.mark.parametrize(
    "content",
    [
        "己\t已巳\n末\t未\n".encode(),
        '字符,形近字\r\n\r\n"己","已,巳"\r\n末,未\r\n'.encode("gb18030"),
        "1. 己：已\n2. 末 未\n3. 己;巳".encode("utf-8-sig"),
    ],
)
def test_lists_as_people_save_them(tmp_path, content):
    (tmp_path / "shapes.txt").write_bytes(content)
    assert read_look_alikes(tmp_path / "shapes.txt") == {"己": "已巳", "末": "未"}


def test_a_file_of_another_kind_is_refused(tmp_path):
    (tmp_path / "shapes.txt").write_text("今天天气很好。\n", "utf-8")
    with pytest.raises(InvalidFileError, match="a separator and its look-alikes"):
        read_look_alikes(tmp_path / "shapes.txt")
