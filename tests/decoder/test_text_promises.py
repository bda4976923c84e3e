"""Properties that hold whatever the network says, so here it wants to change all that it can."""

import math
import zlib
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhengzi_decoder.alphabet import is_han
from zhengzi_decoder.scoring import MAX_CHARACTERS

FRAGMENTS = [
    *"天气预抱的地他這發臺乾。！，“” \t\n\r\x00\ufeff\u200bİéＡ①𠮷🎉\uf900",
    *(
        "[MASK]",
        "\r\n",
        "👨‍👩‍👧",
        "http://a.cn/",
        "C:\\",
        "`",
        "<b>",
        "叫刘",
        "星澜云书",
        "甲" * 130,
    ),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=25).map("".join)
term_lists = st.lists(texts.map(lambda text: text[:5]).filter(str.strip), max_size=3).map(tuple)


def restless(question):
    assert len(question.text) <= MAX_CHARACTERS
    lattice = {}
    for offset, seen in enumerate(question.text):
        if is_han(seen):
            doubt = (zlib.crc32(f"{offset}{question.text}".encode()) % 98 + 1) / 100
            asked = dict.fromkeys(question.asked.get(offset, ""), -8.0)
            lattice[offset] = asked | {"发": math.log(doubt), seen: math.log(1 - doubt)}
    return lattice


@settings(max_examples=200)
@given(text=texts, terms=term_lists)
def test_only_han_changes_and_offsets_refer_to_the_input(decode, text, terms):
    result = decode(text, restless, terms=(*terms, "星澜云枢"))
    assert len(result.text) == len(text)
    assert all(a == b or (is_han(a) and is_han(b)) for a, b in zip(text, result.text, strict=True))
    assert all(first.end <= second.start for first, second in pairwise(result.edits))
    for edit in result.edits:
        assert text[edit.start : edit.end] == edit.original != edit.replacement
        assert 0.5 <= edit.confidence <= 1
    assert max((edit.confidence for edit in result.edits), default=1) >= 0.7


@settings(max_examples=50)
@given(text=texts, least=st.floats(0, 1))
def test_min_confidence_only_filters(decode, text, least):
    every = decode(text, restless, min_confidence=0).edits
    kept = decode(text, restless, min_confidence=least).edits
    assert kept == tuple(edit for edit in every if edit.confidence >= least)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("天汽预抱", {}, "天气预报"),
        ("天汽很好", {}, "天汽很好"),
        ("天汽很好。预抱很准。", {}, "天汽很好。预报很准。"),
        ("天汽预抱", {"min_confidence": 0.7}, "天汽预报"),
    ],
)
def test_by_default_a_sure_edit_lowers_the_bar_in_its_sentence(decode, text, options, expected):
    beliefs = {"[汽]": {"气": 0.6}, "[抱]": {"报": 0.9}}
    assert decode(text, beliefs, **options).text == expected


@settings(max_examples=50)
@given(first=texts, second=texts)
def test_a_line_is_corrected_alike_in_any_text(decode, first, second):
    lines = [f"好{text}".replace("`", "") for text in (first, second)]
    apart = [decode(line, restless).text for line in lines]
    assert decode("\n".join(lines), restless).text == "\n".join(apart)


@settings(max_examples=40)
@given(gaps=st.lists(st.integers(0, 150), min_size=1, max_size=30))
def test_every_typo_of_an_unpunctuated_text_is_found_in_context(decode, gaps):
    text = "".join("好" * gap + "请尊首规则" for gap in gaps)
    beliefs = {"请[尊]首规": {"遵": 0.95}, "请尊[首]规": {"守": 0.95}}
    assert decode(text, beliefs).text == text.replace("尊首", "遵守")
