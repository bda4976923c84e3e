import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zhengzi
from zhengzi import Alternative, DictionaryInfo, Edit, errors, limits, wire
from zhengzi.options import OPTION_NAMES, Options


def as_json(**options):
    return json.dumps(options).encode()


def test_options_survive_the_wire():
    options = Options(
        dictionaries=("法律",), terms=("云枢",), min_confidence=0, similarity="shape", latin=True
    )
    assert wire.decode_request([b"a\0", b""], [wire.encode_options(options)]) == (
        ["a\0", ""],
        options,
    )
    assert wire.encode_options(Options()) == b"{}"


@pytest.mark.parametrize("options", [[], [b""], [b"{}"], [as_json(terms=None, latin=None)]])
def test_missing_options_are_the_defaults(options):
    assert wire.decode_request([], options) == ([], Options())


def test_terms_may_be_the_lines_of_a_file():
    _, options = wire.decode_request([], [as_json(terms=["云枢\r\n", "", " \n"])])
    assert options.terms == ("云枢",)


def test_results_survive_the_wire():
    others = (Alternative("乙", 0.125),)
    edit = Edit(
        start=1, end=2, original="己", replacement="已", confidence=0.9, alternatives=others
    )
    elements = wire.encode_results(["🎉己经", ""], [[edit], []])
    assert json.loads(elements[0])["text"] == "🎉已经"
    assert wire.decode_results(elements) == [[edit], []]
    infos = [DictionaryInfo(name="法律", size=3, version="ab", error="line 2")]
    assert wire.decode_dictionaries(wire.encode_dictionaries(infos)) == infos


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (b"{", "not valid JSON"),
        (b'{"terms": ["\xff"]}', "not valid JSON"),
        (b"[]", "JSON object"),
        (as_json(dictionary="law"), "unknown option 'dictionary'"),
        (as_json(dictionaries="law"), "list of strings"),
        (as_json(terms=[["a"]]), "list of strings"),
        (as_json(terms=["\ud800"]), "not valid UTF-8"),
        (as_json(min_confidence=float("nan")), "min_confidence"),
        (as_json(min_confidence=True), "min_confidence"),
        (as_json(min_confidence=90), "min_confidence"),
        (as_json(similarity={}), "similarity"),
        (as_json(latin="yes"), "latin"),
    ],
)
def test_bad_options_name_their_cause(options, cause):
    with pytest.raises(errors.InvalidInputError, match=cause):
        wire.decode_request([], [options])


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        ([b""] * (limits.MAX_TEXTS + 1), b""),
        ([b"a" * limits.MAX_CHARACTERS, b"a"], b""),
        ([], b" " * limits.MAX_OPTIONS_BYTES + b"{}"),
        ([], b"[" * 500_000),
        ([], as_json(terms=["a"] * (limits.MAX_TERMS + 1))),
        ([], as_json(terms=["a" * (limits.MAX_TERM_CHARACTERS + 1)])),
        ([], as_json(dictionaries=["a"] * (limits.MAX_DICTIONARIES + 1))),
    ],
    ids=["texts", "characters", "options", "nesting", "terms", "term", "dictionaries"],
)
def test_limits(texts, options):
    with pytest.raises(errors.InputTooLargeError):
        wire.decode_request(texts, [options])


def test_the_size_limit_counts_code_points():
    text = "𠮷" * limits.MAX_CHARACTERS
    assert wire.decode_request([text.encode()])[0] == [text]


json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=4,
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(OPTION_NAMES), json_values, max_size=2))
def test_any_options_are_refused_or_can_be_sent_on(values):
    try:
        _, options = wire.decode_request([], [as_json(**values)])
    except errors.InvalidInputError:
        return
    assert wire.decode_request([], [wire.encode_options(options)])[1] == options


@pytest.mark.parametrize(
    "name",
    [
        *("InvalidInputError", "InputTooLargeError", "UnknownDictionaryError", "SetupError"),
        *("UnavailableError", "OverloadedError", "DeadlineExceededError", "ServerError"),
    ],
)
def test_errors_keep_their_type_and_cause(name):
    refusal = wire.encode_error(getattr(zhengzi, name)("原因: why"))
    error = wire.decode_error(refusal.status, refusal.message)
    assert (type(error).__name__, str(error)) == (name, "原因: why")


@pytest.mark.parametrize("error", [KeyError("/srv/秘密"), errors.InvalidFileError("/srv/秘密")])
def test_unexpected_errors_reveal_nothing(error):
    refusal = wire.encode_error(error)
    assert refusal.status == "INTERNAL"
    assert "秘密" not in refusal.message
