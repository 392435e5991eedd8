"""Keeps the workers busy with what matters most, and lets them rest when nothing is left.

In order: checks, the first games of a new version, games that somebody asked for, samples of a new
version's moves, and the rest of the ladder. The final takes the ladder's place while it runs.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress
from functools import partial

from azul.games.outcome import Outcome
from azul.league.ladder.games import KeepMatch, PlayedSet
from azul.league.ladder.orders import Order
from azul.league.league import League
from azul.league.submissions.inspection import as_text
from azul.league.submissions.versions import BotVersion
from azul.league.threads import in_background
from azul.rules import new_secret
from azul.v1 import league_pb2 as pb

_FIRST_GAMES = 8
_TRIES = 3
_RETRY_SECONDS = 2
_SET_ASIDE_SECONDS = 60
_LOOK_AGAIN_SECONDS = 5
_FAULT_SHOWN_SECONDS = 600
_CLEAR_SECONDS = 3600

_log = logging.getLogger("azul.league")


class Scheduler:
    """A job that raises has met a fault of ours, never an entrant's. It is done again later."""

    def __init__(self, league: League, keep_match: KeepMatch) -> None:
        self._league = league
        self._keep_match = keep_match
        self._jobs: dict[Hashable, asyncio.Task[None]] = {}
        # The jobs that hold a core of this machine, or a thread of the cluster.
        self._here: set[Hashable] = set()
        self._on_cluster: set[Hashable] = set()
        self._cluster_threads = 0
        self._set_aside_until: dict[int, float] = {}
        self._fault = "", 0.0

    @property
    def working(self) -> int:
        return len(self._here) + len(self._on_cluster) + ("final" in self._jobs)

    @property
    def fault(self) -> str:
        text, when = self._fault
        return text if time.monotonic() < when + _FAULT_SHOWN_SECONDS else ""

    async def run(self) -> None:
        league = self._league
        self._start("copy", self._copy_games)
        self._start("clear", self._clear_shelf)
        if league.workers.cluster:
            self._start("count", self._count_cluster_threads)
        try:
            while True:
                league.woken.clear()
                while self._start_next():
                    pass
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_AGAIN_SECONDS):
                        await league.woken.wait()
        finally:
            jobs = list(self._jobs.values())
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)

    def _start_next(self) -> bool:
        league = self._league
        free_here = len(self._here) < league.workers.cores
        if free_here and (version := self._next_to_check()):
            return self._start(
                ("check", version.entrant), partial(self._check, version), self._here
            )
        if league.paused:
            return False
        if league.final.under_way and "final" not in self._jobs:
            return self._start("final", league.final.play)

        where, free = self._here, free_here
        if league.workers.cluster:
            where, free = self._on_cluster, len(self._on_cluster) < self._cluster_threads
        table = self._next_rated_set() if free and not league.final.under_way else None
        is_new = table and league.ladder.ratings.matchmaker.games(table[0].id) < _FIRST_GAMES
        if not (table and is_new and table[0].hash):
            if free and (order := league.orders.take()):
                return self._start(order, partial(self._fulfil, order), where)
            if free_here and not league.final.under_way and self._start_sample():
                return True
        if table:
            league.ladder.ratings.matchmaker.begin([version.id for version in table])
            return self._start(object(), partial(self._play_rated, table), where)
        return False

    def _start(
        self, key: Hashable, job: Callable[[], Awaitable[None]], where: set[Hashable] | None = None
    ) -> bool:
        """Starts the job, unless one with this key is under way. `where` counts it meanwhile."""

        async def guarded() -> None:
            try:
                await job()
            except Exception as error:
                self._note(error)
                await asyncio.sleep(_RETRY_SECONDS)
            finally:
                del self._jobs[key]
                if where is not None:
                    where.discard(key)
                self._league.wake()

        if key in self._jobs:
            return False
        self._jobs[key] = asyncio.create_task(guarded())
        if where is not None:
            where.add(key)
        return True

    def _note(self, error: Exception) -> None:
        self._fault = as_text(f"{type(error).__name__}: {error}"[:500]), time.monotonic()
        _log.warning("a job failed, and will be done again", exc_info=error)

    def _is_set_aside(self, version: BotVersion) -> bool:
        return time.monotonic() < self._set_aside_until.get(version.id, 0.0)

    def _set_aside(self, version: BotVersion) -> None:
        """A version that a worker can't run must not keep all the others waiting."""
        if version.hash:
            self._set_aside_until[version.id] = time.monotonic() + _SET_ASIDE_SECONDS

    def _next_to_check(self) -> BotVersion | None:
        """An entrant's versions are checked in order, so the last one handed in ends up active."""
        oldest = {v.entrant: v for v in reversed(self._league.versions.waiting)}
        free = [v for v in oldest.values() if ("check", v.entrant) not in self._jobs]
        return min((v for v in free if not self._is_set_aside(v)), key=lambda v: v.id, default=None)

    async def _check(self, version: BotVersion) -> None:
        league = self._league
        name, before = self._name(version), league.versions.active_of(version.entrant)
        try:
            inspect = partial(league.inspector.inspect, name, version.hash, league.workers.fetch)
            failures = await in_background(inspect)
            if before is not None:
                league.ladder.ratings.matchmaker.introduce(version.id, like=before.id)
            await league.versions.conclude(version, failures)
        except Exception:
            self._set_aside(version)
            raise
        finally:
            league.inspector.forget(version.hash)
        about = {"entrant": name, "version": version.number}
        _log.info("refused a version" if failures else "accepted a version", extra=about)

    def _start_sample(self) -> bool:
        suspicions = self._league.suspicions
        if suspicions.needs_references and "references" not in self._jobs:
            return self._start("references", suspicions.sample_references, self._here)
        if "sample" in self._jobs:
            return False
        for version in self._league.ladder.field:
            if version.hash and not (
                suspicions.has_sampled(version) or self._is_set_aside(version)
            ):
                return self._start("sample", partial(self._sample, version), self._here)
        return False

    async def _sample(self, version: BotVersion) -> None:
        workers = self._league.workers
        try:
            [entrant] = await workers.place_here([workers.reference(self._name(version), version)])
            await self._league.suspicions.sample(version, entrant)
        except Exception:
            self._set_aside(version)
            raise

    def _next_rated_set(self) -> list[BotVersion] | None:
        league = self._league
        field = [version for version in league.ladder.field if not self._is_set_aside(version)]
        bosses = [version.id for version in field if not version.hash]
        ids = league.ladder.ratings.matchmaker.choose([version.id for version in field], bosses)
        return None if ids is None else [league.versions[version_id] for version_id in ids]

    async def _play_rated(self, table: list[BotVersion]) -> None:
        ladder, ids = self._league.ladder, [version.id for version in table]
        try:
            played = await self._play(table, new_secret(), None)
        except Exception:
            for version in table:
                self._set_aside(version)
            raise
        finally:
            ladder.ratings.matchmaker.end(ids)
        ladder.ratings.add(ids, played.points)
        self._start("fit", ladder.bring_up_to_date)

    async def _fulfil(self, order: Order) -> None:
        league = self._league
        rivals = [league.versions[order.rival]] * (league.settings.seats - 1)
        try:
            await self._play([league.versions[order.version], *rivals], order.secret, order)
        except Exception:
            asyncio.get_running_loop().call_later(_SET_ASIDE_SECONDS, league.orders.put_back, order)
            raise
        league.orders.finish(order)

    async def _play(self, table: list[BotVersion], secret: bytes, order: Order | None) -> PlayedSet:
        """Plays and stores a set. After a fault it plays the whole set again, a few times."""
        league = self._league
        references = [league.workers.reference(self._name(version), version) for version in table]
        tries = 0
        while True:
            try:
                outcomes = await league.workers.play_set(references, secret)
                logs = [self._logs(o, table[n:] + table[:n]) for n, o in enumerate(outcomes)]
                played = PlayedSet(table, outcomes, logs)
                await league.games.store(played, order)
            except Exception as error:
                if (tries := tries + 1) == _TRIES:
                    raise
                self._note(error)
                await asyncio.sleep(_RETRY_SECONDS)
            else:
                self._start("copy", self._copy_games)
                return played

    def _logs(self, outcome: Outcome, seated: list[BotVersion]) -> list[pb.SeatLog]:
        inspector, shelf = self._league.inspector, self._league.workers.playing_shelf

        def own(text: str, seat: int) -> str:
            return as_text(shelf.scrubbed(text, seated[seat].hash))

        logs = [pb.SeatLog(seat=seat) for seat in range(len(seated))]
        for thought in outcome.thoughts:
            stderr, note = own(thought.stderr, thought.seat), as_text(thought.note)
            moves = logs[thought.seat].moves
            moves.add(turn=thought.turn, stderr=stderr, note=note, value=thought.value)
        for report in outcome.forfeits:
            forfeit = logs[report.seat].forfeit
            forfeit.during = f"move {report.turn + 1}"
            forfeit.problem = own(f"{report.reason}: {report.detail}", report.seat)
            forfeit.output = own(report.stderr, report.seat)
            forfeit.command = inspector.command_to_repeat(seated[report.seat].hash, report.position)
        return logs

    async def _copy_games(self) -> None:
        while True:
            try:
                return await self._league.games.copy_to_matches(self._keep_match)
            except Exception as error:
                self._note(error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _clear_shelf(self) -> None:
        league = self._league
        while True:
            keep = {version.hash for version in (*league.versions.active, *league.final.field)}
            try:
                await in_background(partial(league.workers.shelf.clear_out, keep))
            except Exception as error:
                self._note(error)
            await asyncio.sleep(_CLEAR_SECONDS)

    async def _count_cluster_threads(self) -> None:
        while True:
            try:
                self._cluster_threads = await self._league.workers.cluster_threads()
            except Exception as error:
                self._note(error)
            self._league.wake()
            await asyncio.sleep(_LOOK_AGAIN_SECONDS)

    def _name(self, version: BotVersion) -> str:
        return self._league.accounts[version.entrant].name
