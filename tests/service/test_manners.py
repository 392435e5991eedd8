"""What the scenarios of offers and policy can't show: restarts, races, real time and flags."""

import pytest

from azul import Game
from azul.testing import ServerProcess
from azul.v1 import match_pb2
from tests.service.support import RUNNING, Wire, refused, until

ADMIN_KEY = "a" * 20
DRAW = match_pb2.OFFER_KIND_DRAW


def own(table, **more):
    return {"match_id": table.id, "creator_token": table.creator, **more}


def as_seat(table, seat, **more):
    return {"match_id": table.id, "token": table.tokens[seat], **more}


def test_offers_time_policy_revocations_and_watch_tokens_outlive_a_crash(
    start_azul_server, tmp_path
):
    server = start_azul_server("--admin-key", ADMIN_KEY, "--stop-clocks", data=tmp_path)
    wire = Wire(server, ADMIN_KEY)
    policy = {"first_move_seconds": 50, "rematch": False}
    table = wire.start(private=True, policy=policy, warnings=2, seats=[{}, {"player_id": "bo"}])
    over = wire.start(seed=7)
    wire.Resign(**as_seat(over, 0))
    wire.RevokePlayer(player_id="bo")
    wire.AddTime(**own(table, seconds=25))
    wire.Offer(**as_seat(table, 0, kind=DRAW))
    watch_token = wire.CreateWatchToken(**own(table)).token
    before = [wire.get(table), wire.get(over)]
    server.restart()
    wire, stranger = Wire(server, ADMIN_KEY), Wire(server)
    after = [wire.get(table), wire.get(over)]
    for match in before[0], after[0]:
        match.ClearField("deadline")
        match.ClearField("held_seconds")
    assert after == before
    assert (after[0].seconds_left, after[0].offers[0].seats) == (75, [0])
    assert stranger.GetMatch(match_id=table.id, token=watch_token).match.id == table.id
    assert not stranger.Replay(match_id=over.id).frames[-1].event.ended.secret
    with refused("WRONG_TOKEN"):
        stranger.GetMatch(**as_seat(table, 1))


def test_a_watch_token_cannot_be_edited_to_lag_less(wire):
    table = wire.start(private=True)
    token = wire.CreateWatchToken(**own(table, lag_moves=5)).token
    with refused("WRONG_TOKEN"):
        wire.GetMatch(match_id=table.id, token=token.replace("-5-", "-0-"))


@pytest.mark.slow
def test_a_deadline_that_was_moved_still_comes(wire):
    table = wire.start(clock={"move_seconds": 600})
    wire.AdvanceClock(match_id=table.id, seconds=598.5)
    wire.AddTime(**own(table, seconds=0.5))
    assert wire.result(table).forfeits[0].detail == "no move within 600 s"
    *_, added, _, ended = wire.events(table)
    assert added.HasField("time_added") and ended.HasField("ended")


def test_a_seat_is_no_longer_connected_once_its_last_stream_has_closed(wire):
    table = wire.start()
    streams = [wire.attach(table, 1) for _ in range(2)]
    for stream in streams:
        stream.hear("start")
    streams[0].call.cancel()
    assert [seat.connected for seat in wire.get(table).seats] == [False, True]
    streams[1].call.cancel()
    until(lambda: not wire.get(table).seats[1].connected)


def test_all_who_ask_at_once_after_a_decline_get_one_rematch(wire):
    table = wire.start(players=4)
    wire.AbortMatch(**own(table))
    first = wire.Rematch(**as_seat(table, 0)).match
    wire.Offer(**as_seat(table, 1, kind="OFFER_KIND_REMATCH", action="OFFER_ACTION_DECLINE"))
    calls = [wire.future("Rematch", **as_seat(table, seat % 4)) for seat in range(12)]
    (again,) = {call.result().match.id for call in calls}
    assert again != first.id and wire.GetMatch(match_id=again).match.status == RUNNING


def test_a_wait_that_the_limit_on_streams_refuses_plays_no_move(start_azul_server):
    wire = Wire(start_azul_server("--max-streams", 1))
    table = wire.start()
    stream = wire.attach(table, 1)
    stream.hear("start")
    with refused("TOO_MANY_STREAMS"):
        wire.SubmitMove(**wire.next_move(table, wait_seconds=1))
    assert wire.get(table).turn == 0


def test_a_serializer_may_write_an_empty_text_for_a_start_that_it_does_not_give(wire):
    assert wire.CreateMatch(position="").match.origin == match_pb2.ORIGIN_NEW_GAME


@pytest.fixture(scope="module")
def strict():
    with ServerProcess("--no-analysis", "--admin-key", ADMIN_KEY, "--workers", 1) as server:
        yield server


@pytest.mark.parametrize(
    "start",
    [
        {"position": Game(seed=1).position()},
        {"record": "player: A\nplayer: B\n"},
        {"seed": 1},
        {"deals": ["BBYR KKWW RRRB YYWK BRKW"]},
    ],
    ids=lambda start: next(iter(start)),
)
def test_without_analysis_only_the_admin_can_show_a_bot_a_chosen_position(strict, start):
    entrant, admin = Wire(strict), Wire(strict, ADMIN_KEY)
    with refused("ANALYSIS_DISABLED"):
        entrant.CreateMatch(seats=[{"bot": "greedy"}], **start)
    created = entrant.CreateMatch(**start)
    with refused("ANALYSIS_DISABLED"):
        entrant.ReassignSeat(
            match_id=created.match.id, creator_token=created.creator_token, bot="greedy"
        )
    assert admin.CreateMatch(seats=[{"bot": "greedy"}], **start).match.seats[0].bot


def test_without_analysis_no_bot_steps_in_and_no_hint_is_given_but_the_admin_reviews(strict):
    entrant, admin = Wire(strict), Wire(strict, ADMIN_KEY)
    table = entrant.start(policy={"hints": True})
    with refused("ANALYSIS_DISABLED"):
        entrant.ReassignSeat(**own(table, bot="greedy"))
    with refused("ANALYSIS_DISABLED"):
        entrant.Analyze(**as_seat(table, 0))
    match = entrant.get(table)
    asked = {"position": match.state.position, "notation": match.legal_notations[0], "nodes": 50}
    with refused("ANALYSIS_DISABLED"):
        entrant.ReviewMove(**asked)
    assert admin.ReviewMove(**asked).review.candidates
    assert admin.ListBots().max_analysis_seconds > 0 == entrant.ListBots().max_analysis_seconds
