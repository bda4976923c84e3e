import json
from dataclasses import asdict
from pathlib import Path

import pytest

from zhengzi_server.cli import main
from zhengzi_training.metrics import measure

PAIRS = [
    ("今天天汽很好，我们去公园散步。", "今天天气很好，我们去公园散步。"),
    ("会议将在明天上午举行。", "会议将在明天上午举行。"),
    ("患者需要服用甲苯米坐片。", "患者需要服用甲苯咪唑片。"),
]
DICTIONARIES = Path(__file__).parents[1] / "data/dictionaries"


def write_pairs(path, pairs=PAIRS):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(map("\t".join, pairs)), "utf-8")
    return path


def evaluate(capsys, *arguments):
    status = main(["evaluate", *map(str, arguments)])
    return status, *capsys.readouterr()


def test_json_and_saved_predictions_agree_with_the_client(tmp_path, capsys, embedded):
    files = write_pairs(tmp_path / "a.tsv"), write_pairs(tmp_path / "b.tsv", PAIRS[:1])
    options = "--format", "json", "--predictions", tmp_path / "out", "--term", "甲苯咪唑"
    status, out, _ = evaluate(capsys, *files, *options)
    sources, targets = zip(*PAIRS, strict=True)
    texts = [result.text for result in embedded.correct(sources, terms=["甲苯咪唑"])]
    first, second = json.loads(out)
    assert status == 0
    assert first == {"file": str(files[0]), **asdict(measure(sources, targets, texts))}
    assert second["sentences"] == 1
    saved = (tmp_path / "out/a.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["prediction"] for line in saved] == texts


def test_the_table_shows_false_alarms_unless_the_convention_excuses_them(
    tmp_path, capsys, export_folder
):
    (tmp_path / "de.txt").write_text("跑的快 -> 跑得快\n", "utf-8")
    pairs = write_pairs(tmp_path / "a.tsv", [("他跑的快。", "他跑的快。")])
    arguments = pairs, "--dictionary", tmp_path / "de.txt"
    assert "false alarms 100.0%" in evaluate(capsys, *arguments)[1]
    assert "false alarms 0.0%" in evaluate(capsys, *arguments, "--ignore-de")[1]


def test_a_server_scores_as_the_embedded_engine_does(tmp_path, capsys, server_url):
    pairs = write_pairs(tmp_path / "a.tsv")
    remote = evaluate(capsys, pairs, "--url", server_url, "--dictionary", "med")
    assert remote[0] == 0
    assert remote == evaluate(capsys, pairs, "--dictionary", DICTIONARIES / "med.txt")


@pytest.fixture
def data(tmp_path):
    (tmp_path / "dictionaries").mkdir()
    for name in ("sighan13", "sighan14", "sighan15", "law", "med", "odw"):
        write_pairs(tmp_path / f"eval/{name}.tsv")
        (tmp_path / f"dictionaries/{name}.txt").write_text("甲苯咪唑\n", "utf-8")
    return tmp_path


def test_papers_prints_every_table(data, capsys, export_folder):
    status, out, _ = evaluate(capsys, "--papers", data)
    assert status == 0
    assert [out.count(f"ECSpell Table {number}:") for number in (4, 5, 6)] == [1, 1, 6]
    assert (out.count("SCOPE's protocol"), out.count("| Zhengzi")) == (2, 16)


def test_papers_refuses_a_server_with_other_lists_of_the_same_names(data, capsys, server_url):
    status, _, err = evaluate(capsys, "--papers", data, "--url", server_url)
    assert status == 1
    assert "lacks the paper's law list" in err


def test_a_bad_file_is_refused_before_any_is_scored(tmp_path, capsys):
    bad = write_pairs(tmp_path / "bad.tsv", [*PAIRS, ("短", "长一点")])
    status, out, err = evaluate(capsys, write_pairs(tmp_path / "good.tsv"), bad)
    assert (status, out) == (1, "")
    assert "bad.tsv, line 4" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "either"),
        ("a.tsv --papers data", "either"),
        ("--papers data --dictionary law", "--dictionary does not go"),
        ("x/a.tsv y/a.tsv --predictions out", "names differ"),
    ],
)
def test_arguments_that_conflict(capsys, arguments, cause):
    status, _, err = evaluate(capsys, *arguments.split())
    assert status == 1
    assert cause in err
