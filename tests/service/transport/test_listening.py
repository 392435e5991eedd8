"""Which addresses a server listens on, and which keys it can serve TLS with."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPSConnection
from pathlib import Path

import grpc
import pytest

from azul.service.config import ServingError
from azul.service.transport.tls import Tls
from tests.service.support import Wire, log_of, until

MANUAL = (Path(__file__).parents[3] / "docs/apps/operating.md").read_text("utf-8")
needs_openssl = pytest.mark.skipif(not shutil.which("openssl"), reason="it needs openssl")


def has_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        return False
    return True


def accepts(host, address):
    try:
        socket.create_connection((host, int(address.rpartition(":")[2]))).close()
    except ConnectionRefusedError:
        return False
    return True


@pytest.mark.slow
@pytest.mark.skipif(not has_ipv6(), reason="it needs IPv6")
@pytest.mark.parametrize(
    ("host", "ipv4", "ipv6"), [("0.0.0.0", True, False), ("::", True, True), ("::1", False, True)]
)
def test_a_host_means_the_same_for_every_port(start_azul_server, host, ipv4, ipv6):
    flags = ("--host", host, "--open", "--metrics-port", 0)
    server = start_azul_server(*flags, test_mode=False, http=True)
    metrics = until(lambda: log_of(server))[0]["metrics"]
    for address in (server.address, server.http_address, metrics):
        assert (accepts("127.0.0.1", address), accepts("::1", address)) == (ipv4, ipv6), address


def certificate(folder, kind):
    """Made by the manual's command, with that kind of key."""
    command = re.search(r"^openssl req .*?[^\\]$", MANUAL, re.MULTILINE | re.DOTALL)[0]
    assert "rsa:2048" in command
    subprocess.run(
        command.replace("rsa:2048", kind), shell=True, cwd=folder, check=True, capture_output=True
    )
    return folder / "cert.pem", folder / "key.pem"


@needs_openssl
@pytest.mark.parametrize("kind", ["ed25519", "ec -pkeyopt ec_paramgen_curve:P-521"])
def test_a_key_that_grpc_cannot_use_is_refused_at_the_start(tmp_path, kind):
    with pytest.raises(ServingError, match="use one of RSA, P-256, P-384"):
        Tls(*certificate(tmp_path, kind))


@pytest.mark.slow
@needs_openssl
@pytest.mark.parametrize("kind", ["rsa:2048", "ec -pkeyopt ec_paramgen_curve:P-384"])
def test_a_key_that_is_accepted_serves_both_ports(start_azul_server, tmp_path, kind):
    cert, key = certificate(tmp_path, kind)
    server = start_azul_server("--tls-cert", cert, "--tls-key", key, http=True)
    wire = Wire(server, credentials=grpc.ssl_channel_credentials(cert.read_bytes()))
    table = wire.start()
    wire.move(table, 40)
    trust = ssl.create_default_context(cafile=cert)
    headers = {"content-type": "application/json", "origin": f"https://{server.http_address}"}
    with closing(HTTPSConnection(server.http_address, context=trust)) as https:
        for _ in range(2):  # the same connection again, after a reply of many TLS records
            body = f'{{"matchId": "{table.id}"}}'.ljust(200_000)
            https.request("POST", "/azul.v1.MatchService/Replay", body, headers)
            assert https.getresponse().read().count(b'"moved"') == 40
    assert '"level": "error"' not in server.log
