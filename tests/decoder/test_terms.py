import pytest

from zhengzi_decoder.dictionary import Dictionary
from zhengzi_decoder.entries import Entries


@pytest.mark.parametrize(
    ("text", "term", "expected"),
    [
        ("服用甲苯米坐片", "甲苯咪唑", "服用甲苯咪唑片"),
        ("打开青无智审，再到青吴智审", "青梧智审", "打开青梧智审，再到青梧智审"),
        ("打开青悟智审", "青梧智审", "打开青梧智审"),
        ("补充维生速ｂ１２片", "维生素B12", "补充维生素ｂ１２片"),
        ("請登錄星瀾雲書查看", "星澜云枢", "請登錄星瀾雲樞查看"),
        ("请登录星澜云书查看", "星瀾雲樞", "请登录星澜云枢查看"),
        ("这是华为生腾芯片", "华为昇腾", "这是华为昇腾芯片"),
    ],
)
def test_a_term_proposes_what_the_network_did_not_rank(decode, text, term, expected):
    result = decode(text, terms=(term,), asked=0.003)
    assert result.text == expected
    assert {edit.reason for edit in result.edits} == {"term"}


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("度过一段美好时光", "莓好时光"),
        ("这条路上海拔变化很大", "尚海"),
        ("补充维生速B6", "维生素B12"),
        ("补充维生素B6", "维生素B1"),
    ],
)
def test_a_term_is_not_forced_on_other_text(decode, text, term):
    assert not decode(text, terms=(term,)).edits


def test_a_look_alike_needs_more_evidence_than_a_sound_alike(decode):
    terms = ("替格瑞洛", "肝功能衰竭")
    assert decode("口服替格端洛", terms=terms, asked=0.02).text == "口服替格瑞洛"
    assert decode("替格瑞落，肺功能衰竭", terms=terms).text == "替格瑞洛，肺功能衰竭"


def test_a_long_list_only_nudges_an_everyday_word(decode, scorer):
    beliefs, filler = {"权[力]": {"利": 0.99}}, (f"{c}某某" for c in scorer.alphabet.han[:5000])
    assert not decode("公民的权力", beliefs, terms=("权力",)).edits
    assert decode("公民的权力", beliefs, terms=("权力", *filler)).text == "公民的权利"


def test_a_long_list_does_not_pull_a_rare_word_to_an_everyday_one(decode, scorer):
    beliefs, filler = {"对[侧]": {"策": 0.4}}, (f"{c}某某" for c in scorer.alphabet.han[:5000])
    assert decode("放射到对侧", beliefs, terms=("对策",)).edits
    assert not decode("放射到对侧", beliefs, terms=("对策", *filler)).edits


def test_a_term_may_write_a_character_that_the_network_lacks(decode, scorer):
    rare = next(c for c in "懐杮氿箘祌" if c not in scorer.alphabet.token_ids)
    term = f"星澜云枢{rare}"
    assert decode("登录星澜云枢们", {"[们]": {rare: 0.9}}, terms=(term,)).text == f"登录{term}"


def test_the_networks_evidence_decides(decode):
    assert not decode("请登录星澜云书", terms=("星澜云枢",), asked=1e-15).edits


def test_a_weight_multiplies_the_reward(decode):
    def corrected(weight):
        entries = {"terms": {"星澜云枢": weight}}
        return decode("请登录星澜云书", dictionaries=[entries], asked=1e-15).text

    assert corrected(1) != corrected(10) == "请登录星澜云枢"


@pytest.mark.parametrize("term", ["莓好时光", "莓好"])
def test_a_term_in_the_text_is_kept(decode, term):
    assert not decode("新品莓好时光", {"[莓]": {"美": 0.99999}}, terms=(term,)).edits


def test_a_short_term_across_words_shields_no_typo(decode):
    assert (
        decode("今天晚上海要加班", {"[海]": {"还": 0.8}}, terms=("上海",)).text
        == "今天晚上还要加班"
    )


def test_a_longer_term_overrides_one_inside_it(decode):
    terms = ("监察院", "人民检察院")
    assert decode("人民监察院起诉", {"[监]": {"检": 0.5}}, terms=terms).text == "人民检察院起诉"


def test_one_term_is_not_rewritten_as_another(decode):
    assert not decode("服用地巴唑", {"[地]": {"他": 0.9}}, terms=("地巴唑", "他巴唑")).edits


def test_overlapping_terms_are_both_repaired(decode):
    result = decode("星兰云枢智申", terms=("星澜云枢", "云枢智审"), asked=0.003)
    assert result.text == "星澜云枢智审"


def test_dictionaries_and_terms_work_together(decode):
    dictionaries = [{"terms": {"星澜云枢": 1.0}}, {"pairs": {"帐号": "账号"}}]
    result = decode(
        "星澜云书和青无智审的帐号", dictionaries=dictionaries, terms=("青梧智审",), asked=0.003
    )
    assert result.text == "星澜云枢和青梧智审的账号"
    assert [edit.reason for edit in result.edits] == ["term", "term", "pair"]


@pytest.mark.parametrize(
    ("text", "pairs", "expected"),
    [
        ("吃阿莫西了，再吃阿莫西林", {"阿莫西": "阿莫西林"}, "吃阿莫西林了，再吃阿莫西林"),
        ("现在见面，明天在见", {"在见": "再见"}, "现在见面，明天再见"),
        ("teh tehran", {"teh": "the"}, "the tehran"),
        ("因该是", {"因该": "应该", "因该是": "应当是"}, "应当是"),
        ("甲方和乙方", {"甲方": "乙方", "乙方": "甲方"}, "乙方和甲方"),
        ("见`帐号`和帐号", {"帐号": "账号"}, "见`帐号`和账号"),
        ("帐号" * 300, {"帐号": "账户名"}, "账户名" * 300),
    ],
)
def test_pairs(decode, text, pairs, expected):
    assert decode(text, dictionaries=[{"pairs": pairs}]).text == expected


def test_offsets_after_a_longer_pair_refer_to_the_input(decode):
    result = decode(
        "北大的天气预抱", {"[抱]": {"报": 0.9}}, dictionaries=[{"pairs": {"北大": "北京大学"}}]
    )
    assert [(edit.start, edit.end) for edit in result.edits] == [(0, 2), (6, 7)]


@pytest.mark.parametrize(
    ("similarity", "expected"),
    [("any", "尚未按时安装"), ("sound", "尚末按时安装"), ("shape", "尚未按时暗装")],
)
def test_similarity_limits_the_edits(decode, similarity, expected):
    beliefs = {"[末]": {"未": 0.9}, "[暗]": {"安": 0.9}}
    assert decode("尚末按时暗装", beliefs, similarity=similarity).text == expected


def test_ruling_out_a_candidate_does_not_promote_the_next(decode):
    assert not decode("尚末办理", {"[末]": {"未": 0.99, "莫": 0.009}}, similarity="sound").edits


def test_a_term_among_many_with_its_ending_is_found(scorer):
    terms = [f"{a}{b}有限公司" for a in scorer.alphabet.han[:60] for b in scorer.alphabet.han[:60]]
    entries = Entries(terms=dict.fromkeys([*terms, "星澜有限公司"], 1.0))
    (found,) = Dictionary(entries, scorer.alphabet).similar(["星兰有限公司"])
    assert "星澜有限公司" in [match.term for match in found]
    assert len(found) < 200


def test_a_match_never_spans_two_texts(scorer):
    dictionary = Dictionary(Entries(terms={"星澜云枢": 1.0}), scorer.alphabet)
    assert dictionary.similar(["星澜", "枢", "星澜云", "书"]) == [[], [], [], []]


def test_an_empty_dictionary_changes_nothing(decode):
    assert decode("天气预抱", {"[抱]": {"报": 0.9}}, dictionaries=[{}]).text == "天气预报"
