"""TLS, mutual TLS and the key, on a real server."""

from dataclasses import replace

import pytest
import trustme

from zhengzi import AuthenticationError, Client, Tls, UnavailableError
from zhengzi_server.local import local_server

KEY = "c2VjcmV0:a,b=="


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, export_folder):
    folder = tmp_path_factory.mktemp("access") / "证书"
    folder.mkdir()
    authority = trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    for name, issuer in (("server", authority), ("client", authority), ("other", trustme.CA())):
        issued = issuer.issue_cert("127.0.0.1")
        issued.cert_chain_pems[0].write_to_path(folder / f"{name}.pem")
        issued.private_key_pem.write_to_path(folder / f"{name}.key")
    (folder / "key").write_text(f"{KEY}\r\n", encoding="utf-8-sig")
    with local_server(
        f"--tls-cert={folder}/server.pem",
        f"--tls-key={folder}/server.key",
        f"--tls-client-ca={folder}/ca.pem",
        f"--api-key-file={folder}/key",
    ) as server:
        certificate, key = folder / "client.pem", folder / "client.key"
        yield server.url, Tls(ca=folder / "ca.pem", certificate=certificate, key=key)


def test_the_right_certificate_and_key_are_served(guarded):
    url, tls = guarded
    with Client(url, tls=tls, api_key=KEY) as client:
        assert client.correct("你好").text == "你好"


@pytest.mark.parametrize("key", [None, "wrong", KEY[:-1], "c2VjcmV0"])
def test_any_other_key_is_an_authentication_error(guarded, key):
    url, tls = guarded
    with Client(url, tls=tls, api_key=key) as client, pytest.raises(AuthenticationError):
        client.correct("你好")


def test_callers_without_a_trusted_certificate_cannot_connect(guarded):
    url, tls = guarded
    folder = tls.ca.parent
    untrusted = replace(tls, certificate=folder / "other.pem", key=folder / "other.key")
    for attempt in (False, Tls(ca=tls.ca), untrusted):
        with (
            Client(url, tls=attempt, api_key=KEY, retries=0) as client,
            pytest.raises((UnavailableError, AuthenticationError)),
        ):
            client.correct("你好")
