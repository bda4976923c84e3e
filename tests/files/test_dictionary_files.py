import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.dictionary_files import parse_dictionary, read_dictionary

TERMS = {"云计算": 1, "检察院": 1}
PAIRS = {"因该": "应该", "按装": "安装"}


def parse(text):
    return parse_dictionary(text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "云计算\n检察院",
        "# 注释\r\r 云计算 \r\u3000检察院\u200b\r云计算\r",
        "云计算\n\ufeff检察院\n",
        "1. 云计算\n2、检察院\n",
        "- 云计算，\n- 检察院\n",
        "云计算 \t 395499\n检察院 \t 3\n",
        "云计算\t13.9006\n检察院\t0.003\n",
        "云计算 5\n检察院 3 nt\n",
        "云计算 n\n检察院\n",
        "云计算\tyun ji suan \n检察院\tjiǎn chá yuàn\t20\n",
        "云计算 yun2 ji4 suan4\n检察院 jian'cha'yuan\n",
        "'yun'ji'suan 云计算\n'jian'cha'yuan 检察院\n",
        "云计算,Cloud computing\n检察院,Procuratorate\n",
        '1,云计算,"1,200"\n2,"检察院",7\n,,\n',
        "词语\n云计算\n检察院\n",
        "word,freq\n云计算,50\n检察院,2\n",
        '术语表,,\n,,\n序号,术语,备注\n1,云计算,"两行,\n备注"\n2,检察院,机关\n',
        "sep=;\nterm;note\n云计算;技术\n检察院;机关\n",
        "```csv\nterm|note\n云计算|技术\n检察院|机关\n```\n",
    ],
)
def test_every_form_gives_the_same_terms_and_a_frequency_is_no_weight(text):
    report = parse(text)
    assert (report.entries.terms, report.entries.pairs, report.skipped) == (TERMS, {}, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16"])
def test_encodings_that_excel_writes(encoding):
    report = parse_dictionary("词语,权重\r\n云计算,1\r\n检察院,\r\n".encode(encoding))
    assert report.entries.terms == TERMS


@pytest.mark.parametrize(
    "term",
    [
        "维生素B12",
        "维生素 B12",
        "华为 Mate 60",
        "iPhone 15",
        "Gorilla gorilla",
        "C#",
        "1,25-二羟维生素D3",
        "2.5次元",
        "生产、销售假药罪",
        "一波未平，一波又起",
        '"三个代表"重要思想',
        "术语",
        "𠮷野家",
    ],
)
def test_punctuation_and_spaces_inside_a_term_stay(term):
    assert parse(f"云计算\n{term}\n检察院\n").entries.terms == {**TERMS, term: 1}


@pytest.mark.parametrize(
    "text",
    [
        "# 变体 本体 词频\n因该 应该 100\n按装 安装\n",
        "因该\t应该\n按装\t安装\n",
        "因该,应该\n按装,安装\n",
        "因该 -> 应该\n按装→安装\n",
        "wrong right\n因该  应该\n按装 安装\n",
        "修改前,修改后\n因该,应该\n按装,安装\n",
        "正确,错误\n应该,因该\n安装,按装\n",
        "错词，正确词\n因该，应该\n按装，安装\n",
    ],
)
def test_every_form_gives_the_same_pairs(text):
    report = parse(text)
    assert (report.entries.terms, report.entries.pairs, report.skipped) == ({}, PAIRS, [])


def test_pycorrector_rows_of_every_kind():
    entries = parse("iPhone差 iPhoneX 100\nfalt flat\n莓好 莓好\n做 坐\n云计算 5 n\n").entries
    assert entries.pairs == {"iPhone差": "iPhoneX", "falt": "flat", "做": "坐"}
    assert entries.terms == {"莓好": 1, "云计算": 1}


def test_one_table_holds_terms_weights_and_pairs():
    entries = parse("term;weight;wrong\n云计算;2,5;\n检察院;０.５;\n应该;;因该\n").entries
    assert entries.terms == {"云计算": 2.5, "检察院": 0.5, "应该": 1}
    assert entries.pairs == {"因该": "应该"}


@pytest.mark.parametrize(
    "text",
    [
        "头孢,药品\n感冒,疾病\n",
        "高血压\t血压持续升高的一种疾病\n",
        "苹果 香蕉 橘子\n",
        "一波未平，一波又起\n",
    ],
)
def test_two_words_are_not_guessed_to_be_a_pair(text):
    with pytest.raises(InvalidFileError, match=r"line 1: several words.*header"):
        parse(text)


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("咪唑,nan,", "weight"),
        ("咪唑,-1,", "weight"),
        ("咪唑,0,", "weight"),
        ("咪唑,13204281,", "weight"),
        ('咪唑,"1,500",', "weight"),
        ("咪唑,1,,5", "more cells"),
        ("云计算,2,", "another weight"),
        (",,因该", "missing"),
        ("咪\ufffd,,", "lost character"),
        ('"咪\n唑",,', "line break"),
        ("因该 -> 应该", "arrow"),
        ("长" * 65, "longer than 64"),
    ],
)
def test_a_bad_row_is_reported_and_the_rest_are_read(row, reason):
    report = parse(f"term,weight,wrong\n云计算,1,\n{row}\n检察院\n")
    assert report.entries.terms == TERMS
    [skipped] = report.skipped
    assert skipped.number == 3
    assert reason in skipped.reason


@pytest.mark.parametrize(
    "text",
    [
        "药品名称,药品数量\n云计算,5\n检察院,7\n",
        "中文\t英文\n云计算\tcloud\n检察院\tProcuratorate\n",
        "因该,应该\n云计算\n检察院\n",
    ],
)
def test_a_row_unlike_the_others_is_reported_rather_than_guessed(text):
    report = parse(text)
    assert (report.entries.terms, report.entries.pairs) == (TERMS, {})
    assert [line.number for line in report.skipped] == [1]


def test_an_arrow_between_latin_words_needs_spaces():
    entries = parse("colour -> color\np->next\n").entries
    assert (entries.terms, entries.pairs) == ({"p->next": 1}, {"colour": "color"})


def test_the_first_of_two_replacements_wins_and_the_second_is_reported():
    report = parse("因该 -> 应该\n因该 -> 因为\n因该 -> 应该\n")
    assert report.entries.pairs == {"因该": "应该"}
    assert ([line.number for line in report.skipped], report.repeats) == ([2], 1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04 a workbook", "save the list as CSV"),
        ("abc\n".encode("utf-16-le"), "byte-order mark"),
        ("云计算\n检察院\n秘密".encode()[:-1], "not UTF-8"),
        ("<html>\n<body>秘密</body>\n</html>".encode(), "JSON or HTML"),
        ('{"terms":["秘密"]}'.encode(), "JSON or HTML"),
        ("秘密".encode() * 60_000, "a line is longer"),
        (b"\n" * 3_000_001 + b"a", "3,000,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_word_list_is_refused_without_quoting_it(data, cause):
    with pytest.raises(InvalidFileError, match=cause) as refusal:
        parse_dictionary(data)
    assert "秘密" not in str(refusal.value)


def test_a_comment_alone_is_an_empty_dictionary():
    assert parse("# nothing yet\n").size == 0


def test_sogou_lists_are_read_whole_or_not_at_all(sogou_file):
    assert list(parse_dictionary(sogou_file).entries.terms) == ["权利", "权力", "法院"]
    for size in (100, 0x1550, len(sogou_file) - 1):
        with pytest.raises(InvalidFileError, match="cut short"):
            parse_dictionary(sogou_file[:size])


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["云计算", "检察", "B12", "abc", "n", "5", " ", "\t", ",", "\n"])),
    st.sampled_from("\t,"),
)
def test_the_fast_path_reads_as_the_general_one(pieces, separator):
    text = f"术科{separator}1\n" * 50 + "".join(pieces)
    # A lone quote anywhere turns the fast path off.
    fast, general = parse(f"{text}\n结尾'"), parse(f'{text}\n结尾"')
    assert fast.entries.terms.keys() - {"结尾'"} == general.entries.terms.keys() - {'结尾"'}
    assert (fast.entries.pairs, fast.skipped) == (general.entries.pairs, general.skipped)


@pytest.mark.parametrize(
    ("name", "size", "term"),
    [
        ("law.txt", 9896, "版权"),
        ("med.txt", 18749, "甲苯咪唑"),
        ("odw.txt", 12507, "申报材料"),
        ("thuocl_chengyu.txt", 8519, "坚定不移"),
        ("thuocl_diming.txt", 44804, "中国"),
        ("thuocl_it.txt", 15991, "C#"),
        ("sogou_official_writing.scel", 870, "爱国统一战线组织"),
    ],
)
def test_public_lists(shared, name, size, term):
    report = read_dictionary(shared / "data/dictionaries" / name)
    assert (len(report.entries.terms), report.entries.pairs, report.skipped) == (size, {}, [])
    assert set(report.entries.terms.values()) == {1}
    assert term in report.entries.terms
