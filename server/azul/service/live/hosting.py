"""Shares the worker processes between hosted bots and analyses."""

import asyncio
import logging
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from azul.match import Joined, Match, Reassigned, SeatFailure, settle
from azul.players.hosted.pool import HostedSeat, WorkerPool
from azul.players.plugins.bot import Unavailable
from azul.players.plugins.spec import PluginSpec, SpecError, parse_spec
from azul.players.processes.blame import MachineTrouble
from azul.rules import Game, Move, bot_seed
from azul.service import request_text as fields
from azul.service.config import Config
from azul.service.errors import ApiError, as_api_error
from azul.service.live.draft import Draft
from azul.service.live.lanes import Lanes
from azul.service.live.live_match import LiveMatch

_MOST_CHECKED = 1024
_ROUND_SECONDS = 1.0
_LEAST_THOUGHT = 0.002
_RETRY_SECONDS = 1.0

_log = logging.getLogger("azul.service")


class Hosting:
    """Three kinds of job queue apart, so that a backlog of one kind holds up no other.

    They are questions (an analysis, or the check of a specification), moves that a player waits
    for, and moves in matches of bots alone.
    """

    def __init__(self, config: Config) -> None:
        self.pool = WorkerPool(config.workers, self._pace)
        self.questions = Lanes(config.workers)
        self._config = config
        self._checked: set[PluginSpec] = set()
        self._attended = Lanes(config.workers)
        # Matches of bots alone never pause, so they leave one worker to the others.
        most_unattended = max(1, config.workers - 1)
        self._unattended = Lanes(most_unattended)
        self._unattended_places = asyncio.Semaphore(most_unattended)

    def admit(self, peer: str, *, bots_alone: bool) -> None:
        """Refuses a new match with a bot if that bot would wait too long for a worker."""
        limit = self._config.max_bot_wait_seconds
        lanes = self._unattended if bots_alone else self._attended
        if limit and max(lanes.longest_wait(peer), self.pool.longest_wait) > limit:
            raise ApiError(
                "TOO_MANY_MATCHES",
                f"the server's bots are overloaded, and their moves wait for over {limit:g} s:"
                " try again later, or play without a hosted bot",
            )

    async def check(self, spec: PluginSpec, peer: str) -> None:
        if spec in self._checked:
            return
        try:
            async with self.questions.place(peer):
                await self.pool.check(spec)
        except SpecError as error:
            raise fields.bot_refusal(error) from None
        if len(self._checked) >= _MOST_CHECKED:
            self._checked.clear()
        self._checked.add(spec)

    async def think(self, live: LiveMatch) -> Callable[[Draft], None]:
        """Asks the bot to move, and returns the change that follows from its answer."""
        match = live.match
        seat, turn, opened = match.game.to_move, match.turn, match.opened
        allowance, cap = match.allowance, self._config.max_think_seconds
        limit = cap if allowance is None or live.stopwatch.stopped else min(allowance, cap)
        answer: Move | SeatFailure
        seconds = 0.0
        try:
            async with self._place_for_move(live):
                hosted = _hosted_seat(live, seat)
                answer, seconds = await self._choose(hosted, match.game.copy(), turn, limit)
        except SeatFailure as failure:
            answer = failure
            about = {"match": live.row.id, "bot": live.bot_to_move, "reason": failure.reason}
            _log.warning("hosted bot failed", extra=about | {"detail": failure.detail})
        except Exception as error:
            answer = SeatFailure("failed_to_start", as_api_error(error).message)

        def change(draft: Draft) -> None:
            match = draft.match
            if match.opened != opened or match.awaited is None:
                return
            settle(match, answer, 0.0 if live.stopwatch.stopped else seconds)

        return change

    def release(self, live: LiveMatch) -> None:
        for entry in live.match.log:
            if isinstance(entry, Joined | Reassigned) and entry.bot:
                self.pool.release((live.row.id, entry.seat, entry.bot), live.match.result)

    async def close(self) -> None:
        await self.pool.close()

    async def _choose(
        self, seat: HostedSeat, game: Game, turn: int, limit: float
    ) -> tuple[Move, float]:
        """What is not the bot's fault only makes the move wait."""
        while True:
            try:
                return await self.pool.choose(seat, game, turn, limit)
            except (MachineTrouble, Unavailable) as error:
                _log.error("no worker for hosted bots", extra={"detail": str(error)})
                await asyncio.sleep(_RETRY_SECONDS)

    def _pace(self) -> float:
        """How long a bot may think, so that all who wait are answered in about `_ROUND_SECONDS`."""
        workers = self._config.workers
        queued = self._attended.jobs + self.questions.jobs - workers
        return max(_LEAST_THOUGHT, _ROUND_SECONDS * workers / queued) if queued > 0 else math.inf

    @asynccontextmanager
    async def _place_for_move(self, live: LiveMatch) -> AsyncIterator[None]:
        if _has_player(live.match):
            async with self._attended.place(live.creator):
                yield
        else:
            async with self._unattended.place(live.creator), self._unattended_places:
                yield


def _has_player(match: Match) -> bool:
    """Whether anyone but a hosted bot sits in the match, or may still join it."""
    return any(not j or (not j.bot and j.seat not in match.forfeits) for j in match.seats)


def _hosted_seat(live: LiveMatch, seat: int) -> HostedSeat:
    match = live.match
    spec = parse_spec(live.bot_to_move)
    assert isinstance(spec, PluginSpec)
    seed = bot_seed(live.row.secret, seat)
    key = (live.row.id, seat, live.bot_to_move)  # a seat can go from one bot to another
    return HostedSeat(key, spec, seat, match.names, match.game.rules, seed)
