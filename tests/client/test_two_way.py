"""The blocking client reads `Play` in the calling thread. These are the ways to stop it there."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest

from azul_client import AzulError, Client

WAITS = """
import signal, sys
from azul_client import Client
signal.alarm(30)
with Client(sys.argv[1]) as client:
    match = client.create_match(names=["Ada", "Bo"])
    try:
        client.seat(match.id, match.tokens[1]).play(print, on_start=lambda _: print(flush=True))
    except KeyboardInterrupt:
        print(client.get_match(match.id).turn)
"""


@pytest.mark.parametrize("seat", [0, 1], ids=["thinking", "waiting"])
def test_closing_the_client_ends_a_game_in_another_thread(azul_server, seat):
    client, started, closed = Client(azul_server.address), threading.Event(), threading.Event()
    match = client.create_match(names=["Ada", "Bo"])

    def choose(turn):
        closed.wait(30)
        return turn.legal_moves[0]

    with ThreadPoolExecutor() as pool:
        play = client.seat(match.id, match.tokens[seat]).play
        playing = pool.submit(play, choose, on_start=lambda _: started.set())
        assert started.wait(30)
        client.close()
        closed.set()
        with pytest.raises(AzulError) as raised:
            playing.result(30)
    assert raised.value.code == grpc.StatusCode.CANCELLED


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_ctrl_c_ends_the_wait_for_a_turn_and_leaves_the_client_usable(azul_server, interruptible):
    command = [sys.executable, "-c", WAITS, azul_server.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[0].split() == ["0"]
    assert process.returncode == 0


def test_with_an_interceptor_the_streams_go_through_it(azul_server):
    heard = []

    class Noting(grpc.StreamStreamClientInterceptor):
        def intercept_stream_stream(self, proceed, details, requests):
            for message in proceed(details, requests):
                heard.append(details.method.rpartition("/")[2])
                yield message

    with Client(azul_server.address, interceptors=[Noting()]) as client:
        one, other = (
            client.join(client.create_match(bots=[None, "random"], rules="max_rounds=1").id, "Ada")
            for _ in range(2)
        )
        assert one.play(lambda turn: turn.legal_moves[0]).ranks
        assert client.play_many([other], lambda turns: [t.legal_moves[0] for t in turns])[0].ranks
    assert set(heard) == {"Play", "PlayMany"}
