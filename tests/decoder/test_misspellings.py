import pytest

from zhengzi_decoder.misspellings import Misspellings

COUNTS = {
    "遵守": 900,
    "尊守": 3,
    "世外桃源": 70,
    "世外桃园": 3,
    "嚎啕大哭": 50,
    "号啕大哭": 57,
    "情深似海": 2,
}


@pytest.fixture(scope="module")
def misspellings(scorer, tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "misspellings.json"
    Misspellings.derive(COUNTS, scorer.alphabet).save(path)
    return Misspellings.load(path)


@pytest.mark.parametrize(
    ("text", "repairs"),
    [
        ("请尊守", [(1, "遵", "遵守")]),
        ("🌸是外桃源", [(1, "世", "世外桃源")]),
        ("世外桃园", [(3, "源", "世外桃源")]),
    ],
)
def test_one_homophone_in_a_common_word_or_a_phrase(misspellings, text, repairs):
    assert list(misspellings.repairs(text)) == repairs


@pytest.mark.parametrize("text", ["世外桃源", "嚎啕大哭", "室外桃园", "世外桃花", "情深四海"])
def test_accepted_spellings_and_other_phrases_are_not_doubted(misspellings, text):
    assert not list(misspellings.repairs(text))
