"""What comes between a call's arrival and its commit: a caller who leaves, or another call."""

import asyncio

import pytest

from azul.service.errors import ApiError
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
