"""Retries, balancing and partial failure, through gates in front of the real server."""

import socket
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme

from zhengzi import (
    AuthenticationError,
    Client,
    InvalidFileError,
    InvalidInputError,
    OverloadedError,
    ServerError,
    Tls,
    UnavailableError,
)

WRONG, RIGHT = "请大家尊守交通规则。", "请大家遵守交通规则。"
OVERLOADED = "UNAVAILABLE", "overloaded: the queue is full"


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.mark.parametrize(
    "refusal",
    [
        OVERLOADED,
        ("UNAVAILABLE", "Exceeds maximum queue size"),
        ("INTERNAL", "Stub process 'corrector_0_0' is not healthy."),
        ("CANCELLED", "Cancelling all calls"),
    ],
)
def test_passing_failures_are_retried(connect, new_gate, refusal):
    gate = new_gate()
    gate.refusal = lambda call: call <= 2 and refusal
    assert connect(gate.url).correct(WRONG).text == RIGHT
    assert len(gate.requests) == 3


@pytest.mark.parametrize(
    ("refusal", "error"),
    [
        (("UNAVAILABLE", "This protocol is restricted, expecting header 'x'"), AuthenticationError),
        (("INVALID_ARGUMENT", "invalid_input: no"), InvalidInputError),
        (("INTERNAL", "internal: no"), ServerError),
    ],
)
def test_lasting_failures_are_not_retried(connect, new_gate, refusal, error):
    gate = new_gate()
    gate.refusal = lambda call: refusal
    with pytest.raises(error):
        connect(gate.url).wait_until_ready()
    assert len(gate.requests) == 1


@pytest.mark.parametrize("retries", [0, 2])
def test_retries_are_bounded_by_their_number(connect, new_gate, retries):
    gate = new_gate()
    gate.refusal = lambda call: OVERLOADED
    with pytest.raises(OverloadedError):
        connect(gate.url, retries=retries).correct(WRONG)
    assert len(gate.requests) == 1 + retries


def test_retries_are_bounded_by_the_deadline_and_report_the_cause(connect, dead_url):
    with pytest.raises(UnavailableError, match=dead_url):
        connect(dead_url, retries=10**6).correct(WRONG, timeout=0.5)


def test_waiting_outlasts_the_retries(connect, new_gate):
    gate = new_gate()
    gate.refusal = lambda call: call <= 3 and ("UNAVAILABLE", "starting")
    connect(gate.url, retries=0).wait_until_ready()
    assert len(gate.requests) == 4


def test_a_call_under_way_outlasts_the_retries(connect, new_gate, small_requests):
    gate = new_gate()
    gate.refusal = lambda call: 2 <= call <= 4 and OVERLOADED
    results = connect(gate.url, retries=1, concurrency=1).correct([WRONG] * 2)
    assert [result.text for result in results] == [RIGHT] * 2


def test_calls_are_balanced_and_survive_a_replica(connect, new_gate):
    gates = new_gate(), new_gate()
    client = connect([gate.url for gate in gates], retries=0)
    for _ in range(4):
        client.correct(WRONG)
    assert [len(gate.requests) for gate in gates] == [2, 2]
    gates[0].server.stop(None).wait()
    assert [client.correct(WRONG).text for _ in range(4)] == [RIGHT] * 4


def test_one_name_with_several_addresses_is_balanced(connect, new_gate):
    gates = new_gate(), new_gate()
    client = connect(f"ipv4:{gates[0].url},{gates[1].url}")
    for _ in range(8):
        client.correct("")
    assert all(gate.requests for gate in gates)


@pytest.mark.parametrize("concurrency", [1, 2])
def test_a_failed_list_hands_over_what_was_finished(connect, new_gate, small_requests, concurrency):
    gate = new_gate()
    gate.refusal = lambda call: call > 4 and ("INTERNAL", "internal: broken")
    texts = [f"{number}：{WRONG}" for number in range(9)]
    with pytest.raises(ServerError, match="of 9 texts were finished") as caught:
        connect(gate.url, concurrency=concurrency).correct(texts)
    finished = caught.value.finished
    assert 3 <= len(finished) <= 4
    assert all(result.text == f"{index}：{RIGHT}" for index, result in finished.items())


def test_half_a_document_is_never_passed_off_as_finished(connect, new_gate, small_requests):
    gate = new_gate()
    gate.refusal = lambda call: call > 1 and ("INTERNAL", "internal: broken")
    with pytest.raises(ServerError) as caught:
        connect(gate.url, concurrency=1).correct([WRONG + "\n" * 5000 + WRONG])
    assert caught.value.finished == {}


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"url": "http://localhost:8001"}, InvalidInputError, "HOST:PORT"),
        ({"url": []}, InvalidInputError, "HOST:PORT"),
        ({"api_key": "密\n"}, InvalidInputError, "ASCII"),
        ({"tls": Tls(certificate=__file__)}, InvalidInputError, "its key"),
        ({"tls": Tls(ca="missing.pem")}, InvalidFileError, r"missing\.pem"),
        ({"tls": Tls(ca=__file__)}, InvalidFileError, "not a PEM"),
    ],
)
def test_bad_settings_fail_before_any_call(arguments, error, cause):
    with pytest.raises(error, match=cause):
        Client(**arguments)


@pytest.mark.parametrize(
    ("host", "trusted", "cause"),
    [("127.0.0.1", False, "not trusted"), ("other.test", True, "another host")],
)
def test_a_wrong_server_certificate_is_an_authentication_error(
    connect, tmp_path, host, trusted, cause
):
    authority = trustme.CA()
    (authority if trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert(host)
    identity = issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes()
    server = grpc.server(ThreadPoolExecutor(1))
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([identity]))
    server.start()
    try:
        with pytest.raises(AuthenticationError, match=cause):
            connect(f"127.0.0.1:{port}", tls=Tls(ca=tmp_path / "ca.pem"), retries=0).correct(WRONG)
    finally:
        server.stop(None)
