"""Watching and playing, over streams that break."""

import json

import pytest
from grpc import StatusCode

from azul.rules import bot_seed, secret_from_seed
from azul.v1.match_pb2 import TIMEOUT_POLICY_FALLBACK, Clock
from tests.clients.scenes import answer_turns, fails, moves_of, play_first_move, start_match
from tests.service.support import full_disk, linux_only, metrics, until


def test_a_watch_yields_each_later_event_with_its_state(client, referee):
    match, ada, grace = start_match(referee)
    play_first_move(ada)
    grace.resign()
    frames = referee.replay(match).frames

    client.send("watch", match, "", 2, 0)
    for frame in frames[2:]:
        assert client.expect("event") == [str(frame.event.number), frame.state.position]
    client.expect("ok")
    assert client.call("watch", match, "", len(frames), 0) == []
    with fails("EVENT_OUT_OF_RANGE", StatusCode.OUT_OF_RANGE):
        client.call("watch", match, "", len(frames) + 1, 0)


@pytest.mark.parametrize("fault", ["dropped stream", "cut connection"])
def test_a_broken_watch_resumes_with_no_gap_and_no_repeat(client, referee, proxy, fault):
    match, *seats = start_match(referee)
    last = referee.get_match(match).last_event
    client.send("watch", match, "", last - 1, 0)
    assert client.expect("event")[0] == str(last)
    for turn in range(3):
        if fault == "dropped stream":
            assert referee.drop_streams(match) == 1
        else:
            proxy.cut()
        number = play_first_move(seats[turn % 2]).number
        assert client.expect("event")[0] == str(number)

    seats[0].resign()
    assert [int(client.expect("event")[0]) for _ in range(2)] == [number + 1, number + 2]
    client.expect("ok")


def test_a_watch_of_a_deleted_match_fails(client, referee):
    match = referee.create_match()
    referee.join(match.id, "Ada")
    client.send("watch", match.id, "", 0, 0)
    client.expect("event")
    referee.delete_match(match.id, match.creator_token)
    with fails("MATCH_NOT_FOUND", StatusCode.NOT_FOUND):
        client.read()


def test_a_bot_is_asked_once_a_turn_however_its_stream_breaks(client, referee, proxy):
    match = referee.create_match(2, seed=7, rules="gray", bots=[None, "greedy"])
    faults = {4: lambda: referee.drop_streams(match.id), 6: proxy.cut}

    client.send("play", match.id, referee.join(match.id, "Ada").token, 0)
    asked, scores = answer_turns(client, lambda turn: faults.pop(turn, lambda: None)())

    assert not faults
    assert asked == moves_of(referee, match.id, 0)
    assert any("@" in move for _, move in asked)
    assert scores == referee.get_match(match.id).result.scores


def test_a_bot_waits_for_the_start_and_gets_its_seed(client, referee):
    match = referee.create_match(2, seed=7)
    client.send("play", match.id, referee.join(match.id, "Grace", seat=1).token, 1)
    ada = referee.join(match.id, "Ada")
    play_first_move(ada)

    turn, seed, move, *_ = client.expect("turn")
    assert (int(turn), int(seed)) == (1, bot_seed(secret_from_seed(7), 1))
    ada.resign()
    client.send(move)
    assert client.expect("ok") == ["0", "0"]


def test_a_late_bot_plays_on_after_the_fallback_move(client, referee):
    match = referee.create_match(
        2, clock=Clock(move_seconds=60, on_timeout=TIMEOUT_POLICY_FALLBACK)
    )
    referee.stop_clock(match.id)
    ada, grace = referee.join(match.id, "Ada"), referee.join(match.id, "Grace")
    client.send("play", match.id, ada.token, 0)
    late = client.expect("turn")[2]

    referee.advance_clock(match.id, 61)
    client.send(late)
    play_first_move(grace)

    turn, _, move, *_ = client.expect("turn")
    assert turn == "2"
    grace.resign()
    client.send(move)
    client.expect("ok")


def test_a_bots_mistake_is_reported_and_forfeits_nothing(client, referee):
    match, ada, _ = start_match(referee)
    client.send("play", match, ada.token, 0)
    client.expect("turn")
    with fails("COLOR_NOT_IN_SOURCE", StatusCode.FAILED_PRECONDITION):
        client.call("1R1")

    client.send("play", match, ada.token, 0)
    assert client.expect("turn")[0] == "0"
    with fails("MALFORMED_MOVE", StatusCode.INVALID_ARGUMENT):
        client.call("pass")
    assert not referee.get_match(match).HasField("result")


def test_playing_takes_the_seats_token(native, referee, server):
    match, _, _ = start_match(referee)
    with fails("WRONG_TOKEN", StatusCode.PERMISSION_DENIED):
        native.connect_to(server).call("play", match, "x" * 32, 0)


@linux_only
def test_a_bot_outlasts_a_full_disk_and_is_asked_once(native, start_azul_server, tmp_path):
    server = start_azul_server("--metrics-port", 0, data=tmp_path)
    with server.client() as referee:
        match, ada, grace = start_match(referee)
        native.connect_to(server).send("play", match, ada.token, 0)
        move = native.expect("turn")[2]
        with full_disk(server):
            native.send(move)
            until(lambda: metrics(server)["azul_storage_failures_total"] >= 2)
        until(lambda: referee.get_match(match).turn == 1)
        grace.resign()
        native.expect("ok")
        assert moves_of(referee, match, 0) == [(0, move)]


def test_a_client_that_leaves_adds_no_plain_text_to_the_log(native, start_azul_server):
    server = start_azul_server()
    for _ in range(2):  # connecting again closes the first client
        native.connect_to(server).call("create", 7, "")
    server.stop()
    events = [json.loads(line)["event"] for line in server.log.splitlines()]
    assert events == ["serving", "match created", "match created", "stopping", "stopped"]
