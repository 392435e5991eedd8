"""HTTP/1.1 as clients and proxies really speak it, byte by byte over a socket."""

import asyncio
import gzip
import http.client
import json
import random
import socket
import struct
import time
from contextlib import asynccontextmanager
from itertools import takewhile

import pytest
import websockets

from azul.service.transport.http import HttpListener, connection
from azul.service.transport.http.exchange import Exchange
from tests.service.support import WAIT
from tests.service.test_http import call, ok

CREATE = "/azul.v1.MatchService/CreateMatch"


def head(line, **headers):
    lines = [line, "Host: localhost", *(f"{k.replace('_', '-')}: {v}" for k, v in headers.items())]
    return ("\r\n".join(lines) + "\r\n\r\n").encode()


def post(path, fields, version="1.1", **headers):
    body = json.dumps(fields).encode()
    line = f"POST {path} HTTP/{version}"
    return head(line, Content_Type="application/json", Content_Length=len(body), **headers) + body


class Socket:
    def __init__(self, server):
        host, port = server.http_address.split(":")
        self.socket = socket.create_connection((host, int(port)), WAIT)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.send, self.file = self.socket.sendall, self.socket.makefile("rb")

    def reply(self, has_body=True):
        status = int(self.file.readline().split()[1])
        headers = http.client.parse_headers(self.file)
        return status, headers, self.file.read(int(headers.get("content-length", 0)) * has_body)

    def seats(self):
        status, _, body = self.reply()
        assert status == 200, body
        return len(json.loads(body)["match"]["seats"])

    def is_closed(self):
        return self.file.read(1) == b""


@pytest.fixture
def client(azul_server):
    logged = len(azul_server.log)
    opened = Socket(azul_server)
    with opened.socket, opened.file:
        yield opened
    assert '"level": "error"' not in azul_server.log[logged:]


def test_pipelined_requests_are_answered_in_order_however_they_are_cut(client):
    rng = random.Random(1)
    players = [rng.randint(2, 4) for _ in range(40)]
    data = b"".join(post(CREATE, {"players": count}) for count in players)
    while data:
        size = rng.choice([1, 2, 7, 60, 900])
        client.send(data[:size])
        data = data[size:]
    assert [client.seats() for _ in players] == players


def test_a_request_behind_a_waiting_poll_is_answered_after_it(client, wire):
    match_id = wire.CreateMatch().match.id
    poll = post("/azul.v1.MatchService/PollEvents", {"matchId": match_id, "waitSeconds": 0.1})
    client.send(poll + post(CREATE, {"players": 3}) * 3)
    assert json.loads(client.reply()[2]) == {"frames": [], "over": False}
    assert [client.seats() for _ in range(3)] == [3, 3, 3]
    client.send(post(CREATE, {}))
    assert client.seats() == 2


def test_a_chunked_body_is_read_and_its_trailers_are_no_headers(client):
    start = head(
        f"POST {CREATE} HTTP/1.1", Content_Type="application/json", Transfer_Encoding="chunked"
    )
    chunks = b'5;note=x\r\n{"pla\r\n9\r\nyers": 4}\r\n0\r\nContent-Type: text/plain\r\n\r\n'
    client.send((start + chunks) * 2)
    assert [client.seats(), client.seats()] == [4, 4]


OFFER_OF_HTTP2 = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2_Settings": ""}


@pytest.mark.parametrize("offer", [{}, OFFER_OF_HTTP2], ids=["plain", "offers HTTP/2"])
def test_a_client_that_waits_to_send_its_body_is_told_once_to_go_on(client, offer):
    request = post(CREATE, {"players": 3}, Expect="100-continue", **offer)
    client.send(request[:-14])
    assert client.reply()[0] == 100
    client.send(request[-14:])
    assert client.seats() == 3


def test_an_offer_of_http2_is_ignored_and_the_body_is_kept(client):
    client.send(post(CREATE, {"players": 3}, **OFFER_OF_HTTP2) * 2)
    assert [client.seats(), client.seats()] == [3, 3]


def test_a_client_of_http_1_0_is_never_told_to_go_on(client):
    client.send(post(CREATE, {"players": 3}, "1.0", Expect="100-continue"))
    assert client.seats() == 3


def test_a_client_that_shuts_its_sending_side_gets_its_answers(client, wire):
    poll = {"matchId": wire.CreateMatch().match.id, "waitSeconds": 0.3}
    client.send(post(CREATE, {"players": 3}) + post("/azul.v1.MatchService/PollEvents", poll))
    client.socket.shutdown(socket.SHUT_WR)
    assert (client.seats(), client.reply()[0], client.is_closed()) == (3, 200, True)


def test_a_request_that_is_cut_short_has_no_effect(client, wire):
    token = "the token of a cut request"
    client.send(post(CREATE, {"creatorToken": token}).replace(b"Length: ", b"Length: 1"))
    client.socket.shutdown(socket.SHUT_WR)
    assert client.is_closed()
    assert not wire.ListMatches(creator_token=token).matches


@pytest.mark.parametrize("hosts", [b"", b"Host: localhost\r\n" * 2], ids=["none", "two"])
def test_a_request_needs_one_host(client, hosts):
    client.send(post(CREATE, {}).replace(b"Host: localhost\r\n", hosts))
    assert client.reply()[0] == 400


@pytest.mark.parametrize("path", ["/", "/healthz", "/openapi.json", "/nothing"])
def test_head_gives_the_headers_of_get_and_no_body(client, path):
    client.send(head(f"HEAD {path} HTTP/1.1") + head(f"GET {path} HTTP/1.1"))
    status, headers, _ = client.reply(has_body=False)
    status_of_get, _, body = client.reply()
    assert (status, int(headers["content-length"])) == (status_of_get, len(body))


@pytest.mark.parametrize(
    "target",
    [f"{CREATE}?cache=1", f"http://localhost{CREATE}", CREATE.replace("Match", "%4Datch")],
)
def test_a_path_may_have_a_query_a_host_or_escapes(client, target):
    client.send(post(target, {}))
    assert client.seats() == 2


@pytest.mark.parametrize("headers", [{"Origin": "http://localhost \t"}, {"Connect_Timeout_Ms": ""}])
def test_a_header_may_be_empty_or_end_in_spaces(client, headers):
    client.send(post(CREATE, {}, **headers))
    assert client.seats() == 2


@pytest.mark.parametrize(
    ("members", "seats"), [([], 2), ([b'{"players": 3}'], 3), ([b'{"play', b'ers": 4}'], 4)]
)
def test_a_gzip_body_may_have_no_member_or_several(client, members, seats):
    body = b"".join(map(gzip.compress, members))
    headers = {"Content_Type": "application/json", "Content_Encoding": "GZip"}
    client.send(head(f"POST {CREATE} HTTP/1.1", Content_Length=len(body), **headers) + body)
    assert client.seats() == seats


@pytest.mark.parametrize("how", [{"version": "1.0"}, {"Connection": "close"}])
def test_a_connection_that_is_not_kept_alive_ends_after_its_reply(client, how):
    client.send(post(CREATE, {}, **how))
    status, headers, _ = client.reply()
    assert (status, headers["connection"], client.is_closed()) == (200, "close", True)


@pytest.mark.parametrize(
    "data",
    [
        b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
        b"\x16\x03\x01\x02\x00\x01",
        head("POST / HTTP/1.1", Content_Length=-1),
        head("POST / HTTP/1.1", Content_Length=1, Transfer_Encoding="chunked"),
        head("CONNECT localhost:1 HTTP/1.1"),
        b"GET / HTTP/1.1\r\nCookie: " + b"x" * (2**16 - 23),
    ],
    ids=["gRPC", "TLS", "negative length", "two lengths", "CONNECT", "long header"],
)
def test_what_is_no_request_is_refused_and_ends_the_connection(client, data):
    client.send(data)
    assert (client.reply()[0], client.is_closed()) == (400, True)


def test_the_connection_outlives_a_body_that_is_too_long(client):
    client.send(post(CREATE, {"record": "x" * 10 * 2**20}) + post(CREATE, {}))
    status, _, body = client.reply()
    assert (status, json.loads(body)["message"]) == (429, "a request has at most 1048576 bytes")
    assert client.seats() == 2


@pytest.mark.parametrize(
    ("accepted", "packed"), [("br, gzip", True), ("gzip;q=0.5", True), ("gzip;q=0", False)]
)
def test_a_long_reply_is_compressed_for_a_client_that_takes_gzip(client, wire, accepted, packed):
    table = wire.start()
    wire.move(table, 10)
    replay = ("/azul.v1.MatchService/Replay", {"matchId": table.id})
    client.send(post(*replay) + post(*replay, Accept_Encoding=accepted))
    plain, (_, headers, body) = client.reply()[2], client.reply()
    assert ("content-encoding" in headers) == packed
    assert (gzip.decompress(body) if packed else body) == plain


def test_a_stream_sends_its_headers_at_once_and_leaves_the_connection_usable(client, wire):
    created = wire.CreateMatch()
    body = json.dumps({"matchId": created.match.id}).encode()
    line, kind = "POST /azul.v1.MatchService/WatchMatch HTTP/1.1", "application/connect+json"
    client.send(head(line, Content_Type=kind, Content_Length=5 + len(body)))
    client.send(struct.pack(">BI", 0, len(body)) + body)
    assert client.reply()[1]["transfer-encoding"] == "chunked"
    wire.AbortMatch(match_id=created.match.id, creator_token=created.creator_token)
    chunks = []
    while size := int(client.file.readline(), 16):
        chunks.append(client.file.read(size + 2)[:-2])
    assert client.file.readline() == b"\r\n"
    assert b'"ended"' in chunks[-2] and chunks[-1] == b"\2\0\0\0\2{}"
    client.send(post(CREATE, {}))
    assert client.seats() == 2


def test_a_waiting_call_whose_connection_is_reset_gives_its_place_back(start_azul_server):
    server = start_azul_server("--max-streams", "1", http=True)
    wish = {"matchId": ok(server, "CreateMatch")["match"]["id"]}

    def soon(status):
        deadline = time.monotonic() + WAIT
        while call(server, "PollEvents", wish | {"waitSeconds": 0.001})[0] != status:
            assert time.monotonic() < deadline

    waiting = Socket(server)
    with waiting.socket, waiting.file:
        waiting.send(post(CREATE, {}))  # once it is accepted, no new connection overtakes it
        assert waiting.seats() == 2
        waiting.send(post("/azul.v1.MatchService/PollEvents", wish | {"waitSeconds": 60}))
        soon(429)
        waiting.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    soon(200)


# The rest need a faster clock than a real server has, so they run the listener in this process.


@asynccontextmanager
async def connected(handler):
    listener = HttpListener(lambda *asgi: handler(Exchange(*asgi)))
    bound = socket.create_server(("127.0.0.1", 0))
    await listener.start(bound)
    reader, writer = await asyncio.open_connection(*bound.getsockname())
    try:
        async with asyncio.timeout(WAIT):
            yield listener, reader, writer
    finally:
        writer.close()
        await listener.stop(1)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "PATIENCE_SECONDS", 0.02)


@pytest.mark.parametrize(
    "sent", [b"", b"GET / HT", head("POST / HTTP/1.1", Content_Length=9) + b"half"]
)
def test_a_connection_that_is_idle_or_stuck_in_a_request_is_closed(impatient, sent):
    async def wait_for_the_body(exchange):
        while (await exchange.receive()).get("more_body"):
            pass

    async def run():
        async with connected(wait_for_the_body) as (_, reader, writer):
            writer.write(sent)
            return await reader.read()

    assert asyncio.run(run()) == b""


def test_a_slow_answer_is_waited_for(impatient):
    async def slowly(exchange):
        await asyncio.sleep(5 * connection.PATIENCE_SECONDS)
        await exchange.respond(200, body=b"done")

    async def run():
        async with connected(slowly) as (_, reader, writer):
            writer.write(head("GET / HTTP/1.1"))
            return await reader.read()

    assert asyncio.run(run()).endswith(b"done")


def test_a_stream_waits_for_a_reader_that_is_behind_and_loses_nothing():
    pieces, sent = [bytes([number]) * 2**18 for number in range(200)], []

    async def stream(exchange):
        await exchange.begin(200, [(b"content-length", b"%d" % (200 * 2**18))])
        for piece in pieces:
            await exchange.write(piece, last=piece is pieces[-1])
            sent.append(piece)

    async def run():
        async with connected(stream) as (_, reader, writer):
            writer.write(head("GET / HTTP/1.0"))
            await reader.readuntil(b"\r\n\r\n")
            await asyncio.sleep(0.05)
            assert len(sent) < len(pieces) / 2
            return await reader.read()

    assert asyncio.run(run()) == b"".join(pieces)


def test_a_websocket_is_written_at_once_only_while_its_reader_keeps_up():
    texts, written = [b"%d" % number * 2**17 for number in range(10, 210)], []

    async def stream(exchange):
        await exchange.receive()
        await exchange.send({"type": "websocket.accept"})
        write_at_once = exchange.scope["extensions"][connection.CONNECTION].write_at_once
        written.extend(takewhile(write_at_once, texts))
        await exchange.send({"type": "websocket.close"})
        written.extend(takewhile(write_at_once, texts))

    async def run():
        async with connected(stream) as (_, _, writer):
            url = "ws://{}:{}".format(*writer.get_extra_info("peername"))
            async with websockets.connect(url, proxy=None) as reading:
                return [text.encode() async for text in reading]

    assert asyncio.run(run()) == written
    assert 0 < len(written) < len(texts) / 2


def test_a_websocket_is_read_no_further_while_messages_wait_and_loses_none():
    texts, waiting = [str(number) * 2**17 for number in range(10, 110)], []

    async def slowly(exchange):
        await exchange.receive()
        await exchange.send({"type": "websocket.accept"})
        await asyncio.sleep(0.05)
        for _ in texts:
            waiting.append(exchange.scope["extensions"][connection.CONNECTION].queue.qsize())
            text = (await exchange.receive())["text"]
            await exchange.send({"type": "websocket.send", "text": text[:2]})
        await exchange.send({"type": "websocket.close"})

    async def run():
        async with connected(slowly) as (_, _, writer):
            url = "ws://{}:{}".format(*writer.get_extra_info("peername"))
            async with websockets.connect(url, proxy=None, max_queue=None) as talking:
                for text in texts:
                    await talking.send(text)
                return [text async for text in talking]

    assert asyncio.run(run()) == [text[:2] for text in texts]
    assert max(waiting) < 10


def test_a_client_that_asks_but_never_reads_gets_few_answers_and_is_dropped(impatient):
    answered = []

    async def answer(exchange):
        answered.append(exchange.path)
        await exchange.respond(200, body=bytes(2**20))

    async def run():
        async with connected(answer) as (listener, _, writer):
            writer.write(head("GET / HTTP/1.1") * 200)
            while not answered or listener.server_state.connections:
                await asyncio.sleep(0.01)

    asyncio.run(run())
    assert len(answered) < 50


def test_a_stop_answers_the_request_under_way_and_then_closes():
    async def run():
        arrived = asyncio.Event()

        async def slowly(exchange):
            arrived.set()
            await asyncio.sleep(0.3)
            await exchange.respond(200, body=b"done")

        async with connected(slowly) as (listener, reader, writer):
            writer.write(head("GET / HTTP/1.1"))
            await arrived.wait()
            await listener.stop(WAIT)
            return await reader.read()

    assert asyncio.run(run()).endswith(b"done")
