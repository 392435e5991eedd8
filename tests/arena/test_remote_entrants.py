"""Entrants who connect to a tournament's own server."""

import json
import re
import signal
from pathlib import Path

import pytest

from azul import Answer
from azul.rules import read_records
from azul.v1 import play_pb2
from azul_client import AzulError, Client, format_move
from tests.arena.conftest import PATIENT, by_name, results, stored


@pytest.fixture
def host(launch, azul):
    """Starts a tournament, and returns its process, its address and its tokens."""

    def start(*args):
        flags = [*PATIENT, "--listen", "127.0.0.1:0", "--out", "out", "--json", "--seed", 7]
        run = launch("-m", "azul", "tournament", *flags, *args)
        address = next(
            m[1] for line in run.stderr if (m := re.search(r"listening on (\S+);", line))
        )
        return run, address, json.loads(Path("out/private/tokens.json").read_text())

    return start


def play_next(client, token, seen, stop_at=None):
    """Plays the first legal move throughout, and notes the game's first deal."""
    while not (reply := client.next_match(token)).match_id:
        assert not reply.over
    deals = []

    def choose(turn):
        if not deals:
            deals.append(turn.state.position.split()[6].split("/"))
            seen.extend(deals)
        if turn.number == stop_at:
            raise InterruptedError
        return turn.legal_moves[0]

    client.seat(reply.match_id, token).play(choose)
    return reply


def test_a_remote_entrant_s_values_and_notes_are_kept(host):
    run, address, tokens = host("remote:Ada", "random", "--games", 2, "--logs")

    def choose(turn):
        move = turn.legal_moves[0]
        if turn.seat:
            return play_pb2.Answer(move=move, note="the message")
        return Answer(format_move(move), 0, "the class")

    with Client(address) as client:
        client.play_tournament(tokens["Ada"], choose)
    assert run.wait() == 0
    logs = (path.read_text() for path in Path("out/private/logs").glob("*/*.jsonl"))
    thoughts = [json.loads(line) for log in logs for line in log.splitlines()]
    assert {(it["value"], it["note"]) for it in thoughts} == {
        (None, "the message"),
        (0, "the class"),
    }


@pytest.mark.slow
@pytest.mark.parametrize(("times", "forfeits"), [(1, 0), (4, 2)])
def test_a_game_whose_local_process_is_lost_is_played_again(host, script, azul, times, forfeits):
    lose = f"""
        with open("losses", "a") as losses:
            if losses.tell() < {times}:
                print(end="x", file=losses, flush=True)
                os.kill(os.getppid(), 9)
                time.sleep(600)
    """
    run, address, tokens = host("remote:Ada", script(turn=lose), "--games", 2)
    with Client(address) as client:
        client.play_tournament(tokens["Ada"], lambda turn: turn.legal_moves[0])
    assert run.wait() == 0
    assert Path("losses").read_text() == "x" * times
    assert by_name(json.loads(run.stdout.read()), "forfeits") == {"Ada": 0, "bot": forfeits}
    assert results()[0]["deal"] == "game/1/run/1/try/2"
    azul("tournament", "out", "--verify")


@pytest.mark.slow
def test_a_remote_entrant_never_meets_a_deal_twice_even_after_a_crash(host, azul, eventually):
    command, seen = ("remote:Ada", "random", "--games", 4), []
    run, address, tokens = host(*command)
    with Client(address) as client:
        for _ in range(2):
            play_next(client, tokens["Ada"], seen)
        with pytest.raises(InterruptedError):
            play_next(client, tokens["Ada"], seen, stop_at=0)
    eventually(lambda: stored("out") == 2)
    run.send_signal(signal.SIGKILL)
    run.wait()

    run, address, same_tokens = host(*command)
    assert same_tokens == tokens
    with Client(address) as client:
        promised = {play_next(client, tokens["Ada"], seen).secret_hash for _ in range(2)}
        while not client.next_match(tokens["Ada"]).over:
            pass
    assert by_name(json.loads(run.stdout.read()), "forfeits") == {"Ada": 0, "random": 0}
    deals = [list(record.entries[0]) for record in read_records("out/games.azul")]
    assert seen[2] not in deals  # the game that was cut short was dealt anew
    assert len(set(map(tuple, deals))) == 4
    assert [game["deal"][-5:] for game in results()] == ["run/1", "run/1", "run/2", "run/2"]
    assert promised == {
        json.loads(azul("tournament", "out", "--verify", "--json").stdout)["secret_hash"]
    }


def test_its_server_offers_nothing_but_the_tournament_and_stops_on_ctrl_c(host):
    run, address, tokens = host("remote:Ada", "remote:Bob", "--games", 2, "--wait-seconds", 0.01)
    with Client(address) as client:
        while not (match := client.next_match(tokens["Ada"]).match_id):
            pass
        for call, refused in (
            (lambda: client.create_match(2), "UNIMPLEMENTED"),
            (lambda: client.get_match(match), "UNIMPLEMENTED"),
            (lambda: client.get_record(match), "UNIMPLEMENTED"),
            (lambda: client.list_bots(), "UNIMPLEMENTED"),
            (lambda: client.next_match("guess"), "WRONG_TOKEN"),
            (lambda: client.seat(match, "guess").play(print), "WRONG_TOKEN"),
            (lambda: client.seat(match, tokens["Bob"]).play(print), "MATCH_NOT_FOUND"),
        ):
            with pytest.raises(AzulError) as error:
                call()
            assert refused in (error.value.reason, error.value.code.name)
    run.send_signal(signal.SIGINT)
    assert (run.wait(), stored("out")) == (130, 0)


@pytest.mark.slow
def test_azul_bot_plays_a_tournament_at_three_seats(host, launch):
    run, address, tokens = host("remote:Ada", "random", "remote:Bob", "--seats", 3, "--games", 3)
    joining = ["--server", address, "--tournament", "--json", "--token"]
    guests = [
        launch("-m", "azul", "bot", bot, *joining, tokens[name])
        for name, bot in (("Ada", "greedy"), ("Bob", "random"))
    ]
    for guest in guests:
        games = [json.loads(line) for line in guest.stdout]
        assert [game["scores"] for game in games] == [game["scores"] for game in results()]
        assert guest.wait() == 0
    assert by_name(json.loads(run.stdout.read()), "wins") == {"Ada": 3, "Bob": 0, "random": 0}


@pytest.mark.slow
def test_a_remote_bot_s_notes_are_kept_and_a_pause_of_the_host_costs_it_nothing(host, launch):
    flags = ("--games", 2, "--rules", "max_rounds=1", "--seconds", 4, "--logs")
    run, address, tokens = host("remote:Ada", "random", *flags)
    Path("ada.py").write_text(
        f"""import os, signal, time, azul
class Bot:
    def choose(self, turn):
        if turn.number == 0:
            os.kill({run.pid}, signal.SIGSTOP)
            time.sleep(4.5)
            os.kill({run.pid}, signal.SIGCONT)
            time.sleep(0.2)
        return azul.Answer(turn.game.legal_moves()[0], -2, "hm")
@azul.hookimpl
def azul_bots():
    return {{"ada": Bot}}
"""
    )
    joining = ("--server", address, "--tournament", "--token", tokens["Ada"])
    assert launch("-m", "azul", "bot", "./ada.py", *joining).wait() == 0
    assert by_name(json.loads(run.stdout.read()), "forfeits") == {"Ada": 0, "random": 0}
    [log] = Path("out/private/logs").glob("Ada-*/1.jsonl")
    said = [json.loads(line) for line in log.read_text().splitlines()]
    assert [(line["value"], line["note"]) for line in said] == [(-2, "hm")] * results()[0]["moves"][
        0
    ]


def test_an_entrant_who_never_comes_forfeits_each_game(tournament):
    flags = ["--listen", "127.0.0.1:0", "--wait-seconds", 0.01, "--startup-seconds", 0.05]
    summary = tournament("remote:Ada", "remote:Bob", "--games", 2, *flags)
    assert by_name(summary, "forfeits") == {"Ada": 2, "Bob": 2}
    assert {f["reason"] for game in results() for f in game["forfeits"]} == {"failed_to_start"}
