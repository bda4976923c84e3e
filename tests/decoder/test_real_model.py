import json
from pathlib import Path

import pytest

from zhengzi.errors import SetupError, UnknownDictionaryError
from zhengzi.options import Options
from zhengzi_decoder.corrector import Corrector
from zhengzi_decoder.dictionary_store import DictionaryStore
from zhengzi_runtime.graphs import Ensemble

LINES = (Path(__file__).parents[1] / "data" / "cases.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
KNOWN_MISSES = ("排查原音", "写的真", "既使", "不接收交换")


@pytest.fixture(scope="module")
def corrector(scorer):
    return Corrector(scorer, DictionaryStore(None, scorer.alphabet))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_reported_kinds_of_fault(embedded, case, request):
    if any(typo in case["text"] for typo in KNOWN_MISSES):
        request.applymarker(pytest.mark.xfail(reason="the shipped weights get this wrong"))
    assert embedded.correct(case["text"], terms=case.get("terms", ())).text == case["expected"]


def test_edits_do_not_depend_on_batch_mates(corrector, export_folder):
    encode, options = Ensemble(export_folder, 1), Options(terms=("星澜云枢", "青梧智审"))
    texts = [case["text"] for case in CASES if len(case["text"]) < 30]
    together = corrector.correct(texts, options, encode)
    assert sum(map(bool, together)) > 10
    assert together == [corrector.correct([text], options, encode)[0] for text in texts]


def test_terms_do_not_reach_the_next_request(embedded):
    text = "请登录星澜云书查看本月账单。"
    assert "星澜云枢" in embedded.correct(text, terms=["星澜云枢"]).text
    assert "星澜云枢" not in embedded.correct(text).text


@pytest.mark.parametrize(
    ("options", "error"),
    [(Options(dictionaries=("none",)), UnknownDictionaryError), (Options(latin=True), SetupError)],
)
def test_bad_options_fail_before_any_work(corrector, options, error):
    with pytest.raises(error):
        next(corrector.steps(["你好"], options))


def test_text_without_chinese_needs_no_network(corrector):
    assert corrector.correct(["", " \r\n", "Hello"], Options(), encode=None) == [[], [], []]


def test_a_long_text_without_chinese_gives_way_to_other_work(corrector):
    batches = list(corrector.steps(["plain words\n" * 2000], Options()))
    assert len(batches) > 10
    assert not any(batches)
