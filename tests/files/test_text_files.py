import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.text_files import decode, read_bytes, read_text, split_lines

TEXT = "人民检察院依法审查\r\n甲苯咪唑 100mg\n𠮷\r"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_text_comes_back_whole_with_the_codec_that_rewrites_it(encoding):
    data = TEXT.encode(encoding)
    text, found = decode(data)
    assert text == TEXT
    assert text.encode(found) == data


@given(st.text(st.characters(codec="utf-8")))
def test_utf8_is_never_taken_for_something_else(text):
    data = text.encode()
    decoded, encoding = decode(data)
    assert encoding in ("utf_8", "utf_8_sig")
    assert decoded.encode(encoding) == data


@pytest.mark.parametrize(
    "data", ["今天天氣很好，我們去公園。".encode("big5"), b"\x89PNG\xff\xfe\x80"]
)
def test_other_encodings_are_refused_rather_than_garbled(tmp_path, data):
    (tmp_path / "a.txt").write_bytes(data)
    with pytest.raises(InvalidFileError, match=r"a\.txt: .*save it as UTF-8"):
        read_text(tmp_path / "a.txt")


def test_gzip_is_unpacked_up_to_the_limit(tmp_path):
    path = tmp_path / "a.txt.gz"
    path.write_bytes(gzip.compress(TEXT.encode()))
    assert read_text(path) == TEXT
    path.write_bytes(gzip.compress(bytes(3 * 2**20)))
    with pytest.raises(InvalidFileError, match="limit of 1 MiB"):
        read_bytes(path, 2**20)


@pytest.mark.parametrize("data", [None, b"not gzip", gzip.compress(TEXT.encode())[:-12]])
def test_missing_and_damaged_files_are_named(tmp_path, data):
    if data:
        (tmp_path / "a.gz").write_bytes(data)
    with pytest.raises(InvalidFileError, match=r"a\.gz: "):
        read_text(tmp_path / "a.gz")


def test_only_line_ends_end_lines():
    assert split_lines("a\r\nb\rc\nd\x0ce\u2028f") == ["a", "b", "c", "d\x0ce\u2028f"]
