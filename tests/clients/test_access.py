"""Reaching a server: addresses, keys, TLS and limits."""

import socket
import subprocess
import tempfile

import pytest
from grpc import StatusCode

from azul.testing import ServerProcess
from tests.clients.scenes import fails, start_match

KEY = "a-key-that-is-long-enough"


@pytest.fixture(scope="module")
def guarded(page):
    flags = ["--api-key", KEY, "--allow-origin", page, "--max-rate", 5]
    with ServerProcess(*flags, http=True) as process:
        yield process


@pytest.fixture(scope="module")
def encrypted(need, tmp_path_factory):
    """A server with TLS and a key, and the certificate to trust."""
    folder = tmp_path_factory.mktemp("tls")
    cert, key = folder / "cert.pem", folder / "key.pem"
    request = (
        "req -x509 -nodes -newkey rsa:2048 -days 2 -subj /CN=localhost"
        " -addext subjectAltName=DNS:localhost,IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    )
    command = [need("openssl"), *request.split(), "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    with ServerProcess("--tls-cert", cert, "--tls-key", key, "--api-key", KEY) as process:
        yield process, cert


@pytest.fixture(scope="module")
def unix():
    # A socket's path must be short, and pytest's folders are not.
    with tempfile.TemporaryDirectory() as folder, ServerProcess("--unix", f"{folder}/s") as process:
        yield process


@pytest.fixture
def silent_address():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_a_key_is_sent_with_calls_streams_and_stubs(client, guarded):
    for wrong in ("", "another-key"):
        with fails("API_KEY_REQUIRED", StatusCode.UNAUTHENTICATED):
            client.connect_to(guarded, key=wrong).call("create", 7, "")

    match, _ = client.connect_to(guarded, key=f" {KEY} ").call("create", 7, "")
    client.call("join", match, "Ada", "", "")
    client.send("watch", match, "", 0, 1)
    client.expect("event")
    client.expect("ok")


def test_a_seats_token_alone_carries_a_watch_through_a_break(client, guarded):
    with guarded.client(api_key=KEY) as backend:
        match, ada, grace = start_match(backend)
        last = backend.get_match(match).last_event
        client.connect_to(guarded).send("watch", match, ada.token, last, last + 1)
        assert backend.drop_streams(match, wait_for=1) == 1
        grace.resign()
    assert client.expect("event")[0] == str(last + 1)
    client.expect("ok")


def test_a_rate_limit_is_waited_out(client, guarded):
    match, _ = client.connect_to(guarded, key=KEY).call("create", 7, "")
    with fails("RATE_LIMITED", StatusCode.RESOURCE_EXHAUSTED):
        for _ in range(1000):
            client.call("stub", match)
    for _ in range(3):
        assert client.call("get", match, "") == ["0"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_tls_works_with_a_trusted_certificate(native, encrypted, host):
    server, cert = encrypted
    native.connect(server.address.replace("127.0.0.1", host), key=KEY, ca=cert)
    match, _ = native.call("create", 7, "")
    assert native.call("join", match, "Ada", "", "")[0] == "0"


@pytest.mark.parametrize("ca", ["system", ""], ids=["untrusted", "plain"])
def test_tls_refuses_a_certificate_that_is_not_trusted(native, encrypted, ca):
    native.connect(encrypted[0].address, key=KEY, ca=ca, retry_seconds=0)
    with fails("UNSPECIFIED", StatusCode.UNAVAILABLE, "cert" if ca else "cannot reach"):
        native.call("create", 7, "")


def test_a_unix_socket_is_an_address(native, unix):
    match, _ = native.connect(unix.address).call("create", 7, "")
    assert native.call("get", match, "") == ["0"]


def test_a_bad_address_or_key_is_refused_at_once(client, server):
    for address in ("localhost", "grpc://127.0.0.1:1", "127.0.0.1:port"):
        with fails("INVALID_FIELD", StatusCode.INVALID_ARGUMENT, address):
            client.connect(address)
    with fails("INVALID_FIELD", StatusCode.INVALID_ARGUMENT, "API key"):
        client.connect_to(server, key="מפתח")


def test_a_server_that_stays_away_is_named(client, silent_address):
    address = f"http://{silent_address}" if client.name == "browser" else silent_address
    client.connect(address, retry_seconds=0)
    for command in (("get", "m", ""), ("watch", "m", "", 0, 0), ("play", "m", "t", 0)):
        with fails("UNSPECIFIED", StatusCode.UNAVAILABLE, f"cannot reach {address}"):
            client.call(*command)


def test_a_server_that_never_answered_is_not_waited_for_long(everyone, silent_address):
    for client in everyone:
        client.connect(silent_address, retry_seconds=3600).send("get", "m", "")
    for client in everyone:
        with fails("UNSPECIFIED", StatusCode.UNAVAILABLE, "cannot reach"):
            client.read()


def test_a_page_from_another_origin_cannot_call(drivers, azul_server):
    browser = drivers("browser").connect_to(azul_server, retry_seconds=0)
    with fails("UNSPECIFIED", StatusCode.UNAVAILABLE, "cannot reach"):
        browser.call("create", 7, "")
