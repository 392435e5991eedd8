import asyncio
import time

import pytest

from azul.service.access.keys import Caller
from azul.service.runtime.server import Config, Server
from azul.v1 import event_pb2, match_pb2, match_service_pb2
from azul.v1.match_service_pb2 import CreateMatchRequest, GetMatchRequest, PollEventsRequest
from tests.servers.support import frozen
from tests.service.support import RUNNING, Seated, Wire, metrics, refused, until

FALLBACK = match_pb2.TIMEOUT_POLICY_FALLBACK


def stopped(wire, players=2, **clock):
    """A running match whose clock has never run."""
    created = wire.CreateMatch(players=players, clock=clock)
    wire.StopClock(match_id=created.match.id)
    tokens = [wire.JoinMatch(match_id=created.match.id, name="P").token for _ in range(players)]
    return Seated(created.match.id, created.creator_token, tokens)


def test_the_server_ends_a_late_turn_itself_and_never_early(wire):
    table = wire.start(clock={"move_seconds": 0.2})
    result = wire.result(table)
    assert [(f.seat, f.reason) for f in result.forfeits] == [(0, match_pb2.FORFEIT_REASON_TIMEOUT)]
    started, _, forfeited, _ = (event.time.ToNanoseconds() for event in wire.events(table)[2:])
    assert forfeited - started >= 0.2e9


@pytest.mark.slow
def test_a_stall_of_the_server_is_charged_to_nobody(start_azul_server):
    server = start_azul_server("--metrics-port", 0)
    wire = Wire(server)
    table = wire.start(clock={"move_seconds": 600})
    wire.move(table)  # so that nothing is slow for being the first
    submit = wire.next_move(table)
    wire.AdvanceClock(match_id=table.id, seconds=wire.get(table).seconds_left - 2)
    with frozen(server.pid):
        time.sleep(2.2)  # this is the fault
        moved = wire.future("SubmitMove", **submit)
    assert moved.result().event.moved.seconds < 600
    assert wire.get(table).status == RUNNING
    assert metrics(server)["azul_stalled_seconds_total"] >= 2


@pytest.mark.slow
@pytest.mark.parametrize("end", ["kill", "stop"])
def test_time_used_before_a_restart_stays_used_and_the_downtime_is_free(
    start_azul_server, tmp_path, end
):
    server = start_azul_server("--resume-seconds", 600, data=tmp_path)
    wire = Wire(server)
    table = wire.start(clock={"move_seconds": 600})
    until(lambda: wire.get(table).seconds_left < 598.5)
    before = wire.get(table)
    getattr(server, end)()
    server.start()
    after = Wire(server).get(table)
    given_back = after.seconds_left - before.seconds_left
    assert -1 < given_back < (1 if end == "kill" else 0.001)
    assert Wire(server).get(table).seconds_left == after.seconds_left  # the hold is on
    assert after.deadline.seconds > before.deadline.seconds + 590


@pytest.mark.slow
def test_clocks_wait_for_as_long_as_seats_keep_coming_back(start_azul_server, tmp_path):
    server = start_azul_server("--resume-seconds", 2, data=tmp_path)
    wire = Wire(server)
    tables = [wire.start(clock={"move_seconds": 600}) for _ in range(7)]
    server.restart()
    wire = Wire(server)
    left = wire.GetMatch(match_id=tables[-1].id).match.seconds_left
    for table in tables:
        time.sleep(0.5)  # so the last comes well after the two seconds
        stream = wire.attach(table, 0)
        stream.hear("start")
    assert stream.hear("turn").seconds == left
    until(lambda: wire.get(tables[-1]).seconds_left < left)


def test_a_timeout_empties_the_losers_reserve(wire):
    table = stopped(wire, reserve_seconds=300)
    match = wire.AdvanceClock(match_id=table.id, seconds=300).match
    assert [seat.reserve_seconds for seat in match.seats] == [0, 300]


def test_a_reserve_pays_for_each_move_and_gains_the_increment_but_start_up_is_free(wire):
    table = stopped(wire, reserve_seconds=10, increment_seconds=1, startup_seconds=5)
    assert wire.AdvanceClock(match_id=table.id, seconds=7).match.seconds_left == 8
    assert wire.move(table)[0].moved.seconds == 7
    match = wire.get(table)
    assert ([seat.reserve_seconds for seat in match.seats], match.seconds_left) == ([9, 10], 15)
    wire.move(table)
    submit = wire.next_move(table)
    assert wire.AdvanceClock(match_id=table.id, seconds=8.9).match.status == RUNNING
    assert wire.AdvanceClock(match_id=table.id, seconds=0.1).match.result.winners == [1]
    with refused("TIME_EXPIRED"):
        wire.SubmitMove(**submit)


def test_with_the_fallback_policy_the_referee_moves_and_the_seat_plays_on(wire):
    table = stopped(wire, move_seconds=10, on_timeout=FALLBACK)
    stream = wire.attach(table, 0)
    stream.hear("start")
    late = stream.hear("turn")
    match = wire.AdvanceClock(match_id=table.id, seconds=24).match
    assert (match.turn, match.seconds_left, late.seconds) == (2, 6, 10)
    assert {e.moved.chooser for e in wire.events(table)[4:]} == {event_pb2.CHOOSER_REFEREE}
    turn = stream.hear("turn")
    stream.answer(late)
    assert stream.hear("refused").reason == "TIME_EXPIRED"
    stream.answer(turn)
    until(lambda: wire.get(table).turn == 3)


def test_attaching_again_or_another_seats_forfeit_gives_no_more_time(wire):
    table = stopped(wire, players=3, move_seconds=10)
    wire.AdvanceClock(match_id=table.id, seconds=4)
    wire.Resign(match_id=table.id, token=table.tokens[2])
    stream = wire.attach(table, 0)
    stream.hear("start")
    assert stream.hear("turn").seconds == 6
    stream.call.cancel()


def test_with_three_seats_one_that_forfeits_is_played_on_and_ranks_last(wire):
    seats = [{}, {"bot": "random"}, {"bot": "random"}]
    table = wire.start(seats=seats, clock={"move_seconds": 600}, seed=1)
    wire.AdvanceClock(match_id=table.id, seconds=600)
    result = wire.result(table)
    assert result.ending == match_pb2.ENDING_ROW_COMPLETED
    assert result.scores[0] > max(result.scores[1:])
    assert (result.ranks[0], 0 in result.winners) == (3, False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("does", "reason", "detail"),
    [
        ("hang", match_pb2.FORFEIT_REASON_TIMEOUT, "within 1 s"),
        ("raise", match_pb2.FORFEIT_REASON_CRASHED, "RuntimeError"),
        ("exit", match_pb2.FORFEIT_REASON_CRASHED, "status 3"),
        ("nonsense", match_pb2.FORFEIT_REASON_BAD_REPLY, "42"),
        ("illegal", match_pb2.FORFEIT_REASON_ILLEGAL_MOVE, "9R1"),
    ],
)
def test_a_hosted_bot_that_fails_forfeits_with_the_reason_and_others_play_on(
    host, does, reason, detail
):
    wire = Wire(host)
    bystander = wire.start(seats=[{"bot": "random"}] * 2, rules={"max_rounds": 2})
    table = wire.start(seats=[{"bot": f"unruly:does={does}"}, {"bot": "random"}])
    (forfeit,) = wire.result(table).forfeits
    assert (forfeit.seat, forfeit.reason) == (0, reason)
    assert detail in forfeit.detail and "private" not in forfeit.detail
    assert wire.result(bystander).ending == match_pb2.ENDING_ROUND_LIMIT


def test_a_hosted_bot_is_not_charged_for_waiting_for_a_worker(host):
    wire = Wire(host)
    seats = [{"bot": "unruly:seconds=0.1"}]
    created = [
        wire.CreateMatch(seats=seats, clock={"move_seconds": 0.8}).match.id for _ in range(24)
    ]
    for join in [wire.future("JoinMatch", match_id=id_, name="Ada") for id_ in created]:
        join.result()
    for match_id in created:
        first = wire.PollEvents(match_id=match_id, after=4).frames[0].event
        assert first.moved.chooser == event_pb2.CHOOSER_PLAYER
        assert 0.1 <= first.moved.seconds < 0.8


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3], ids=["bots from the start", "after a resignation"])
def test_matches_of_bots_alone_leave_a_worker_for_a_players_opponent(
    start_azul_server, unruly_env, tmp_path, players
):
    gate = tmp_path / "gate"
    server = start_azul_server(
        "--workers", 2, "--max-think-seconds", 600, "--max-bot-wait-seconds", 0, env=unruly_env
    )
    wire = Wire(server)
    for _ in range(5):
        seats = [{}] * (players - 2) + [{"bot": f"unruly:gate={gate}"}] * 2
        table = wire.start(seats=seats)
        if table.tokens[0]:
            wire.Resign(match_id=table.id, token=table.tokens[0])
    until(gate.with_suffix(".reached").exists)
    table = wire.start(seats=[{"bot": "random"}])
    until(lambda: wire.get(table).turn == 1)


def test_the_bots_of_one_address_do_not_queue_in_front_of_those_of_another(
    unruly_env, monkeypatch, tmp_path
):
    monkeypatch.setenv("PYTHONPATH", unruly_env["PYTHONPATH"])
    gate = tmp_path / "gate"

    async def turns_of_the_crowd():
        async with Server(
            Config(port=0, workers=2, max_think_seconds=600, max_bot_wait_seconds=0)
        ) as server:

            async def call(request, peer="crowd"):
                name = type(request).__name__.removesuffix("Request")
                handler = server.api.handlers[f"/azul.v1.MatchService/{name}"]
                reply = await handler(request, Caller("", peer))
                parse = getattr(match_service_pb2, f"{name}Response").FromString
                return parse(reply) if isinstance(reply, bytes) else reply

            request = CreateMatchRequest(seats=[{"bot": f"unruly:gate={gate}"}] * 2)
            crowd = [(await call(request)).match.id for _ in range(40)]
            other = (await call(request, "other")).match
            gate.touch()
            await call(PollEventsRequest(match_id=other.id, after=other.last_event))
            return [(await call(GetMatchRequest(match_id=id_))).match.turn for id_ in crowd]

    assert sum(asyncio.run(turns_of_the_crowd())) < 20
