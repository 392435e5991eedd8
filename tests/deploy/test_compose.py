"""deploy/compose.yaml's own settings and nginx.conf, on real programs but without containers."""

import json
import os
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest

from azul.testing import ServerProcess
from azul.v1.match_pb2 import ENDING_ROW_COMPLETED
from azul_client import Client
from tests.postgres import PASSWORD
from tests.service.support import Wire, metrics, until
from tests.service.test_http import call, messages, request
from tests.service.transport.test_grpc_web import envelope
from tests.service.transport.test_websocket import heard, opened

ROOT = Path(__file__).parents[2]
NGINX_CONF = (ROOT / "deploy/nginx.conf").read_text()
KEY = "the-key"
BEARER = {"authorization": f"Bearer {KEY}"}


def need(program):
    path = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} not found")
    return path


def compose_services():
    """Compose checks the file, and fills in its variables."""
    command = [need("docker-compose"), "-f", ROOT / "deploy/compose.yaml", "config"]
    env = {"POSTGRES_PASSWORD": PASSWORD, "AZUL_API_KEY": KEY}
    text = subprocess.check_output([*command, "--format", "json"], env=env)
    return json.loads(text)["services"]


@contextmanager
def nginx(folder, conf):
    """Runs that configuration on free ports of loopback, with its files in the folder."""
    with ExitStack() as probes:
        taken = [probes.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
        grpc, http = (f"127.0.0.1:{each.getsockname()[1]}" for each in taken)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    conf = conf.replace("\nhttp {", f"\nhttp {{ {paths}")
    conf = conf.replace("listen 50051", f"listen {grpc}").replace("listen 8080", f"listen {http}")
    # Workers of another user could not enter the folder.
    user = "user root;" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(f"daemon off; pid {folder}/pid; {user}\n{conf}")
    command = [need("nginx"), "-e", folder / "error.log", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as process:
        try:
            until(lambda: (folder / "pid").exists() or process.poll() is not None)
            assert process.poll() is None
            yield SimpleNamespace(address=grpc, http_address=http)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def deployed(postgres, tmp_path_factory):
    """The front, and the two servers behind it."""
    services, conf, servers = compose_services(), NGINX_CONF, []
    url = postgres.new_database().replace(f":{PASSWORD}", "")
    with ExitStack() as stack:
        for name in ("azul-1", "azul-2"):
            env = services[name]["environment"] | {"AZUL_DATABASE": url, "AZUL_METRICS_PORT": "0"}
            server = ServerProcess(database=url, env=env, test_mode=False, http=True)
            servers.append(stack.enter_context(server))
            conf = conf.replace(f"{name}:50051", server.address)
            conf = conf.replace(f"{name}:8080", server.http_address)
        yield stack.enter_context(nginx(tmp_path_factory.mktemp("nginx"), conf)), servers


@pytest.mark.slow
def test_a_seat_plays_on_a_websocket_and_a_caller_is_held_to_its_own_rate(deployed):
    front, servers = deployed
    table = Wire(front.address, KEY).start()
    attach = {"attach": {"matchId": table.id, "token": table.tokens[0]}}
    with opened(front, "Play", attach, origin=f"http://{front.http_address}") as playing:
        assert (heard(playing)["start"]["seat"], heard(playing)["turn"]["number"]) == (0, 0)

    def status_from(source, body):
        connection = HTTPConnection(front.http_address, source_address=(source, 0))
        headers = {"content-type": "application/json", "x-forwarded-for": "127.0.0.3", **BEARER}
        connection.request("POST", "/azul.v1.BotService/ListBots", body, headers)
        return connection.getresponse().status

    until(lambda: status_from("127.0.0.2", "{}".ljust(10**6)) == 429)  # it counts by its size
    assert [status_from("127.0.0.3", "{}") for _ in servers] == [200, 200]


@pytest.mark.slow
def test_a_server_with_no_key_refuses_what_even_a_plain_nginx_forwards(azul_server, tmp_path):
    passing = f"location / {{ proxy_pass http://{azul_server.http_address}; }}"
    conf = f"events {{}}\nhttp {{ access_log off; server {{ listen 8080; {passing} }} }}"
    with nginx(tmp_path, conf) as front:
        status, error = call(front, "CreateMatch")
    assert (status, "--behind-proxy" in error["message"]) == (403, True)


@pytest.mark.slow
def test_calls_go_to_both_servers_and_the_table_is_of_the_same_origin(deployed):
    front, servers = deployed
    wire, origin = Wire(front.address, KEY), f"http://{front.http_address}"
    table = wire.start()
    for turn in range(1, 11):
        wire.move(table)
        reply = call(front, "GetMatch", {"matchId": table.id}, origin=origin, **BEARER)[1]
        assert reply["match"]["turn"] == turn
    assert all(metrics(server)['azul_calls_total{method="GetMatch"}'] for server in servers)
    assert b"<html" in request(front, "GET", "/").read()
    refusal = request(front, "POST", "/azul.v1.MatchService/CreateMatch", "{}")
    assert refusal.getheader("azul-reason") == "API_KEY_REQUIRED"


@pytest.mark.slow
def test_an_idle_watch_gets_its_headers_a_heartbeat_and_then_each_event_at_once(deployed):
    front, _ = deployed
    wire = Wire(front.address, KEY)
    match_id = wire.CreateMatch().match.id
    body = envelope(json.dumps({"matchId": match_id}).encode())
    path, kind = "/azul.v1.MatchService/WatchMatch", "application/connect+json"
    watch = messages(request(front, "POST", path, body, content_type=kind, **BEARER))
    assert next(watch) == {}
    wire.JoinMatch(match_id=match_id, name="Ada")
    assert next(watch)["event"]["joined"]["name"] == "Ada"


@pytest.mark.slow
def test_restarting_each_server_in_turn_fails_no_call_and_forfeits_nobody(deployed):
    front, servers = deployed
    upgraded, games = threading.Event(), []

    def choose(turn):
        upgraded.wait(0.1)
        return turn.legal_moves[0]

    def keep_playing(client, pool):
        """Each game has a seat on `Play`, a hosted bot, a seat on plain calls and a watcher."""
        while not upgraded.is_set():
            match = client.create_match(3, clock=20, bots=[None, "greedy", None])
            games.append(match.id)
            streaming, calling = client.join(match.id, "Ada"), client.join(match.id, "Grace")
            playing = pool.submit(streaming.play, choose)
            watching = pool.submit(list, client.watch(match.id))
            while not (seen := calling.get_match()).HasField("result"):
                if seen.state.to_move == calling.index:
                    calling.submit(choose(seen), turn=seen.turn)
                else:
                    client.poll_events(match.id, after=seen.last_event, wait_seconds=1)
            assert playing.result() == seen.result
            assert seen.result.ending == ENDING_ROW_COMPLETED
            assert not any(seat.forfeited for seat in seen.seats)
            numbers = [frame.event.number for frame in watching.result()]
            assert numbers == list(range(1, seen.last_event + 1))

    with ThreadPoolExecutor(9) as pool, Client(front.address, api_key=KEY) as client:
        players = [pool.submit(keep_playing, client, pool) for _ in range(3)]
        try:
            for server in servers * 2:
                until(lambda server=server: metrics(server)["azul_moves_total"] > 2)
                assert server.stop() == 0
                server.start()
        finally:
            upgraded.set()
        for player in players:
            player.result()
    assert len(games) >= 3
    assert not any('"level": "error"' in server.log for server in servers)
