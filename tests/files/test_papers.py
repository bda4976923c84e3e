from zhengzi_server.score_tables import comparison_table
from zhengzi_training.papers import compare_domain, compare_sighan, has_error_in_term

PAIRS = [
    ("人民监察院", "人民检察院"),
    ("天汽很好", "天气很好"),
    ("跑的很快", "跑的很快"),
    ("这是措字", "这是错字"),
]


def predict(sources, dictionary):
    fixes = {"天汽很好": "天气很好", "跑的很快": "跑得很快", "这是措字": "这是挫字"}
    if dictionary == "law":
        fixes["人民监察院"] = "人民检察院"
    return [fixes.get(source, source) for source in sources]


def f1_by_method(comparison):
    return {result.method: round(100 * result.figures[-1], 1) for result in comparison.results}


def test_tables_4_and_5_differ_in_their_precision():
    strict, official = map(f1_by_method, compare_sighan("sighan15", PAIRS, predict))
    assert (strict["ECSpell#"], strict["Zhengzi"]) == (79.5, 33.3)
    assert (official["ECSpell#"], official["Zhengzi"]) == (84.8, 40.0)


def test_only_sighan13_ignores_edits_to_de():
    for name, false_alarms in (("sighan13", 0), ("sighan14", 1)):
        [comparison] = compare_sighan(name, PAIRS, predict)
        assert [result.false_alarms for result in comparison.results] == [false_alarms]


def test_table_6_has_the_whole_set_and_the_dictionary_related_part():
    whole, related = compare_domain("law", PAIRS, {"检察院", "很好"}, predict)
    methods = ("ECSpell#", "ECSpell# + UD", "Zhengzi", "Zhengzi + dictionary")
    assert [f1_by_method(whole)[method] for method in methods] == [64.8, 67.2, 33.3, 57.1]
    assert [f1_by_method(related)[method] for method in methods] == [58.1, 67.9, 0, 100]
    last_row = comparison_table(related).splitlines()[-1].replace(" ", "")
    assert last_row == "|Zhengzi+dictionary|" + "100.0|" * 8 + "-|"


def test_a_term_is_related_only_if_it_covers_the_error():
    assert has_error_in_term("去监察院", "去检察院", {"检察院"})
    assert has_error_in_term("去检察员", "去检察院", {"检察院"})
    assert not has_error_in_term("区检察院", "去检察院", {"检察院"})
