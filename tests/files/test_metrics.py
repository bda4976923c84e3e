from dataclasses import astuple

import pytest

from zhengzi_training.metrics import measure, without_de_edits

# source, target, prediction
ROWS = [
    ("天汽好", "天气好", "天气好"),  # fixed
    ("天汽好", "天气好", "天器好"),  # found, fixed wrongly
    ("天汽号", "天气好", "天气号"),  # half fixed
    ("天汽好", "天气好", "天汽好"),  # missed
    ("天气好", "天气好", "田气好"),  # false alarm
    ("天气好", "天气好", "天气好"),
    ("天气好", "天气好", "天气好"),
]


@pytest.mark.parametrize(
    ("name", "accuracy", "precision", "recall"),
    [
        ("strict_detection", 4 / 7, 2 / 4, 2 / 4),
        ("strict_correction", 3 / 7, 1 / 4, 1 / 4),
        ("official_detection", 4 / 7, 2 / 3, 2 / 4),
        ("official_correction", 3 / 7, 1 / 2, 1 / 4),
        ("character_detection", 18 / 21, 3 / 4, 3 / 5),
        ("character_correction", 17 / 21, 2 / 4, 2 / 5),
    ],
)
def test_scores_match_a_worked_example(name, accuracy, precision, recall):
    metrics = measure(*zip(*ROWS, strict=True))
    f1 = 2 * precision * recall / (precision + recall)
    assert astuple(getattr(metrics, name)) == pytest.approx((accuracy, precision, recall, f1))
    assert (metrics.sentences, metrics.erroneous, metrics.false_alarms) == (7, 4, 1 / 3)


def test_doing_nothing_scores_nothing():
    metrics = measure(["天汽", "你好"], ["天气", "你好"], ["天汽", "你好"])
    assert astuple(metrics.strict_correction) == (0.5, 0, 0, 0)
    assert metrics.false_alarms == 0


@pytest.mark.parametrize("prediction", ["北京大学很好", "北大好", "北大很好啊", "在北大很好", ""])
def test_a_change_of_length_is_a_change(prediction):
    assert measure(["北大很好"], ["北大很好"], [prediction]).false_alarms == 1
    assert without_de_edits("北大很好", prediction) == prediction


def test_missing_predictions_are_an_error():
    with pytest.raises(ValueError, match="shorter"):
        measure(["甲", "乙"], ["甲", "乙"], ["甲"])


def test_sighan13_convention_undoes_only_edits_to_two_characters():
    assert without_de_edits("跑的快，慢慢的走，我得天汽", "跑得快，慢慢地走，我的天气") == (
        "跑的快，慢慢的走，我的天气"
    )
