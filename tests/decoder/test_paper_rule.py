import math
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhengzi_decoder.beam_search import best_changes
from zhengzi_decoder.dictionary import Dictionary
from zhengzi_decoder.entries import Entries
from zhengzi_decoder.rewards import paper_rule
from zhengzi_decoder.settings import DecoderSettings

PAPER = DecoderSettings(paper_rule=True, rounds=1)
LETTERS = "甲乙丙"

FIGURE_3 = {"民[监]": {"检": 0.1}, "[查]员": {"察": 0.6}, "[员]依": {"院": 0.02}}
TABLE_7 = {"[剂]量": {"计": 0.8}, "[米]坐": {"咪": 0.01}, "[坐]片": {"唑": 0.02}}


@pytest.mark.parametrize("rule", [PAPER, DecoderSettings()])
def test_figure_3(decode, rule):
    text, terms = "人民监查员依法审查案件", ("人民检察院", "审查案件")
    assert decode(text, FIGURE_3, settings=rule, min_confidence=0).text == "人民监察员依法审查案件"
    result = decode(text, FIGURE_3, settings=rule, terms=terms)
    assert result.text == "人民检察院依法审查案件"
    assert [(edit.original, edit.reason) for edit in result.edits] == [("监查员", "term")]


@pytest.mark.parametrize("paper", [True, False])
@pytest.mark.parametrize(
    ("raw", "altered", "expected"),
    [
        (True, True, "剂量服用甲苯咪唑片"),
        (False, True, "计量服用甲苯咪唑片"),
        (True, False, "剂量服用甲苯米坐片"),
        (False, False, "计量服用甲苯米坐片"),
    ],
)
def test_table_7_and_its_ablations(decode, paper, raw, altered, expected):
    rule = DecoderSettings(paper_rule=paper, raw_span_match=raw, altered_span_match=altered)
    text, terms = "患者需要按照剂量服用甲苯米坐片。", ("剂量", "甲苯咪唑")
    assert decode(text, TABLE_7, settings=rule, terms=terms).text == f"患者需要按照{expected}。"


def test_the_paper_rule_proposes_nothing(decode):
    assert not decode("服用甲苯米唑", settings=PAPER, terms=("甲苯咪唑",), asked=0.1).edits


@pytest.mark.parametrize(("probability", "changed"), [(2e-3, True), (5e-4, False)])
def test_a_character_above_the_maximal_threshold_is_fixed(decode, probability, changed):
    result = decode("甲苯米唑", {"[米]": {"咪": probability}}, settings=PAPER, terms=("甲苯咪唑",))
    assert bool(result.edits) == changed


@pytest.mark.parametrize(("score", "changed"), [(-10.9, True), (-11.1, False)])
def test_a_character_below_the_minimal_threshold_is_discarded(decode, score, changed):
    beliefs = {"[米]": {"咪": math.exp(score), "迷": 0.1}}
    assert bool(decode("甲苯米唑", beliefs, settings=PAPER, terms=("甲苯咪唑",)).edits) == changed


def covered(path, terms, counts):
    return {
        offset
        for term in terms
        for start in range(len(path))
        if path.startswith(term, start) and counts(start, term)
        for offset in range(start, start + len(term))
    }


@settings(max_examples=300)
@given(
    columns=st.lists(
        st.dictionaries(st.sampled_from(LETTERS), st.floats(-10.5, -0.01), min_size=1),
        min_size=1,
        max_size=7,
    ),
    terms=st.sets(st.text(LETTERS, min_size=2, max_size=4), max_size=6),
)
def test_beam_search_finds_the_exhaustive_optimum_of_equation_15(scorer, columns, terms):
    text = "".join(next(iter(column)) for column in columns)
    kept = covered(text, terms, lambda *_: True)

    def score(path):
        altered = covered(path, terms, lambda start, term: not text.startswith(term, start))
        return sum(column[c] for column, c in zip(columns, path, strict=True)) + 4 * len(altered)

    paths = product(*(text[at] if at in kept else column for at, column in enumerate(columns)))
    dictionary = Dictionary(Entries(terms=dict.fromkeys(terms, 1.0)), scorer.alphabet)
    lattice, rewards = paper_rule(text, dict(enumerate(columns)), [dictionary], PAPER)
    changes = best_changes(text, lattice, rewards, PAPER.beam)
    found = "".join(changes[at].character if at in changes else c for at, c in enumerate(text))
    assert score(found) == pytest.approx(max(score("".join(path)) for path in paths))


def test_pruning_keeps_the_top_five_and_the_input():
    scores = {character: -1.0 - rank for rank, character in enumerate("一二三四五六七")}
    pruned, _ = paper_rule("七", {0: scores}, [], DecoderSettings(paper_rule=True))
    assert "".join(pruned[0]) == "一二三四五七"
