import random

import pytest

from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_server.cli import main
from zhengzi_training.mining import Segmenter, mine_terms

BEFORE = ["医生建议服用", "可以选用", "患者正在使用", "我们研究了", "这个问题涉及", "药房出售"]
AFTER = ["的效果很好。", "进行治疗。", "以后需要观察。", "时应当注意。", "已经很多年。", "。"]
DRUGS = ["奥司他韦", "甲苯咪唑", "维生素B12", "荨麻疹", "沙库巴曲"]


@pytest.fixture(scope="module")
def corpus():
    chance = random.Random(0)
    lines = [before + drug + after for drug in DRUGS for before in BEFORE for after in AFTER]
    return chance.sample(lines, 120)


def test_mine_writes_whole_terms_without_fragments_or_general_words(corpus, tmp_path):
    assert len(next(Segmenter().runs("奥司他韦"))) > 1
    boilerplate = ["版权归嘟噜出版社"] * 50
    (tmp_path / "corpus.txt").write_bytes("\r\n".join(corpus + boilerplate).encode("gb18030"))
    output = tmp_path / "terms.txt"
    command = ["dictionary", "mine", str(tmp_path / "corpus.txt"), "--output", str(output)]
    assert main(command) == 0
    terms = read_dictionary(output).entries.terms.keys()
    assert terms >= set(DRUGS)
    assert not terms & {"奥司", "司他韦", "沙库巴", "我们", "问题", "治疗", "嘟噜", "的效果"}

    written = output.read_bytes()
    assert main(command) == 1
    assert output.read_bytes() == written


def test_a_general_corpus_removes_its_words_and_phrases(corpus):
    general = [line for line in corpus if "甲苯咪唑" not in line]
    terms = mine_terms(corpus, general)
    assert terms.keys() & set(DRUGS) == {"甲苯咪唑"}
    assert terms["甲苯咪唑"] == len(corpus) - len(general)


def test_too_little_text_is_an_error(tmp_path, capsys):
    (tmp_path / "corpus.txt").write_text("Hello.\n", "utf-8")
    assert main(["dictionary", "mine", str(tmp_path / "corpus.txt")]) == 1
    assert "give more text" in capsys.readouterr().err
