import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from azul.testing import ServerProcess
from azul_client import AzulError, DeniedError, UnavailableError, _link, format_move


def test_a_lost_reply_is_made_good_and_each_call_takes_effect_once(client):
    token = f"a creator's token {id(client)}"
    before = client.create_match()
    client.fail_next_call(creator_token=token)
    match = client.create_match(seed=7, creator_token=token)
    assert [m.id for m in client.list_matches(page_size=2).matches] == [match.id, before.id]
    seats = []
    for name in ("Ada", "Grace"):
        client.fail_next_call(match.id, method="JoinMatch")
        seats.append(client.join(match.id, name))
    client.fail_next_call(match.id)
    assert seats[0].submit("3R2", turn=0).number == 5
    state = client.get_match(match.id)
    assert (state.last_event, [seat.name for seat in state.seats]) == (5, ["Ada", "Grace"])
    client.fail_next_call(match.id)
    client.delete_match(match.id, token)


def test_retries_can_be_turned_off(connect, azul_server):
    client = connect(azul_server.address, retry_seconds=0)
    match = client.create_match()
    client.fail_next_call(match.id)
    with pytest.raises(UnavailableError, match="INJECTED_FAULT"):
        client.get_match(match.id)


def test_a_dropped_watch_misses_and_repeats_nothing(client):
    match = client.create_match()
    ada = client.join(match.id, "Ada")
    events = (frame.event for frame in client.watch(match.id))
    numbers = [next(events).number]
    assert client.drop_streams(match.id) == 1
    client.join(match.id, "Grace")
    ada.resign()
    assert numbers + [event.number for event in events] == [1, 2, 3, 4, 5, 6]


def test_a_bot_whose_stream_drops_is_asked_once_for_each_turn(client):
    match = client.create_match(bots=[None, "random"], rules="max_rounds=1")
    asked, starts = [], []

    def choose(turn):
        asked.append((turn.number, format_move(turn.legal_moves[-1])))
        assert client.drop_streams(match.id) == 1
        return turn.legal_moves[-1]

    client.join(match.id, "Ada").play(choose, on_start=starts.append)
    moves = [f.event.moved for f in client.watch(match.id) if f.event.HasField("moved")]
    assert asked == [(moved.turn, moved.notation) for moved in moves if moved.seat == 0]
    assert len(starts) == 1


@pytest.mark.slow
def test_bots_and_watchers_carry_on_through_a_kill_and_a_drain(
    connect, start_azul_server, tmp_path
):
    server = start_azul_server(data=tmp_path, test_mode=False)
    client = connect(server.address)
    match = client.create_match(rules="max_rounds=2")
    seats = [client.join(match.id, name) for name in ("Ada", "Grace")]

    def choose(turn):
        if turn.number in (3, 6):
            server.kill() if turn.number == 3 else server.stop()
            threads.submit(server.start)
        return turn.legal_moves[0]

    with ThreadPoolExecutor(5) as threads:
        watched = threads.submit(list, client.watch(match.id))
        results = list(threads.map(lambda seat: seat.play(choose), seats))
    assert watched.result() == list(client.watch(match.id))
    assert results == [watched.result()[-1].event.ended.result] * 2
    assert server.log.count('"serving"') == 3

    impatient = connect(server.address, retry_seconds=0.2)
    with pytest.raises(AzulError, match="TEST_MODE_OFF"):
        impatient.check_test_mode()
    server.kill()
    with pytest.raises(UnavailableError, match=f"lost the server at {server.address}"):
        impatient.get_match(match.id)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="fills the disk with prlimit")
def test_a_bot_plays_on_once_a_full_disk_has_room(connect, start_azul_server, tmp_path):
    import resource

    server = start_azul_server(data=tmp_path)
    client = connect(server.address)
    match = client.create_match(bots=[None, "random"], rules="max_rounds=1")
    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    asked = []

    def choose(turn):
        if not asked:
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
            threading.Timer(
                0.4, resource.prlimit, (server.pid, resource.RLIMIT_FSIZE, limits)
            ).start()
        asked.append(turn.number)
        return turn.legal_moves[0]

    assert not client.join(match.id, "Ada").play(choose).forfeits
    moves = [f.event.moved for f in client.watch(match.id) if f.event.HasField("moved")]
    assert asked == [moved.turn for moved in moves if moved.seat == 0]


def test_a_wrong_address_fails_with_a_message_that_names_it(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        client = connect(address, connect_seconds=0.1, retry_seconds=float("inf"))
        for call in (
            client.list_bots,
            lambda: next(client.watch("x")),
            lambda: client.seat("x", "y").play(str),
        ):
            with pytest.raises(UnavailableError, match=f"cannot reach a server at {address}"):
                call()


@pytest.fixture(scope="module")
def guarded():
    """A server with TLS and a key, and its certificate."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    with tempfile.TemporaryDirectory() as folder:
        certificate, key = f"{folder}/cert.pem", f"{folder}/key.pem"
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
        subprocess.run([*make.split(), *names], check=True, capture_output=True)
        with ServerProcess(
            "--tls-cert", certificate, "--tls-key", key, "--api-key", "k" * 20
        ) as server:
            yield server.address, certificate


def test_tls_and_the_key_reach_calls_and_streams(connect, guarded, monkeypatch):
    address, certificate = guarded
    with pytest.raises(DeniedError, match="API_KEY_REQUIRED"):
        connect(address, tls=certificate, api_key="wrong").create_match()
    for tls in (False, True):
        with pytest.raises(UnavailableError, match="TLS"):
            connect(address, tls=tls, connect_seconds=0).create_match()
    monkeypatch.setenv("AZUL_SERVER", address)
    monkeypatch.setenv("AZUL_API_KEY", "k" * 20 + "\n")
    client = connect(None, tls=certificate)
    match = client.create_match()
    ada = client.join(match.id, "Ada")
    client.join(match.id, "Grace").resign()
    assert ada.play(str) == list(client.watch(match.id))[-1].event.ended.result


@pytest.fixture(scope="module")
def stingy():
    """A server on a Unix socket that allows few requests."""
    with (
        tempfile.TemporaryDirectory() as folder,  # pytest's own can be too long for a socket
        ServerProcess("--unix", f"{folder}/azul.sock", "--max-rate", 10) as server,
    ):
        yield server


def test_a_rate_limit_is_waited_out_also_on_a_unix_socket(connect, stingy):
    assert stingy.address.startswith("unix:")
    hasty = connect(stingy.address, retry_seconds=0)
    with pytest.raises(AzulError, match="RATE_LIMITED"):
        for _ in range(5000):
            hasty.list_matches()
    patient = connect(stingy.address)
    assert len({patient.create_match().id for _ in range(3)}) == 3


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="freezes the server with a signal")
def test_a_silent_connection_is_noticed_by_the_clients_own_limits(start_azul_server, monkeypatch):
    """The limits are cut to a tenth. gRPC's own limit for a ping is longer than this test waits."""
    pings = ("grpc.keepalive_time", "grpc.http2.ping_timeout")
    options = [(key, n // 10 if key.startswith(pings) else n) for key, n in _link._OPTIONS]
    monkeypatch.setattr(_link, "_OPTIONS", options)
    server = start_azul_server()
    with server.client(retry_seconds=0) as client, ThreadPoolExecutor(1) as threads:
        match = client.create_match(bots=[None, "random"])
        frames = client.watch(match.id)
        next(frames)
        os.kill(server.pid, signal.SIGSTOP)
        try:
            assert isinstance(threads.submit(next, frames).exception(40), UnavailableError)
        finally:
            server.kill()
