import argparse
import json
from collections import Counter
from dataclasses import asdict

import pytest

from zhengzi import Client
from zhengzi_loadtests import load, workload
from zhengzi_loadtests.outcomes import REFUSED, WRONG, Objective, Outcome, Stage
from zhengzi_loadtests.scenarios import Answers, Arrival, schedule

OBJECTIVE = Objective(short_seconds=0.5, long_seconds=10)


def stage(*outcomes, rate=1):
    return Stage(scenario="test", rate=rate, seconds=10, outcomes=list(outcomes))


def served(latency, kind="sentence"):
    return Outcome(kind, 1, latency, 30, None)


def test_the_schedule_offers_the_stated_rate_and_every_kind():
    arrivals = schedule("mixed", rate=10, seconds=10)
    kinds = Counter(arrival.kind for arrival in arrivals)
    assert kinds == {"sentence": 60, "dictionary": 25, "terms": 13, "document": 2}
    assert arrivals == sorted(arrivals) and arrivals[-1].second <= 10


def test_the_objective_judges_each_kind_and_any_failure():
    assert not stage(served(0.4), served(9, "document")).misses(OBJECTIVE)
    assert stage(*[served(0.1)] * 90, *[served(2)] * 2).misses(OBJECTIVE) == [
        "sentence p99 2,000 ms > 500 ms"
    ]
    refused = Outcome("sentence", 1, 0.001, 30, REFUSED)
    assert stage(served(0.1), refused).misses(OBJECTIVE) == ["1 × refused"]


def test_a_backlog_is_not_throughput():
    assert stage(served(19)).elapsed == 20


def test_the_ramp_closes_in_on_capacity():
    def run(rate):
        return stage(served(0.1 if rate <= 45 else 3), rate=rate)

    assert [each.rate for each in load.ramp(run, 8, OBJECTIVE)] == [8, 16, 32, 64, 48, 40, 44]


def test_sentences_come_from_a_file_as_it_was_saved(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_bytes("第一句\t改\r\n\r\n第二句\r\n第二句\r\n".encode("utf_8_sig"))
    assert sorted(workload.sentences(2, path)) == ["第一句", "第二句"]


@pytest.fixture(scope="module")
def answers(server_url):
    with Client(server_url) as client:
        return Answers.collect(client, workload.sentences(6), "law")


@pytest.mark.parametrize("kind", ["query", "dictionary", "terms", "bulk", "document"])
def test_each_kind_of_call_expects_what_the_server_says(server_url, answers, kind, monkeypatch):
    monkeypatch.setattr("zhengzi_loadtests.scenarios._DOCUMENT_CHARACTERS", 200)
    monkeypatch.setattr("zhengzi_loadtests.scenarios._BULK_SENTENCES", 5)
    texts, keywords, expected = answers.call(Arrival(0, kind, 1))
    with Client(server_url) as client:
        assert [result.text for result in client.correct(texts, **keywords)] == expected


@pytest.mark.parametrize(("options", "status"), [("--p99-ms=60000", 0), ("--p99-ms=0.001", 1)])
def test_a_brief_run(server_url, tmp_path, capsys, monkeypatch, options, status):
    monkeypatch.setattr(load, "POOL_SENTENCES", 6)
    report = tmp_path / "report.html"
    arguments = [f"--url={server_url}", "--rate=5", "--seconds=1", f"--report={report}", options]
    assert load.main(arguments) == status
    assert "| interactive | 5         | sentence | 4 " in capsys.readouterr().out
    page = report.read_text("utf-8")
    assert "<svg" in page and ("was missed" in page) == bool(status)


def test_distributed_workers_share_the_schedule_and_check_content(server_url, answers, tmp_path):
    tampered = asdict(answers)
    tampered["corrected"]["query"] = {"天气预报": "别的答案"}
    (tmp_path / "answers.json").write_text(json.dumps(tampered))
    arguments = argparse.Namespace(
        url=[server_url], seconds=1, call_timeout=30, retries=0, workers=2
    )
    result = load.run_stage(arguments, tmp_path, "interactive", 10)
    labels = Counter(outcome.label for outcome in result.outcomes)
    assert labels == {"sentence": 8, f"query ({WRONG})": 2}
