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
import sys
from azul_client import Client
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
def test_ctrl_c_ends_the_wait_for_a_turn_and_leaves_the_client_usable(azul_server):
    command = [sys.executable, "-c", WAITS, azul_server.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30)[0].split() == ["0"]
    assert process.returncode == 0
