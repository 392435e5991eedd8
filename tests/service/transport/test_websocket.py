"""What is particular to a WebSocket. The conformance scenarios run over one too."""

import asyncio
import base64
import json
import urllib.request

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from azul.service.config import Config
from azul.service.runtime.server import Server
from azul.service.transport.http import exchange
from tests.service.support import WAIT, Wire, until
from tests.service.test_http import messages, ok, watch


def opened(server, name, first=None, **options):
    url = f"ws://{server.http_address}/azul.v1.MatchService/{name}"
    socket = connect(url, proxy=None, max_queue=None, legacy=True, **options)
    if first is not None:
        socket.send(json.dumps(first))
    return socket


def heard(socket):
    return json.loads(socket.recv(WAIT))


def ending(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(WAIT)
    return closed.value.rcvd.code, closed.value.rcvd.reason


def test_a_whole_game_is_played_and_watched_as_it_is_polled(azul_server, wire):
    table = wire.start(seats=[{}, {"bot": "random"}])
    watching = opened(azul_server, "WatchMatch", {"matchId": table.id, "withState": True})
    playing = opened(
        azul_server, "Play", {"attach": {"matchId": table.id, "token": table.tokens[0]}}
    )
    assert heard(playing)["start"]["seat"] == 0
    while turn := (message := heard(playing)).get("turn"):
        playing.send(
            json.dumps({"answer": {"turn": turn["number"], "move": turn["legalMoves"][0]}})
        )
    assert list(wire.get(table).result.scores) == message["over"]["result"]["scores"]
    assert ending(playing) == (1000, "")
    polled = ok(azul_server, "PollEvents", matchId=table.id, withState=True)
    assert [json.loads(text) for text in watching] == polled["frames"]


@pytest.mark.parametrize("name", ["Play", "PlayMany", "WatchMatch"])
@pytest.mark.parametrize(
    ("sent", "saying"),
    [("{", "line 1"), (b"{}", "must be text"), (json.dumps({"א" * 200: 1}), "has no field")],
    ids=["broken", "binary", "long"],
)
def test_a_message_that_cannot_be_read_ends_the_stream_with_the_cause(
    azul_server, name, sent, saying
):
    socket = opened(azul_server, name)
    socket.send(sent)
    code, reason = ending(socket)
    assert (code, reason.startswith("INVALID_FIELD: "), saying in reason) == (4003, True, True)


def test_a_message_past_the_limit_ends_the_stream(azul_server):
    socket = opened(azul_server, "Play")
    with pytest.raises(ConnectionClosed):
        socket.send(" " * (2**20 + 1))
        socket.recv(WAIT)


@pytest.mark.parametrize(
    ("name", "origin", "status"), [("Play", "https://other.example", 403), ("GetMatch", None, 404)]
)
def test_another_sites_page_and_a_call_that_is_no_stream_get_no_socket(
    azul_server, name, origin, status
):
    with pytest.raises(InvalidStatus) as refused:
        opened(azul_server, name, origin=origin)
    assert refused.value.response.status_code == status


def test_keys_and_limits_hold_and_a_socket_that_leaves_gives_its_place_back(start_azul_server):
    key = "a/key+with=signs?"
    server = start_azul_server("--api-key", key, "--max-streams", 1, http=True)
    table = Wire(server, key).start()
    asked, offer = {"matchId": table.id}, base64.urlsafe_b64encode(key.encode()).decode().strip("=")
    as_a_page = {"subprotocols": ["azul", f"bearer.{offer}"]}

    def is_served(name, first, **options):
        with opened(server, name, first, **options) as socket:
            try:
                return bool(heard(socket))
            except ConnectionClosed:
                return False

    assert ending(opened(server, "WatchMatch", asked))[0] == 4016
    assert ending(opened(server, "WatchMatch", asked, subprotocols=["azul", "bearer.x"]))[0] == 4016
    with opened(server, "WatchMatch", asked, **as_a_page) as first:
        assert (first.subprotocol, heard(first)["event"]["number"]) == ("azul", 1)
        assert ending(opened(server, "WatchMatch", asked, **as_a_page))[0] == 4008
    until(lambda: is_served("Play", {"attach": {**asked, "token": table.tokens[0]}}))
    header = {"authorization": f"Bearer {key}"}
    until(lambda: is_served("WatchMatch", asked, additional_headers=header))
    assert '"level": "error"' not in server.log


def in_this_process(config, use):
    async def run():
        async with Server(config) as server:
            await asyncio.to_thread(use, server)

    asyncio.run(run())


def test_a_silent_stream_gets_heartbeats(monkeypatch):
    def use(server):
        match_id = ok(server, "CreateMatch")["match"]["id"]
        with opened(server, "WatchMatch", {"matchId": match_id}) as socket:
            assert heard(socket) == {}
        with watch(server, match_id) as response:
            assert next(messages(response)) == {}

    monkeypatch.setattr(exchange, "HEARTBEAT_SECONDS", 0.01)
    in_this_process(Config(port=0, http_port=0), use)


def test_a_folders_wheels_are_served_and_no_other_file(tmp_path):
    (tmp_path / "secret.txt").write_text("no")
    wheel = tmp_path / "a-1+x-py3-none-any.whl"

    def use(server):
        def get(path):
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            return opener.open(f"http://{server.http_address}/wheels/{path}").read()

        wheel.write_bytes(bytes(range(256)) * 3000)
        (link,) = get("").decode().split('"')[1::2]
        assert get(link) == wheel.read_bytes()
        with pytest.raises(OSError, match="404"):
            get("secret.txt")

    in_this_process(Config(port=0, http_port=0, wheels=tmp_path, api_key="key"), use)
