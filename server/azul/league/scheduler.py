"""Keeps the workers busy with what matters most, and lets them rest when nothing is left.

A job that raises has met the server's trouble, never an entrant's fault. The organizer is told, and
the job is done again later.
"""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from azul.league.ladder.games import PlayedSet
from azul.league.ladder.orders import Order
from azul.league.ladder.workers import NoLongerBuilds
from azul.league.league import League
from azul.league.results import final_folders
from azul.league.submissions import pruning
from azul.league.submissions.inspection import as_text
from azul.league.submissions.versions import BotVersion
from azul.league.threads import in_background
from azul.rules import new_secret
from azul.service.errors import ApiError
from azul.store import StoreError
from azul.v1 import league_pb2 as pb

_FIRST_GAMES = 8
_RETRY_SECONDS = 2
_LONGEST_WAIT_SECONDS = 120
_LOOK_AGAIN_SECONDS = 2
_FAULT_SHOWN_SECONDS = 600
_TIDY_SECONDS = 3600

_log = logging.getLogger("azul.league")


class Place(Enum):
    """What a job holds while it runs."""

    CORE = auto()
    CLUSTER_THREAD = auto()
    NOTHING = auto()


@dataclass(frozen=True)
class Job:
    """No two with the same `key` run at once. If it fails, its `versions` wait for a while."""

    key: Hashable
    work: Callable[[], Awaitable[None]]
    place: Place = Place.NOTHING
    versions: Sequence[BotVersion] = ()


class Scheduler:
    def __init__(self, league: League) -> None:
        self._league = league
        self._running: dict[Hashable, asyncio.Task[None]] = {}
        self._taken = Counter[Place]()
        self._room = {Place.CORE: league.workers.cores, Place.CLUSTER_THREAD: 0}
        self._place_of_games = Place.CLUSTER_THREAD if league.workers.cluster else Place.CORE
        self._in_use = Counter[int]()  # the jobs that run a version, by its entrant
        self._failures = Counter[int]()  # in a row, by a version's id
        self._waits_until: dict[int, float] = {}
        self._fault = "", 0.0

    @property
    def working(self) -> int:
        return sum(self._taken[place] for place in self._room) + ("finals" in self._running)

    @property
    def fault(self) -> str:
        text, when = self._fault
        return text if time.monotonic() < when + _FAULT_SHOWN_SECONDS else ""

    async def run(self) -> None:
        league = self._league
        self._start(Job("tidy", partial(self._every, _TIDY_SECONDS, self._tidy)))
        if league.workers.cluster:
            self._start(
                Job("count", partial(self._every, _LOOK_AGAIN_SECONDS, self._count_threads))
            )
        try:
            while True:
                league.woken.clear()
                while job := self._next_job():
                    self._start(job)
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LOOK_AGAIN_SECONDS):
                        await league.woken.wait()
        finally:
            tasks = list(self._running.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def wait_for_jobs_of(self, entrants: set[int]) -> None:
        """Waits until no job is using a version of these entrants."""
        while any(self._in_use[entrant] for entrant in entrants):
            await asyncio.sleep(0.1)

    def _next_job(self) -> Job | None:
        """The most urgent job for which there is room."""
        if job := self._check() or self._refit() or self._write_finals():
            return job
        if self._league.paused:
            return None
        if self._league.finals.under_way:
            return self._ordered_set()
        table = self._next_table()
        first_games = self._rated_set(table) if table and self._is_new(table[0]) else None
        return first_games or self._ordered_set() or self._sample() or self._rated_set(table)

    def _check(self) -> Job | None:
        """An entrant's versions are checked in order, so the last one handed in ends up active."""
        oldest = {v.entrant: v for v in reversed(self._league.versions.waiting)}
        for version in sorted(oldest.values(), key=lambda v: v.id):
            key = "check", version.entrant
            if self._can_start(key, Place.CORE) and self._is_ready(version.id):
                return Job(key, partial(self._inspect, version), Place.CORE, [version])
        return None

    def _refit(self) -> Job | None:
        ladder = self._league.ladder
        is_due = ladder.ratings.stale and "fit" not in self._running
        return Job("fit", ladder.bring_up_to_date) if is_due else None

    def _write_finals(self) -> Job | None:
        async def write() -> None:
            async with self._league.writing_finals:
                await final_folders.write_due(self._league)

        is_due = "finals" not in self._running and final_folders.due(self._league)
        return Job("finals", write) if is_due else None

    def _ordered_set(self) -> Job | None:
        def can_start(order: Order) -> bool:
            return order.id not in self._running and all(map(self._is_ready, order.versions))

        league, place = self._league, self._place_of_games
        order = league.orders.most_urgent(can_start) if self._has_room(place) else None
        if order is None:
            return None
        table = [league.versions[version] for version in order.versions]
        table += table[-1:] * (league.settings.seats - len(table))
        return Job(order.id, partial(self._fulfil, order, table), place, table)

    def _sample(self) -> Job | None:
        suspicions = self._league.suspicions
        if not self._can_start("sample", Place.CORE):
            return None
        if suspicions.needs_references:
            return Job("sample", suspicions.sample_references, Place.CORE)
        for version in self._league.ladder.field:
            if not (version.boss or suspicions.has_sampled(version)) and self._is_ready(version.id):
                return Job("sample", partial(self._take_sample, version), Place.CORE, [version])
        return None

    def _rated_set(self, table: list[BotVersion]) -> Job | None:
        if not table:
            return None
        self._league.ladder.ratings.matchmaker.begin([version.id for version in table])
        return Job(object(), partial(self._play_rated, table), self._place_of_games, table)

    def _next_table(self) -> list[BotVersion]:
        """Who would play the next rated set. Empty if nobody needs games, or there is no room."""
        if not self._has_room(self._place_of_games):
            return []
        league = self._league
        field = [version for version in league.ladder.field if self._is_ready(version.id)]
        bosses = [version.id for version in field if version.boss]
        ids = league.ladder.ratings.matchmaker.choose([version.id for version in field], bosses)
        return [league.versions[version_id] for version_id in ids or ()]

    def _is_new(self, version: BotVersion) -> bool:
        games = self._league.ladder.ratings.matchmaker.games(version.id)
        return not version.boss and games < _FIRST_GAMES

    def _is_ready(self, version: int) -> bool:
        return time.monotonic() >= self._waits_until.get(version, 0.0)

    def _has_room(self, place: Place) -> bool:
        return self._taken[place] < self._room[place]

    def _can_start(self, key: Hashable, place: Place) -> bool:
        return key not in self._running and self._has_room(place)

    def _start(self, job: Job) -> None:
        self._taken[job.place] += 1
        self._in_use.update(version.entrant for version in job.versions)
        self._running[job.key] = asyncio.create_task(self._do(job))

    async def _do(self, job: Job) -> None:
        try:
            await job.work()
            for version in job.versions:
                del self._failures[version.id]
        except Exception as error:
            self._note(error)
            self._set_aside([error.version] if isinstance(error, NoLongerBuilds) else job.versions)
            await asyncio.sleep(_RETRY_SECONDS)
        finally:
            del self._running[job.key]
            self._taken[job.place] -= 1
            self._in_use.subtract(version.entrant for version in job.versions)
            self._league.wake()

    def _note(self, error: Exception) -> None:
        self._fault = as_text(f"{error}"[:500] or type(error).__name__), time.monotonic()
        _log.warning("a job failed, and will be done again", exc_info=error)

    def _set_aside(self, versions: Sequence[BotVersion]) -> None:
        """A version that can't be run must not keep the others waiting. Each wait is longer."""
        for version in {version.id for version in versions if version.hash}:
            self._failures[version] += 1
            seconds = min(_RETRY_SECONDS * self._failures[version] ** 2, _LONGEST_WAIT_SECONDS)
            self._waits_until[version] = time.monotonic() + seconds

    # The jobs' work follows.

    async def _inspect(self, version: BotVersion) -> None:
        league = self._league
        entrant, before = (
            league.accounts[version.entrant],
            league.versions.active_of(version.entrant),
        )
        try:
            inspect = partial(
                league.inspector.inspect, entrant.name, version.hash, league.workers.fetch
            )
            failures = await in_background(inspect)
            if before is not None:
                league.ladder.ratings.matchmaker.introduce(version.id, like=before.id)
            await league.versions.conclude(version, failures)
        finally:
            league.inspector.forget(version.hash)
        about = {"entrant": entrant.alias, "version": version.number}  # a log can't be erased
        _log.info("refused a version" if failures else "accepted a version", extra=about)
        if failures:
            await pruning.drop_refused_build(version.hash, league.versions, league.workers.shelf)

    async def _take_sample(self, version: BotVersion) -> None:
        entrant = await self._league.workers.place_here(version)
        await self._league.suspicions.sample(version, entrant)

    async def _play_rated(self, table: list[BotVersion]) -> None:
        league = self._league
        try:
            played = await league.workers.play(
                table, new_secret(), league.terms.current, len(table)
            )
            await self._store(played, None)
        finally:
            league.ladder.ratings.matchmaker.end([version.id for version in table])

    async def _fulfil(self, order: Order, table: list[BotVersion]) -> None:
        games = 1 if order.kind == pb.GAME_KIND_RERUN else len(table)
        played = await self._league.workers.play(table, order.secret, order.terms, games)
        await self._store(played, order)

    async def _store(self, played: PlayedSet, order: Order | None) -> None:
        """A set that was played is never played again just because the database failed."""
        while True:
            try:
                return await self._league.games.store(played, order)
            except (StoreError, ApiError) as error:
                self._note(error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _every(self, seconds: float, work: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                await work()
            except Exception as error:
                self._note(error)
            await asyncio.sleep(seconds)

    async def _tidy(self) -> None:
        league = self._league
        in_final = league.finals.latest.versions if league.finals.latest else ()
        keep = {v.hash for v in (*league.versions.active, *(league.versions[i] for i in in_final))}
        await in_background(partial(league.workers.shelf.clear_out, keep))
        await in_background(partial(pruning.drop_unfinished_uploads, league.folder.uploads))
        await pruning.drop_refused_archives(league.database)
        await league.games.drop_old_logs(time.time())
        await league.scrub_if_due()

    async def _count_threads(self) -> None:
        self._room[Place.CLUSTER_THREAD] = await self._league.workers.cluster_threads()
        self._league.wake()
