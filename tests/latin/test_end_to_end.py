"""Latin edits beside Chinese ones, through every door."""

import pytest

from zhengzi import Client
from zhengzi.errors import SetupError
from zhengzi_server.cli import main
from zhengzi_server.local import local_server

TEXT = "😀痰培养检出Klebsiela pneumoniae，建议按装呼吸机。\n对vancomycinn敏感。"
EXPECTED = "😀痰培养检出Klebsiella pneumoniae，建议安装呼吸机。\n对vancomycin敏感。"


@pytest.fixture(scope="module", params=["embedded", "server"])
def client(request, export_folder, latin_folder):
    if request.param == "embedded":
        with Client.embedded(latin=latin_folder) as client:
            yield client
    else:
        with local_server("--latin", str(latin_folder)) as server, Client(server.url) as client:
            yield client


def test_latin_and_chinese_edits_share_offsets(client):
    result = client.correct(TEXT, latin=True)
    assert result.text == EXPECTED
    assert [(TEXT[edit.start : edit.end], edit.reason) for edit in result.edits] == [
        ("Klebsiela", "latin"),
        ("按", "model"),
        ("vancomycinn", "latin"),
    ]


def test_latin_is_off_unless_asked_for(client):
    assert [edit.original for edit in client.correct(TEXT).edits] == ["按"]


def test_an_english_report_takes_the_callers_terms(client):
    result = client.correct(
        "Culture grew Wohlfahrtimonas, suceptible to meropenum.",
        terms=["Wohlfahrtiimonas", "meropenum"],
        latin=True,
    )
    assert result.text == "Culture grew Wohlfahrtiimonas, susceptible to meropenum."


def test_the_command_line(export_folder, latin_folder, capsys):
    assert main(["correct", TEXT, "--latin", str(latin_folder), "--format", "text"]) == 0
    assert capsys.readouterr().out.rstrip("\n") == EXPECTED


def test_asking_without_a_model_is_a_clear_error(embedded, server_url):
    with Client(server_url) as remote:
        for client in embedded, remote:
            with pytest.raises(SetupError, match=r"(?i)latin"):
                client.correct(TEXT, latin=True)
