"""What connect-web does not use of gRPC-Web. clients/web/tests/grpc-web.test.js has the rest."""

import base64
import gzip
import re
import struct

import pytest

from azul.v1 import match_service_pb2 as pb
from tests.service.test_http import request


def envelope(message, flags=0):
    return struct.pack(">BI", flags, len(message)) + message


def call(server, name, body, content_type="application/grpc-web+proto", **headers):
    """The reply's messages, and its trailers."""
    path = f"/azul.v1.MatchService/{name}"
    data = request(server, "POST", path, body, content_type=content_type, **headers).read()
    if content_type.endswith("text"):  # each piece has its own padding
        data = b"".join(map(base64.b64decode, re.findall(b"[^=]+=*", data)))
    messages = []
    while data[0] == 0:
        end = 5 + int.from_bytes(data[1:5])
        messages.append(data[5:end])
        data = data[end:]
    assert data == envelope(data[5:], 128)
    return messages, dict(line.split(": ") for line in data[5:].decode().splitlines())


def test_a_stream_is_served_in_base64(azul_server, wire):
    table = wire.start()
    wire.Resign(match_id=table.id, token=table.tokens[0])
    body = base64.b64encode(envelope(wire.request("WatchMatch", match_id=table.id)))
    messages, trailers = call(azul_server, "WatchMatch", body, "application/grpc-web-text")
    assert [pb.WatchMatchResponse.FromString(each).event for each in messages] == wire.events(table)
    assert trailers == {"grpc-status": "0"}


def test_a_message_may_be_compressed(azul_server, wire):
    body = envelope(gzip.compress(wire.request("CreateMatch", players=3)), 1)
    (reply,), _ = call(azul_server, "CreateMatch", body, grpc_encoding="gzip")
    assert len(pb.CreateMatchResponse.FromString(reply).match.seats) == 3


@pytest.mark.parametrize("name", ["PollEvents", "WatchMatch"])
def test_a_call_ends_when_its_timeout_passes(azul_server, wire, name):
    body = envelope(wire.request(name, match_id=wire.CreateMatch().match.id))
    messages, trailers = call(azul_server, name, body, grpc_timeout="20m")
    assert (messages, trailers["grpc-status"]) == ([], "4")


@pytest.mark.parametrize("body", [b"", b"\0\0\0\0\5abc", envelope(b"") * 2, envelope(b"\xff")])
def test_a_body_that_is_not_one_message_is_an_invalid_argument(azul_server, body):
    assert call(azul_server, "CreateMatch", body)[1]["grpc-status"] == "3"
