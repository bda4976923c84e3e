from zhengzi_loadtests.dictionary_study import accuracy
from zhengzi_loadtests.dictionary_study.study import Study

PAIRS = "请登录星澜云书查看账单。\t请登录星澜云枢查看账单。\n今天天气很好。\t今天天气很好。\n"


def test_the_study_sees_a_dictionarys_gain(export_folder, tmp_path):
    for folder in ("eval", "dictionaries"):
        (tmp_path / folder).mkdir()
    for name, term in (("law", "星澜云枢"), ("med", "甲苯咪唑"), ("odw", "安全隐患")):
        (tmp_path / "eval" / f"{name}.tsv").write_text(PAIRS, encoding="utf-8")
        (tmp_path / "dictionaries" / f"{name}.txt").write_text(term, encoding="utf-8")
    study = Study(export_folder, tmp_path, None, tmp_path / "coverage.png")

    def law_cell(table, label):
        return next(line for line in table.splitlines() if label in line).split("|")[2].strip()

    domains, rules = accuracy.domains(study), accuracy.rules(study)
    assert law_cell(domains, "Zhengzi, law dictionary") == "100.0 (0.0)"
    assert law_cell(domains, "Zhengzi, med dictionary") == "0.0 (0.0)"
    assert law_cell(rules, "Default rule without altered") == "0.0 (0.0)"
    assert "100%" in accuracy.coverage(study)
    assert study.plot.read_bytes().startswith(b"\x89PNG")
