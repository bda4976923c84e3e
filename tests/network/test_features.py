import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhengzi_decoder.alphabet import END, START, UNKNOWN, fuzzy, split_syllable
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.encoding import Question
from zhengzi_decoder.features import Featurizer
from zhengzi_decoder.scoring import TOKEN_BUDGET
from zhengzi_runtime.cores import available_cores


@pytest.fixture(scope="module")
def featurize(scorer):
    return Featurizer(scorer.alphabet)


@pytest.mark.parametrize(
    ("text", "offset", "reading"),
    [("他在银行上班", 3, "hang2"), ("步行十分钟", 1, "xing2"), ("OK 重新开始", 3, "chong2")],
)
def test_context_picks_the_reading(scorer, featurize, text, offset, reading):
    features = featurize(text)
    syllable = features.syllables[features.offsets.index(offset)]
    assert syllable == scorer.alphabet.syllable_ids[reading]


def test_words_are_one_token_and_spaces_none(scorer, featurize):
    features = featurize("用 ＧＯＯＧＬＥ\u200b搜“[MASK]”𠮷\uf900")
    tokens = [scorer.alphabet.tokens[token] for token in features.characters]
    assert tokens[1:6] == ["用", "google", "搜", "「", "["]
    assert "[MASK]" not in tokens
    assert features.characters[-3:] == [UNKNOWN, UNKNOWN, END]


@given(st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from("银行重新长大 a1⼀㊀"))))
def test_a_token_is_editable_only_where_the_text_has_that_character(scorer, featurize, text):
    characters, syllables, offsets = featurize(text)
    assert (characters[0], characters[-1]) == (START, END)
    assert len(characters) == len(syllables) == len(offsets)
    for token, offset in zip(characters[1:-1], offsets[1:-1], strict=True):
        if token != UNKNOWN and token < scorer.alphabet.classes:
            assert scorer.alphabet.tokens[token] == text[offset]


@given(st.lists(st.integers(0, 128), max_size=30))
def test_batches_hold_every_question_once_within_the_budget(scorer, lengths):
    batches = scorer.batches([Question("字" * length, {}) for length in lengths])
    assert sorted(index for batch in batches for index in batch.indices) == [*range(len(lengths))]
    assert all(batch.tensors["characters"].size <= TOKEN_BUDGET for batch in batches)


def test_sounds_and_shapes(scorer):
    alphabet = scorer.alphabet
    assert split_syllable("zhuang4") == ("zh", "uang", "4")
    assert split_syllable("er2") == ("", "er", "2")
    assert fuzzy("zheng") == fuzzy("zen") != fuzzy("zong")
    assert alphabet.sound_alike("知", "资")
    assert alphabet.look_alike("己", "已")
    assert not alphabet.sound_alike("己", "已")
    assert not alphabet.look_alike("知", "资")


def test_calibration_normalises_and_favours_known_words(scorer):
    lattice = {3: {"被": -1.0, "备": -1.0, "贝": -1.0}}
    calibration = Calibration(weights={"margin": 1, "word_gain": 0.5, "word_loss": -0.5})
    scores = calibration.apply("做好准被", lattice, scorer.references)[3]
    assert sum(map(math.exp, scores.values())) == pytest.approx(1)
    assert scores["备"] > scores["被"] > scores["贝"]
    assert scorer.lexicon.segment("我们明天去图书馆") == ["我们", "明天", "去", "图书馆"]


@pytest.mark.parametrize(
    ("files", "limited"),
    [
        ({"cpu.max": "50000 100000\n"}, True),
        ({"cpu.max": "max 100000\n"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000\n", "cpu/cpu.cfs_period_us": "100000\n"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, False),
    ],
)
def test_a_cpu_limit_caps_the_cores(tmp_path, files, limited):
    unlimited = available_cores(tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    assert available_cores(tmp_path) == (1 if limited else unlimited)
