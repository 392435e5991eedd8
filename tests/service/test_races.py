"""What comes between a call's arrival and its commit: a caller who leaves, or another call."""

import asyncio

import pytest

from azul.service.errors import ApiError
from azul.service.live import turns
from azul.v1 import match_service_pb2 as pb
from tests.service.support import WAIT, serving

ADA, GRACE, CREATOR = "a" * 16, "g" * 16, "c" * 16
TABLE = {
    "seats": [{"name": "Ada", "token": ADA}, {"name": "Grace", "token": GRACE}],
    "creator_token": CREATOR,
}


async def create(call, **settings):
    return pb.CreateMatchResponse.FromString(await call("CreateMatch", **TABLE | settings)).match


async def leave_during(calling):
    task = asyncio.create_task(calling)
    await asyncio.sleep(0)
    assert task.cancel()


async def soon(condition):
    async with asyncio.timeout(WAIT):
        while not condition():
            await asyncio.sleep(0.01)


def test_a_match_whose_creator_left_during_the_flush_is_counted_and_timed(tmp_path):
    async def run():
        async with serving(data=tmp_path) as call:
            await leave_during(create(call, clock={"move_seconds": 0.05}))
            await soon(lambda: call.lobby.counts.ended["forfeit"])
            assert call.lobby.quotas.matches.held == 0

    asyncio.run(run())


def test_a_match_that_is_created_during_a_flush_shares_the_next_with_the_moves(tmp_path):
    async def run():
        async with serving(data=tmp_path) as call:
            first, second = await create(call), await create(call)
            statements, later = [], []

            def trace(statement):
                statements.append(statement)
                if not later:  # the first transaction has begun
                    resigning = call("Resign", match_id=second.id, token=ADA)
                    later.extend(map(asyncio.create_task, (create(call), resigning)))

            call.lobby.store.database._writer.set_trace_callback(trace)
            await call("Resign", match_id=first.id, token=ADA)
            await asyncio.gather(*later)
            assert statements.count("COMMIT") == 2

    asyncio.run(run())


def test_a_match_is_gone_although_its_deleter_left_during_the_flush(tmp_path):
    async def run():
        async with serving(data=tmp_path) as call:
            match = await create(call)
            await leave_during(call("DeleteMatch", match_id=match.id, creator_token=CREATOR))
            await soon(lambda: not call.lobby.quotas.matches.held)
            with pytest.raises(ApiError, match="MATCH_NOT_FOUND"):
                await call("GetMatch", match_id=match.id)

    asyncio.run(run())


def test_a_rematch_that_is_accepted_as_it_lapses_is_the_only_one():
    async def run():
        async with serving() as call:
            old = await create(call, clock={"move_seconds": 60})
            await call("Resign", match_id=old.id, token=ADA)
            offered = (await call("Rematch", match_id=old.id, token=ADA)).match
            waiting = await call.lobby.find(offered.id)
            accepting = asyncio.create_task(call("Rematch", match_id=old.id, token=GRACE))
            await asyncio.sleep(0)
            waiting.stopwatch.skip(121)
            again = await call("Rematch", match_id=old.id, token=ADA)
            assert again.match.id == (await accepting).match.id == offered.id

    asyncio.run(run())


def test_a_watcher_who_is_behind_brings_no_erased_name_back():
    async def run():
        async with serving() as call:
            match = await create(call)
            await call("SubmitMove", match_id=match.id, token=ADA, move=match.legal_moves[0])
            asked = {"match_id": match.id, "with_text": True}
            slow = call("WatchMatch", **asked)
            for _ in range(match.last_event):
                await anext(slow)
            await call("ErasePlayer", match_id=match.id, creator_token=CREATOR, seat=0)
            assert b"Ada" not in await anext(slow) + await call("PollEvents", **asked)
            await slow.aclose()

    asyncio.run(run())


def test_time_that_is_added_just_after_a_failed_write_leaves_the_turn_to_be_sent_again(monkeypatch):
    monkeypatch.setattr(turns, "_RETRY_SECONDS", 0.05)

    async def run():
        async with serving() as call:
            match = await create(call, clock={"move_seconds": 600})
            live = await call.lobby.find(match.id)
            call.lobby.failed(live)
            await call("AddTime", match_id=match.id, creator_token=CREATOR, seconds=5)
            await soon(lambda: live.handouts == 2)

    asyncio.run(run())


def test_the_cursor_of_an_empty_feed_works_until_its_first_entry_is_gone():
    async def run():
        async with serving(test_mode=True) as call:
            cursor = (await call("PollFeed", wait_seconds=0)).cursor
            first, second = await create(call), await create(call)
            assert (await call("PollFeed", after=cursor)).entries[0].match_id == first.id
            for now in (0, 100):
                await call.lobby.store.trim_feed(now, 90)
            with pytest.raises(ApiError, match="INVALID_CURSOR"):
                await call("PollFeed", after=cursor)
            assert (await call("PollFeed")).entries[0].match_id == second.id

    asyncio.run(run())
