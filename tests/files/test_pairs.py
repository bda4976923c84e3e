import pytest

from zhengzi.errors import InvalidFileError
from zhengzi_training.pairs import read_pairs

PAIRS = [("天汽好", "天气好"), ('他说,"你号"', '他说,"你好"')]
RAW = '他说,"你号"\t他说,"你好"'
QUOTED = '"他说,""你号"""{0}"他说,""你好"""'


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "pairs.tsv"
    path.write_bytes(text.encode(encoding))
    return read_pairs(path)


@pytest.mark.parametrize(
    "text",
    [
        f"天汽好\t天气好\n{RAW}",
        f"\n天汽好 \t 天气好\t\r\n\t\r\n{RAW}\r\n",
        f"source\ttarget\n天汽好\t天气好\nsource\ttarget\n{RAW}\n",
        f"1\t天汽好\t天气好\n1\t{RAW}\n",
        '测试集\n\n序号\t正确句子\t原句\n1\t天气好\t天汽好\n2\t他说,"你好"\t他说,"你号"\n',
        "天汽好\t天气好\n" + QUOTED.format("\t"),
        "天汽好,天气好\n" + QUOTED.format(","),
        "sep=;\nsource;target\n天汽好;天气好\n" + QUOTED.format(";"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030"])
def test_files_as_people_save_them_give_the_same_pairs(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == PAIRS


def test_quotes_in_plain_tsv_are_text(tmp_path):
    pairs = [('"好"', '"好"'), ('"没有说完', '"没有说完'), ('说完了"', '说完了"')]
    assert read(tmp_path, "\n".join(map("\t".join, pairs))) == pairs


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("只有一列", "found 1 field"),
        ("甲\t乙\t丙", "found 3 field"),
        ("\t天气好", "found 1 field"),
        ("天气\t天气好", "2 characters and the target 3"),
    ],
)
def test_a_malformed_row_is_refused_with_its_line(tmp_path, row, cause):
    with pytest.raises(InvalidFileError, match=rf"pairs\.tsv, line 3: .*{cause}"):
        read(tmp_path, f"天汽好\t天气好\n\n{row}\n")


@pytest.mark.parametrize("text", ["", "source\ttarget\n"])
def test_a_file_without_pairs_is_refused(tmp_path, text):
    with pytest.raises(InvalidFileError, match="no sentence pairs"):
        read(tmp_path, text)


def test_public_pairs_are_read_unchanged(shared):
    path = shared / "data/train/cscd_ns_dev.tsv"
    rows = path.read_text("utf-8").rstrip("\n").split("\n")
    assert list(map("\t".join, read_pairs(path))) == rows
