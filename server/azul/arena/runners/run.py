"""Plays a tournament's games on a runner, and stores and counts them in scheduled order.

Games finish in any order, but are counted in the order of the schedule. So the results don't depend
on the workers, a sequential test is unbiased, and resuming needs only the number of stored games.
"""

import gc
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager
from itertools import chain
from typing import Protocol

from azul.arena.results.folder import RESULTS, GameAppender
from azul.arena.results.logs import GameLogs
from azul.arena.results.restore import is_over, restore
from azul.arena.results.stored_game import StoredGame
from azul.arena.results.tally import Tally
from azul.arena.runners.own_writes import noting_own_writes
from azul.arena.runners.tournament import Tournament
from azul.arena.setup.entry_list import REMOTE
from azul.arena.setup.plan import Fixture, Plan, deal_label, game_secret
from azul.games.outcome import Outcome, Pairing
from azul.match import Settings

_MAX_BATCH = 250
_YOUNG_OBJECTS = 20_000


class Runner(Protocol):
    """Plays batches of games. A batch should last about `batch_seconds` and have `min_batch` games.

    `backlog` is how many batches may be submitted before the first is done.
    """

    batch_seconds: float
    min_batch: int

    @property
    def backlog(self) -> int: ...

    def submit(self, pairings: list[Pairing]) -> Future[tuple[list[Outcome], float]]:
        """The outcomes in order, and the seconds that the games took."""


def run(
    tournament: Tournament,
    open_runner: Callable[[], AbstractContextManager[Runner]],
    watch: Callable[[Tally], None],
) -> Tally:
    """Plays the games that are not stored yet, then publishes the secret.

    `watch` hears of the games that were stored before, and then of each new batch.
    """
    folder, plan = tournament.folder, tournament.manifest.plan
    tally, stages = restore(folder, tournament.manifest)
    watch(tally)
    if not is_over(plan, tally):
        if folder.published_secret():
            raise folder.damaged(RESULTS, "it lacks games, though the secret is published")
        runs = folder.kept("runs", 0) + 1
        folder.keep("runs", runs)
        GameLogs(folder).drop_after(tally.games)
        with (
            folder.appending(tally.last) as log,
            noting_own_writes(tournament),
            open_runner() as runner,
            _rare_collections(),
        ):
            dispatch = _Dispatch(tournament, runner, runs)
            for games in chain.from_iterable(map(dispatch.play, stages)):
                over = _count(games, plan, tally, log)
                watch(tally)
                if over:
                    break
        GameLogs(folder).drop_after(tally.games)  # a sequential test may stop within a batch
    folder.publish_secret()
    return tally


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Runs the garbage collector less often. Outcomes are many objects, and hold no cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _count(
    games: list[tuple[StoredGame, str]], plan: Plan, tally: Tally, log: GameAppender
) -> bool:
    """Counts and stores the games up to the tournament's end. Returns whether that has come."""
    for count, (played, _) in enumerate(games, 1):
        tally.add(played)
        if is_over(plan, tally):
            log.append(games[:count])
            return True
    log.append(games)
    return False


class _Dispatch:
    """Hands fixtures to a runner, many at once where games have proved quick."""

    def __init__(self, tournament: Tournament, runner: Runner, run_number: int) -> None:
        self._entrants, self._plan = tournament.entrants, tournament.manifest.plan
        self._runner, self._run = runner, run_number
        self._secret, self._logs = tournament.folder.secret(), GameLogs(tournament.folder)
        self._remote = {i for i, entrant in enumerate(self._entrants) if entrant.spec == REMOTE}
        self._seconds_a_game = [runner.batch_seconds] * len(self._entrants)
        self._deal = ("", Settings(0, b""))

    def play(self, stage: Iterator[Fixture]) -> Iterator[list[tuple[StoredGame, str]]]:
        pending: deque[tuple[list[Fixture], list[str], Future[tuple[list[Outcome], float]]]] = (
            deque()
        )
        while True:
            while len(pending) < self._runner.backlog and (fixtures := self._next_batch(stage)):
                labels = [self._label(fixture) for fixture in fixtures]
                pairings = list(map(self._pairing, fixtures, labels))
                pending.append((fixtures, labels, self._runner.submit(pairings)))
            if not pending:
                return
            fixtures, labels, batch = pending.popleft()
            outcomes, seconds = batch.result()
            for entrant in {entrant for fixture in fixtures for entrant in fixture.entrants}:
                # The estimate rises at once but falls slowly, since a small batch costs little.
                known = self._seconds_a_game[entrant]
                self._seconds_a_game[entrant] = max(seconds / len(fixtures), known / 2)
            for fixture, outcome in zip(fixtures, outcomes, strict=True):
                if outcome.thoughts:
                    names = [self._entrants[entrant].name for entrant in fixture.entrants]
                    self._logs.store(fixture.number, names, outcome.thoughts)
            yield [
                (StoredGame.of(fixture, label, outcome), outcome.record)
                for fixture, label, outcome in zip(fixtures, labels, outcomes, strict=True)
            ]

    def _next_batch(self, stage: Iterator[Fixture]) -> list[Fixture]:
        fixtures, seconds, seats = [], 0.0, self._plan.seats
        for fixture in stage:
            fixtures.append(fixture)
            seconds += max(self._seconds_a_game[entrant] for entrant in fixture.entrants)
            if self._remote:
                # A remote entrant plays one game at a time, so one worker takes its whole set.
                if fixture.number % seats == 0:
                    break
            elif len(fixtures) == _MAX_BATCH or (
                seconds >= self._runner.batch_seconds and len(fixtures) >= self._runner.min_batch
            ):
                break
        return fixtures

    def _label(self, fixture: Fixture) -> str:
        # A remote entrant could remember a deal, from its set or from before an interruption.
        run_number = None if self._remote.isdisjoint(fixture.entrants) else self._run
        return deal_label(fixture.number, self._plan.seats, run_number)

    def _pairing(self, fixture: Fixture, label: str) -> Pairing:
        if label != self._deal[0]:
            plan, secret = self._plan, game_secret(self._secret, label)
            self._deal = label, Settings(plan.seats, secret, plan.rules, clock=plan.clock)
        return Pairing(tuple(self._entrants[i] for i in fixture.entrants), self._deal[1])
