import re
from types import SimpleNamespace

import pytest

from zhengzi_loadtests.benchmark.__main__ import main
from zhengzi_loadtests.benchmark.bench import Bench


def table(output, title):
    section = output.split(f"## {title}\n")[1].split("##")[0]
    rows = [line.strip("|").split("|") for line in section.splitlines() if line.startswith("|")]
    return {row[0].strip(): [cell.strip() for cell in row[1:]] for row in rows[2:]}


@pytest.fixture
def suite_server(server_url, monkeypatch):
    """The suite's server in place of one more; its dictionary is named law."""
    monkeypatch.setattr(Bench, "server", SimpleNamespace(url=server_url))
    for module in ("bench", "routes", "stages"):
        monkeypatch.setattr(f"zhengzi_loadtests.benchmark.{module}.DICTIONARY", "law")


def test_a_small_run_fills_its_tables(suite_server, capsys):
    assert main(["--section", "routes", "interference", "stages", "--scale", "0.002"]) == 0
    output = capsys.readouterr().out
    routes = table(output, "Routes")
    assert len(routes) == 6
    assert all(re.fullmatch(r"[\d.]+ m?s", cell) for cell in routes["SDK"])
    assert len(table(output, "Interference")) == 3
    stages = table(output, "Stages")
    assert all(float(cell.split()[0].replace(",", "")) > 0 for cell in stages["Decoding"])


def test_a_peer_that_cannot_start_is_reported(suite_server, capsys):
    assert main(["--section=comparison", "--scale=0.002", "--peer-python=false"]) == 1
    assert "--peer-python needs pycorrector" in capsys.readouterr().err
