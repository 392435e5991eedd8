"""A crowd of readers, or one caller's long work, does not hold up the other calls."""

import asyncio
import json
import time

import pytest

from azul.match import Match, Settings, record_text
from azul.rules import Rules
from azul.service.access.quotas import Rate
from azul.service.calls import cursor
from azul.service.errors import ApiError
from azul.service.live import describing
from azul.service.long_work import LongWork
from azul.v1 import match_service_pb2 as pb
from tests.service.support import serving
from tests.service.test_http import ok

CROWD = 400


@pytest.fixture(scope="module")
def long_record():
    """Sixty rounds, in which every tile goes to the floor."""
    match = Match(Settings(2, bytes(32), Rules(max_rounds=200)))
    for name in ("Ada", "Grace"):
        match.join(name)
    while match.game.round <= 60:
        match.submit(match.game.to_move, match.game.legal_moves()[-1], match.turn)
    return record_text(match, with_secret=False)


async def next_move(call):
    """Starts a match. Returns the fields of its first move, and those of a poll for that move."""
    match_id = pb.CreateMatchResponse.FromString(await call("CreateMatch")).match.id
    tokens = [(await call("JoinMatch", match_id=match_id, name=name)).token for name in "AB"]
    match = pb.GetMatchResponse.FromString(await call("GetMatch", match_id=match_id)).match
    move = {"match_id": match_id, "token": tokens[0], "move": match.legal_moves[0]}
    return move, {"match_id": match_id, "after": match.last_event, "with_state": True}


def test_a_move_elsewhere_and_a_players_poll_overtake_a_crowd():
    async def run():
        async with serving() as call:
            (move, poll), (other_move, _) = await next_move(call), await next_move(call)
            crowd = [asyncio.create_task(call("PollEvents", **poll)) for _ in range(CROWD)]
            player = asyncio.create_task(call("PollEvents", **poll, token=move["token"]))
            await asyncio.sleep(0)
            await call("SubmitMove", **move)
            await call("SubmitMove", **other_move)
            assert player.done() and sum(each.done() for each in crowd) < CROWD / 2
            assert set(await asyncio.gather(*crowd)) == {player.result()}

    asyncio.run(run())


def test_a_state_is_built_once_however_many_read_it(monkeypatch):
    built = []

    def count(module, name):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda given: built.append(name) or real(given))

    async def run():
        async with serving() as call:
            move, poll = await next_move(call)
            await call("SubmitMove", **move)
            count(cursor, "state_bytes")
            count(describing, "game_fields")
            for _ in range(10):
                await call("PollEvents", **poll)
                reply = await call("GetMatch", match_id=move["match_id"])
                assert pb.GetMatchResponse.FromString(reply).match.turn == 1

    asyncio.run(run())
    assert built == ["state_bytes", "game_fields"]


@pytest.mark.parametrize("name", ["Replay", "CreateMatch"])
def test_a_call_with_a_long_record_lets_others_go_first(long_record, name):
    async def run():
        async with serving() as call:
            long = asyncio.create_task(call(name, record=long_record))
            await asyncio.sleep(0)
            await call("CreateMatch")
            assert not long.done()
            await long

    asyncio.run(run())


def test_work_off_the_loop_and_in_slices_counts_toward_the_rate():
    def burn(_=None):
        end = time.thread_time() + 0.002
        while time.thread_time() < end:
            pass

    async def run(rate):
        long_work = LongWork(rate)
        await long_work.in_thread(burn, "threaded")
        async for _ in long_work.in_slices(map(burn, range(3)), "sliced"):
            pass

    asyncio.run(run(rate := Rate(0.01)))
    rate.admit("somebody else")
    for peer in ("threaded", "sliced"):
        with pytest.raises(ApiError, match="RATE_LIMITED"):
            rate.admit(peer)


def test_long_replies_in_json_say_what_they_say_in_binary(azul_server, wire, long_record):
    match_id = ok(azul_server, "CreateMatch", record=long_record)["match"]["id"]
    record = ok(azul_server, "GetRecord", matchId=match_id)["record"]
    assert len(record) > 4096 and record == wire.GetRecord(match_id=match_id).record
    replay = ok(azul_server, "Replay", record=record)
    assert len(json.dumps(replay)) > 2**20
    positions = [frame.state.position for frame in wire.Replay(record=record).frames]
    assert [frame["state"]["position"] for frame in replay["frames"]] == positions
