import shutil

import pytest

from zhengzi_export.checkpoint import SHIPPED
from zhengzi_loadtests import ablation_study, network_study
from zhengzi_loadtests.variants import cells

SETS = {"mine": [("会议己经结束。", "会议已经结束。"), ("今天天气很好。", "今天天气很好。")]}


def rows(table):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def test_a_gain_comes_with_its_margin_of_error():
    pairs = [("错", "对")] * 400
    half = ["对", "错"] * 200
    base, same, better = cells(pairs, {"half": half, "same": half, "all": ["对"] * 400})
    assert (base, same) == ("66.7", "+0.0 ± 0.0")
    gain, margin = better.split(" ± ")
    # Recall has a standard error of 0.025, and F1's slope there is 8/9.
    assert (gain, float(margin)) == ("+33.3", pytest.approx(196 * 0.025 * 8 / 9, abs=0.3))


def test_ablations_are_set_against_the_whole_network(tiny_checkpoint, tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "whole")
    shutil.copytree(tiny_checkpoint, tmp_path / "no_training")
    _, _, whole, one_round, untrained = rows(ablation_study.compare(tmp_path, SETS))
    assert (whole, one_round) == (["whole", "100.0"], ["no iteration", "+0.0 ± 0.0"])
    assert untrained[0] == "no training"
    assert untrained[1].startswith("-100.0")


def test_int8_is_set_against_fp32():
    header, _, row = rows(network_study.compare(SHIPPED, SETS, zeroing=True))
    found = dict(zip(header, row, strict=True))
    assert (found["fp32"], found["int8"]) == ("100.0", "+0.0 ± 0.0")
    assert "fp32, glyph encoder zeroed" in found
