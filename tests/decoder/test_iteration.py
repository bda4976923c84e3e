import math

import pytest

from zhengzi_decoder.settings import DecoderSettings

MUDDLED = {"户[秃]": {"涂": 0.95}, "[户]秃": {"糊": 0.2}, "[户]涂": {"糊": 0.99}}


def test_a_second_round_finishes_a_word(decode):
    assert decode("我真户秃", MUDDLED, settings=DecoderSettings(rounds=1)).text == "我真户涂"
    (edit,) = decode("我真户秃", MUDDLED).edits
    assert (edit.start, edit.end, edit.replacement) == (2, 4, "糊涂")
    assert edit.confidence == pytest.approx((0.95 + 0.99) / 2)


def test_a_second_round_changes_only_neighbours(decode):
    beliefs = {"户[秃]": {"涂": 0.8}, "[户]秃": {"糊": 0.2}, "[真]户涂": {"针": 0.99}}
    assert decode("我真户秃", beliefs).text == "我真户涂"


def test_a_second_round_may_undo(decode):
    beliefs = {"[隔]": {"葛": 0.8}, "[壁]": {"碧": 0.2}, "[葛]": {"隔": 0.9}}
    assert not decode("住在隔壁", beliefs).edits


def test_a_change_among_undoubted_neighbours_takes_one_round(decode):
    asked = []

    def opinion(question):
        asked.append(question.text)
        return {3: {"抱": math.log(0.2), "报": math.log(0.8)}}

    assert decode("天气预抱", opinion).text == "天气预报"
    assert asked == ["天气预抱"]


def test_a_change_that_leaves_stray_characters_gets_a_second_round(decode):
    beliefs = {"尊[首]": {"守": 0.9}, "[尊]守": {"遵": 0.99}}
    assert decode("请尊首规则", beliefs).text == "请遵守规则"


def test_a_second_round_does_not_undo_a_term(decode):
    beliefs = {"云[枢]": {"书": 0.999}, "[云]书": {"运": 0.1}}
    assert decode("登录星澜云书", beliefs, terms=("星澜云枢",), asked=0.01).text == "登录星澜云枢"


@pytest.mark.parametrize(("least", "expected"), [(0.7, "遵守"), (0.95, "尊首")])
def test_a_threshold_never_leaves_half_a_word(decode, least, expected):
    beliefs = {"[尊]首": {"遵": 0.8}, "尊[首]": {"守": 0.55}, "遵[首]": {"守": 0.99}}
    assert decode("尊首规则", beliefs, min_confidence=least).text == f"{expected}规则"


def test_a_weak_neighbour_does_not_sink_a_sure_edit(decode):
    beliefs = {"凉[解]": {"姐": 0.55}, "谅[解]": {"姐": 0.55}, "[凉]": {"谅": 0.99}}
    assert decode("敬请凉解", beliefs).text == "敬请谅解"


def test_an_edit_carries_its_alternatives(decode):
    (edit,) = decode("天气预抱", {"[抱]": {"报": 0.8, "告": 0.05, "暴": 0.1, "包": 0.001}}).edits
    assert (edit.replacement, edit.reason) == ("报", "model")
    assert edit.confidence == pytest.approx(0.8)
    assert dict(edit.alternatives) == pytest.approx({"暴": 0.1, "告": 0.05})
    assert edit.alternatives[0].replacement == "暴"
