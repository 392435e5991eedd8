import asyncio

import pytest

from azul import Game, Rules
from azul.match import SeatFailure
from azul.players.hosted.pool import HostedSeat, WorkerPool
from azul.players.hosted.pool_worker import MOST_BOTS
from azul.players.plugins.spec import SpecError, parse_spec

PLUGIN = """
import os, time, azul

class Trouble:
    def __init__(self, how="none"):
        self.how, self.moves = how, 0

    def choose(self, turn):
        if self.how == "hang":
            sum(range(10**15))
        if self.how == "abort":
            os.abort()
        if self.how == "raise":
            raise KeyError("private")
        if self.how == "slow":
            time.sleep(0.3)
        self.moves += 1
        return 42 if self.how == "nonsense" else turn.game.legal_moves()[self.moves]

@azul.hookimpl
def azul_bots():
    return {"trouble": Trouble}
"""
GAME = Game(2, seed=7)


def seat(spec, key=None):
    return HostedSeat(key or spec, parse_spec(spec), 0, ["A", "B"], Rules(), 1)


@pytest.fixture
def with_pool(install):
    install("trouble", PLUGIN)

    async def run(test):
        pool = WorkerPool(1)
        try:
            await test(pool)
        finally:
            await pool.close()

    return lambda test: asyncio.run(run(test))


def test_a_failing_bot_gets_its_reason_and_the_next_in_line_pays_nothing(with_pool):
    async def test(pool):
        for how, reason in [
            ("hang", "timeout"),
            ("abort", "crashed"),
            ("raise", "crashed"),
            ("nonsense", "bad_reply"),
        ]:
            failure, (move, _) = await asyncio.gather(
                pool.choose(seat(f"trouble:how={how}"), GAME, 0, 0.2 if how == "hang" else 20),
                pool.choose(seat("greedy"), GAME, 0, 20),
                return_exceptions=True,
            )
            assert isinstance(failure, SeatFailure)
            assert failure.reason == reason
            assert "private" not in failure.detail
            assert move in GAME.legal_moves()

    with_pool(test)


def test_a_bot_keeps_its_state_and_a_cancelled_job_gives_its_answer_to_nobody(with_pool):
    async def test(pool):
        assert (await pool.choose(seat("trouble"), GAME, 0, 20))[0] == GAME.legal_moves()[1]
        slow = asyncio.create_task(pool.choose(seat("trouble:how=slow"), GAME, 0, 20))
        await asyncio.sleep(0.05)
        slow.cancel()
        assert (await pool.choose(seat("trouble"), GAME, 1, 20))[0] == GAME.legal_moves()[2]
        with pytest.raises(SpecError, match="no option"):
            await pool.check(parse_spec("greedy:x=1"))
        with pytest.raises(SpecError, match="does not analyze"):
            await pool.analyze(parse_spec("greedy"), GAME, seconds=1, nodes=None, count=1)

    with_pool(test)


def test_a_full_worker_drops_its_idlest_bot_which_goes_on_with_the_same_random_numbers(with_pool):
    async def test(pool):
        async def move(spec, key):
            return (await pool.choose(seat(spec, key), GAME, 0, 20))[0]

        undisturbed = [await move("random", "first") for _ in range(4)]
        moves = [await move("random", "dropped")]
        for key in ("busy", "idle"):
            await move("trouble", key)
        for number in range(MOST_BOTS - 2):
            await move("random", f"crowd {number}")
        await move("trouble", "busy")
        await move("random", "one too many")
        assert await move("trouble", "busy") == GAME.legal_moves()[3]
        assert await move("trouble", "idle") == GAME.legal_moves()[1]
        assert moves + [await move("random", "dropped") for _ in range(3)] == undisturbed

    with_pool(test)
