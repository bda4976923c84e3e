from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhengzi.sentences import CONTEXT, REACH, WINDOW, excerpts, sentences, windows

quick = settings(derandomize=True, deadline=None, max_examples=300)
fragments = [*"文。！？“”「」《》（）`.!? \t\n\ra，", "```", "```py\n", "字" * 50, "。”", "\u2028"]
texts = st.lists(st.sampled_from(fragments), max_size=40).map("".join)


def cut(text):
    return [text[start:end] for start, end in sentences(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        ("一。二！三？四", ["一。", "二！", "三？", "四"]),
        ("真的吗？！ 是的。", ["真的吗？！", "是的。"]),
        ("甲\r\n  乙\t丙\n\n", ["甲", "乙", "丙"]),
        ("甲；乙，丙……丁", ["甲；乙，丙……丁"]),
        ("他说：“好。走吧。”大家起身。", ["他说：“好。走吧。”", "大家起身。"]),
        ("读完《你好！世界》再睡。", ["读完《你好！世界》再睡。"]),
        ("运行`echo 好。坏`即可。", ["运行`echo 好。坏`即可。"]),
        ("“没有收尾。下一句。", ["“没有收尾。", "下一句。"]),
        ("见https://例子.中国/搜索?词=3.14!好", ["见https://例子.中国/搜索?词=3.14!好"]),
        ("检出E. coli. 打开报表.xlsx", ["检出E. coli. 打开报表.xlsx"]),
        ("你好. 再见! 好", ["你好.", "再见!", "好"]),
        ("如下：\n```py\n# 注释。\n```\n结束。", ["如下：", "结束。"]),
        ("```\n没有收尾。\n正文。", ["```", "没有收尾。", "正文。"]),
        ("用```括起来。\n再用```收尾。", ["用```括起来。", "再用```收尾。"]),
    ],
)
def test_cuts(text, expected):
    assert cut(text) == expected


def test_a_quotation_too_long_for_a_window_is_cut_at_its_stops():
    first, second = "“" + "甲" * 70 + "。", "乙" * 70 + "。”"
    assert cut(first + second) == [first, second]


@quick
@given(texts)
def test_a_sentence_cut_out_of_its_text_is_still_one_sentence(text):
    for sentence in cut(text):
        assert cut(sentence) == [sentence]


@quick
@given(texts.filter(lambda text: "```" not in text))
def test_only_white_space_is_left_out(text):
    bounds = [0, *(offset for span in sentences(text) for offset in span), len(text)]
    assert bounds == sorted(bounds)
    assert not "".join(text[a:b] for a, b in zip(bounds[::2], bounds[1::2], strict=True)).strip()


@quick
@given(st.integers(0, 50), st.integers(1, 1000))
def test_windows_keep_every_offset_once_and_with_context(start, length):
    end = start + length
    found = list(windows(start, end))
    assert (found[0].keep_start, found[-1].keep_end) == (start, end)
    assert all(start <= w.start < w.end <= min(end, w.start + WINDOW) for w in found)
    assert (len(found) == 1) == (length <= WINDOW)
    for left, right in pairwise(found):
        assert left.keep_end == right.keep_start
        assert left.end - left.keep_end == right.keep_start - right.start == CONTEXT


@quick
@given(st.integers(0, 50), st.integers(1, 9000), st.integers(1000, 4000))
def test_excerpts_hold_the_same_windows_as_their_sentence(start, length, size):
    parts = list(excerpts(start, start + length, size))
    assert all(part.end - part.start <= size for part in parts)
    assert all(part.keep_start - part.start >= REACH for part in parts[1:])
    assert all(part.end - part.keep_end >= REACH for part in parts[:-1])
    assert list(windows(start, start + length)) == [
        window
        for part in parts
        for window in windows(part.start, part.end)
        if part.keep_start <= window.keep_start < part.keep_end
    ]
