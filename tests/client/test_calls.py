import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from subprocess import PIPE

import pytest

import azul
from azul.v1 import match_pb2, rules_pb2
from azul_client import (
    AzulError,
    Clock,
    DeniedError,
    IllegalMoveError,
    InvalidRequestError,
    NotFoundError,
    StateError,
    format_move,
)

DEAL = "BBYR KKWW RRRB YYWK BRKW"


def seated(client, **settings):
    match = client.create_match(**settings)
    client.stop_clock(match.id)
    client.script_deals(match.id, DEAL)
    return match, client.join(match.id, "Ada"), client.join(match.id, "Grace")


def first_move(turn):
    return turn.legal_moves[0]


def test_a_match_is_created_joined_played_and_written_down(client):
    match = client.create_match(players=2, seed=7)
    ada = client.join(match.id, name="Ada")
    client.join(match.id, name="Grace")
    state = client.get_match(match.id)
    ada.submit("3R2", turn=state.turn)
    assert len(azul.Record.parse(client.get_record(match.id, turn=0)).entries) == 1  # the deal
    record = azul.Record.parse(client.get_record(match.id))
    assert record.players == ["Ada", "Grace"]
    assert record.entries == [azul.Game(seed=7).factories, azul.Move.parse("3R2")]


def test_a_move_is_notation_a_message_or_the_engines_own(client):
    match, ada, grace = seated(client)
    assert client.preview(match.id, "3r2").to_floor == 1
    assert ada.submit(azul.Move.parse("3R2"), turn=0).moved.notation == "3R2"
    move = client.get_match(match.id).legal_moves[0]
    assert grace.submit(move, turn=1).moved.notation == format_move(move) == "1B1"


def test_settings_are_given_in_plain_words(client):
    clock = Clock(reserve_seconds=60, increment_seconds=2, on_timeout="fallback")
    match = client.create_match(
        rules="house gray", bots=[None, "random", None], clock=clock, first_player=2
    ).match
    assert (match.rules.floor, match.rules.wall) == (
        rules_pb2.FLOOR_RULE_FORCED,
        rules_pb2.WALL_RULE_GRAY,
    )
    assert [seat.bot for seat in match.seats] == ["", "random", ""]
    assert match.clock == match_pb2.Clock(
        reserve_seconds=60, increment_seconds=2, on_timeout="TIMEOUT_POLICY_FALLBACK"
    )
    assert match.first_player == 2
    drawn = [client.create_match(seed=n, first_player="draw").match.first_player for n in range(9)]
    assert set(drawn) == {0, 1}


def test_a_match_starts_from_a_position_or_a_record(client):
    match, ada, _ = seated(client)
    ada.submit("3R2", turn=0)
    position, record = ada.get_match().state.position, client.get_record(match.id)
    assert client.create_match(position=position).match.state.position == position
    assert client.create_match(record=record).match.state.position == position
    assert client.replay(record=record).frames[-1].state == client.replay(match.id).frames[-1].state


def test_each_refusal_has_its_type_and_reason(client):
    match, ada, grace = seated(client)
    for kind, reason, call in [
        (IllegalMoveError, "COLOR_NOT_IN_SOURCE", lambda: ada.submit("3W2", turn=0)),
        (StateError, "NOT_YOUR_TURN", lambda: grace.submit("3R2", turn=0)),
        (StateError, "WRONG_TURN", lambda: ada.submit("3R2", turn=1)),
        (NotFoundError, "MATCH_NOT_FOUND", lambda: client.get_match("nothing")),
        (NotFoundError, "MATCH_NOT_FOUND", lambda: client.delete_match("nothing")),
        (NotFoundError, "MATCH_NOT_FOUND", lambda: next(client.watch("nothing"))),
        (DeniedError, "WRONG_TOKEN", lambda: client.seat(match.id, "x" * 20).play(first_move)),
        (InvalidRequestError, "INVALID_FIELD", lambda: client.create_match(5)),
        (InvalidRequestError, "INVALID_FIELD", lambda: client.create_match(bots="random")),
        (InvalidRequestError, "INVALID_FIELD", lambda: client.create_match(seed=-1)),
        (InvalidRequestError, "INVALID_FIELD", lambda: client.create_match(first_player="any")),
        (InvalidRequestError, "INVALID_POSITION", lambda: client.analyze("nonsense")),
    ]:
        with pytest.raises(kind) as caught:
            call()
        assert caught.value.reason == reason and caught.value.message


def test_a_saved_token_gets_its_seat_back(client, connect, azul_server):
    match, ada, grace = seated(client)
    later = connect(azul_server.address)
    later.seat(match.id, ada.token).submit("3R2", turn=0)
    again = later.join(match.id, "Grace", token=grace.token)
    assert again.index == 1 and again.submit("2K2", turn=1).moved.seat == 1


def test_no_token_is_shown_when_a_seat_or_match_is_printed(azul_client):
    match, ada, _ = seated(azul_client)
    assert match.id in repr(ada) and ada.token not in repr(ada)
    assert match.creator_token not in repr(match)


def test_a_private_match_is_joined_by_invitation_and_read_by_token(client):
    match = client.create_match(private=True)
    ada = client.join(match.id, "Ada", invitation=match.invitations[1])
    assert ada.index == 1 and ada.get_match().private
    client.abort_match(match.id, match.creator_token)
    assert [frame.event.number for frame in client.watch(match.id, token=ada.token)] == [1, 2]
    client.delete_match(match.id, match.creator_token)
    with pytest.raises(NotFoundError):
        ada.get_match()


def test_lists_name_matches_and_bots(client):
    older, newer = client.create_match(), client.create_match()
    first = client.list_matches("waiting", page_size=1)
    second = client.list_matches("waiting", page_size=1, page_token=first.next_page_token)
    assert [page.matches[0].id for page in (first, second)] == [newer.id, older.id]
    assert "random" in [bot.name for bot in client.list_bots()]


def test_watching_and_polling_tell_the_same_events(client):
    match, ada, grace = seated(client)
    ada.submit("3R2", turn=0)
    grace.resign()
    polled = client.poll_events(match.id, after=3, with_state=True)
    watched = [(frame.event, frame.state) for frame in client.watch(match.id, after=3)]
    assert polled.over and len(watched) == 4
    assert watched == [(frame.event, frame.state) for frame in polled.frames]


def test_a_function_plays_a_whole_game(client):
    match = client.create_match(bots=[None, "random"], seed=1)
    starts = []
    result = client.join(match.id, "Ada").play(first_move, on_start=starts.append)
    assert [list(start.players) for start in starts] == [["Ada", "random"]]
    assert list(result.scores) == azul.Record.parse(client.get_record(match.id)).replay().scores


def test_a_bots_mistake_is_raised_and_leaves_its_turn_open(client):
    _, ada, _ = seated(client)
    with pytest.raises(IllegalMoveError, match="COLOR_NOT_IN_SOURCE"):
        ada.play(lambda turn: "3W2")
    with pytest.raises(ZeroDivisionError):
        ada.play(lambda turn: 1 / 0)
    assert ada.submit("3R2", turn=0).number == 5


def test_a_bot_that_is_late_plays_on_after_the_fallback_move(client):
    match, ada, grace = seated(client, clock=Clock(100, on_timeout="fallback"))
    asked = []

    def choose(turn):
        asked.append(turn.number)
        if turn.number == 0:
            assert client.advance_clock(match.id, 201).turn == 2
        else:
            grace.resign()
        return first_move(turn)

    assert list(ada.play(choose).winners) == [0]
    assert asked == [0, 2]


@pytest.mark.slow
def test_a_function_plays_a_whole_tournament(connect, tmp_path):
    flags = "remote:ada random --games 2 --seconds 60 --startup-seconds 60 --listen 127.0.0.1:0"
    command = [sys.executable, "-m", "azul", "tournament", *flags.split(), "--json"]
    starts = []
    with subprocess.Popen(
        [*command, "--out", tmp_path / "out"], stdout=PIPE, stderr=PIPE, text=True
    ) as organizer:
        try:
            notice = re.compile(r"listening on (\S+); the tokens are in (.+)")
            address, path = next(filter(None, map(notice.search, organizer.stderr))).groups()
            token = json.loads(Path(path).read_text("utf-8"))["ada"]
            connect(address).play_tournament(token, first_move, on_start=starts.append)
            output, _ = organizer.communicate(timeout=90)
        finally:
            organizer.kill()
    assert sorted(start.seat for start in starts) == [0, 1]
    assert [(row["games"], row["forfeits"]) for row in json.loads(output)["standings"]] == [
        (2, 0)
    ] * 2


def test_a_closed_client_says_so(client):
    match = client.create_match()
    client.join(match.id, "Ada")
    frames = client.watch(match.id)
    next(frames)
    with ThreadPoolExecutor(2) as threads:
        waiting = [
            threads.submit(next, frames),
            threads.submit(client.poll_events, match.id, after=1),
        ]
        wait(waiting, timeout=0.2)
        client.close()
    assert [str(call.exception()) for call in waiting] == ["the client is closed"] * 2
    with pytest.raises(AzulError, match="closed"):
        client.list_matches()
