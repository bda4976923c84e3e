import socket

import pytest

from zhengzi import Client, OverloadedError
from zhengzi_server.cli import main
from zhengzi_server.demo import show_examples


@pytest.mark.parametrize(
    "command", ["correct", "serve", "health", "export", "evaluate", "dictionary", "latin", "train"]
)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: zhengzi {command}")


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out.startswith("zhengzi 0.")


def test_health_needs_every_server_to_answer(server_url, capsys):
    assert main(["health", "--url", server_url, "--wait"]) == 0
    assert f"{server_url}: healthy" in capsys.readouterr().out
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert main(["health", "--url", server_url, "--url", dead]) == 1
    assert dead in capsys.readouterr().err


def test_a_busy_server_is_healthy(server_url, monkeypatch, capsys):
    def refuse(*_, **__):
        raise OverloadedError("full")

    monkeypatch.setattr(Client, "correct", refuse)
    assert main(["health", "--url", server_url]) == 0
    assert "overloaded" in capsys.readouterr().out


def test_the_demo_shows_what_its_titles_say(server_url, capsys):
    with Client(server_url) as client:
        show_examples(client)
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert [line for line in lines if line.startswith("+")] == [
        "+ 请大家遵守交通规则，注意出行安全。",
        "+ 会议已经结束，请各位有序离场。",
        "+ 升级到 Python 3.12 以后🎉，需要重新安装依赖。",
        "+ 请登录星澜云枢查看本月账单。",
    ]
