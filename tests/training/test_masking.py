import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zhengzi_training.alphabet_builder import with_slips
from zhengzi_training.confusion import ConfusionSets
from zhengzi_training.masking import PAPER_MIX, ErrorMaker, MaskingSettings

RIGHT_WORDS = "我们 一年 以来 在 室内 研究 了 他 提出 的 AI 方案 ， 并且 已经 公示 了 全部 结果"
WORDS = RIGHT_WORDS.split()
RIGHT = "".join(WORDS)
COUNTS = dict.fromkeys([*WORDS, "意念", "公式", "烟酒", "方按", "四", "类"], 100)
ONLY = MaskingSettings(sound=0, shape=0, random=0, unchanged=0)


@pytest.fixture(scope="module")
def confusion(alphabet):
    return ConfusionSets(alphabet, COUNTS, [["四", "类"]] * 3)


def corruptions(alphabet, confusion, settings, observed=()):
    maker = ErrorMaker(alphabet, confusion, settings, observed)
    return [maker.corrupt(WORDS, random.Random(seed)) for seed in range(300)]


def changes(text):
    return [(wrong, right) for wrong, right in zip(text, RIGHT, strict=True) if wrong != right]


def test_span_confusions_hold_words_and_frequent_segments(confusion):
    assert confusion.homophone_spans("一年").texts == ["意念"]
    assert confusion.homophone_spans("室内").texts == ["四类"]


@given(st.integers(), st.sampled_from([MaskingSettings(), PAPER_MIX]))
def test_errors_keep_the_length_and_the_limit(alphabet, confusion, seed, settings):
    dense = replace(settings, characters_per_extra_error=2)
    changed = changes(ErrorMaker(alphabet, confusion, dense).corrupt(WORDS, random.Random(seed)))
    assert len(changed) <= 0.15 * len(RIGHT)
    assert all(wrong in alphabet.han and right in alphabet.han for wrong, right in changed)
    assert ("她", "他") not in changed


def test_a_sentence_has_one_type_of_error(alphabet, confusion):
    settings = replace(ONLY, sound=1, shape=1, near_sound=0, characters_per_extra_error=5)

    def mixed(text):
        sounds = all(alphabet.sound_alike(*change) for change in changes(text))
        return not sounds and not all(a in alphabet.shapes[b] for a, b in changes(text))

    assert not any(map(mixed, corruptions(alphabet, confusion, settings)))
    assert any(map(mixed, corruptions(alphabet, confusion, replace(settings, consistent=False))))


def test_only_sound_errors_are_continuous(alphabet, confusion):
    def longest(**share):
        settings = replace(ONLY, characters_per_extra_error=1e9, **share)
        return max(len(changes(text)) for text in corruptions(alphabet, confusion, settings))

    assert (longest(sound=1), longest(shape=1), longest(random=1)) == (2, 1, 1)


def test_the_papers_mix_leaves_a_fifth_unchanged(alphabet, confusion):
    assert corruptions(alphabet, confusion, PAPER_MIX).count(RIGHT) == pytest.approx(60, abs=20)


def test_real_mistakes_recur_in_other_sentences(alphabet, confusion):
    made = corruptions(alphabet, confusion, replace(ONLY, sound=1), [("结课", "结果")])
    assert any("结课" in text for text in made)


def test_a_recurring_slip_spreads_to_other_words(alphabet, confusion):
    def spreads(*observed):
        made = corruptions(alphabet, confusion, replace(ONLY, sound=1), observed)
        return any("结呆" in text for text in made)

    assert spreads(("如呆", "如果"), ("呆然", "果然"))
    assert not spreads(("如呆", "如果"))


def test_slips_are_counted_once_for_each_distinct_pair(alphabet):
    pairs = [("在见", "再见"), ("在见", "再见"), ("在说", "再说"), ("你好", "你好")]
    first = with_slips(replace(alphabet, slips={"按安": 3}), pairs)
    assert first.slips == with_slips(first, pairs).slips == {"按安": 3, "在再": 2}
