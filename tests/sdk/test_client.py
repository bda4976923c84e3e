import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from zhengzi import (
    AsyncClient,
    Client,
    Correction,
    DeadlineExceededError,
    InputTooLargeError,
    InvalidInputError,
    SetupError,
    UnknownDictionaryError,
    ZhengziError,
    job,
    limits,
)
from zhengzi_loadtests import workload

WRONG, RIGHT = "请大家尊守交通规则。", "请大家遵守交通规则。"


@pytest.fixture
def client(connect, server_url):
    return connect(server_url)


def test_a_text_gives_a_correction(client):
    client.wait_until_ready()
    result = client.correct(f"🎉 {WRONG}\r\n")
    assert result.text == f"🎉 {RIGHT}\r\n"
    (edit,) = result.edits
    assert (edit.start, edit.end, edit.original, edit.replacement) == (5, 6, "尊", "遵")
    assert edit.reason == "model"


def test_a_list_gives_a_list_in_order(client, small_requests):
    texts = [WRONG + "谢谢。", "", "\0", WRONG]
    results = client.correct(iter(texts))
    assert [result.text for result in results] == [RIGHT + "谢谢。", "", "\0", RIGHT]
    assert client.correct([]) == []
    assert client.correct("") == Correction("", ())


def test_server_and_embedded_agree(client, embedded):
    texts = workload.sentences(12)
    assert client.correct(texts, terms=["会场纪律"]) == embedded.correct(texts, terms=["会场纪律"])


def test_options_reach_the_decoder(client):
    assert (
        client.correct("请登录星澜云书查看账单。", terms="星澜云枢").text
        == "请登录星澜云枢查看账单。"
    )
    assert client.correct(WRONG, min_confidence=1).text == WRONG
    assert client.correct("注意出行安权。", similarity="sound").text == "注意出行安全。"
    assert client.correct("注意出行安权。", similarity="shape").text == "注意出行安权。"


def test_dictionaries_are_listed_and_usable(client):
    offered = {info.name: info for info in client.dictionaries()}
    assert offered["law"].size > 0 and offered["law"].version and offered["law"].error is None
    assert client.correct(WRONG, dictionary=["law", "med"]).text == RIGHT


@pytest.mark.parametrize(
    ("text", "keywords", "error", "cause"),
    [
        (WRONG, {"dictionary": "../law"}, UnknownDictionaryError, r"\.\./law"),
        (WRONG, {"latin": True}, SetupError, "(?i)latin"),
        (WRONG, {"dictionaries": "law"}, InvalidInputError, "unknown option 'dictionaries'"),
        (WRONG, {"timeout": 0}, InvalidInputError, "timeout"),
        (WRONG, {"terms": ["词"] * (limits.MAX_TERMS + 1)}, InputTooLargeError, "terms"),
        (["好", "坏\udc80"], {}, InvalidInputError, "text 1 is not valid UTF-8"),
        (["好", None], {}, InvalidInputError, "text 1 must be a str"),
        (WRONG.encode(), {}, InvalidInputError, "not bytes"),
    ],
)
def test_errors_are_the_same_by_every_route(client, embedded, text, keywords, error, cause):
    for route in client, embedded:
        with pytest.raises(error, match=cause):
            route.correct(text, **keywords)


def test_a_text_past_the_request_limit_is_split(client):
    padding = "-" * (limits.MAX_CHARACTERS + 1)
    progress = []
    result = client.correct(f"{WRONG}{padding}\n{WRONG}", progress=lambda *p: progress.append(p))
    assert result.text == f"{RIGHT}{padding}\n{RIGHT}"
    assert progress == sorted(progress) and progress[-1][0] == progress[-1][1] > progress[0][0]


def test_splitting_never_changes_the_edits(embedded, monkeypatch):
    prose = workload.sentences(45)
    unpunctuated = "".join(prose[10:]).replace("，", "").replace("。", " ")
    text = f"{''.join(prose[:5])}“{prose[5]}{prose[6]}”\r\n```\n{WRONG}\n```\n{unpunctuated}"
    whole = embedded.correct(text)
    monkeypatch.setattr(job, "REQUEST_CHARACTERS", 1000)
    assert len(unpunctuated) > 1000 and len(whole.edits) > 10
    assert embedded.correct(text) == whole


def test_threads_share_a_client_without_mixing_answers(server_url):
    texts = [f"第{number}条：{WRONG}" for number in range(24)]
    with Client(server_url) as client, ThreadPoolExecutor(8) as pool:
        results = [result.text for result in pool.map(client.correct, texts)]
    assert results == [text.replace(WRONG, RIGHT) for text in texts]


def test_cancelling_an_async_call_stops_its_requests(new_gate, small_requests, loop):
    gate = new_gate()

    async def cancel_early():
        async with AsyncClient(gate.url, concurrency=2) as client:
            call = asyncio.create_task(
                client.correct([WRONG] * 50, progress=lambda *_: call.cancel())
            )
            with pytest.raises(asyncio.CancelledError):
                await call
            await asyncio.sleep(0.3)

    loop.run_until_complete(cancel_early())
    assert len(gate.requests) <= 4


def test_the_timeout_covers_the_whole_call(client, embedded, small_requests):
    for route in client, embedded:
        with pytest.raises(DeadlineExceededError):
            route.correct([WRONG] * 2000, timeout=0.2)


def test_a_closed_client_says_so(client):
    client.close()
    with pytest.raises(ZhengziError, match="closed"):
        client.correct(WRONG)


def imported_by(code):
    script = f"import sys, zhengzi; {code}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_is_light():
    assert not imported_by("import zhengzi.wire") & {"grpc", "numpy", "onnxruntime", "torch"}


def test_embedded_use_takes_a_file_and_imports_neither_grpc_nor_torch(export_folder, tmp_path):
    words = tmp_path / "brands.txt"
    words.write_text("星澜云枢\n", encoding="utf-8")
    code = (
        f"zhengzi.Client.embedded(dictionaries={str(words)!r}).correct('好', dictionary='brands')"
    )
    assert not imported_by(code) & {"grpc", "torch"}
