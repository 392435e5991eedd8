"""Plays a tournament's games on a runner, and stores and counts them in scheduled order.

Games finish in any order, but are counted in the order of the schedule. So the results don't depend
on the workers, a sequential test is unbiased, and resuming needs only the number of stored games.
"""

import gc
import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import chain
from typing import NamedTuple, Protocol

from azul.arena.results.ahead import GamesAhead
from azul.arena.results.folder import RESULTS, GameAppender
from azul.arena.results.logs import GameLogs
from azul.arena.results.restore import is_over, restore
from azul.arena.results.stored_game import StoredGame
from azul.arena.results.tally import Tally
from azul.arena.runners.own_writes import noting_own_writes
from azul.arena.runners.tournament import Tournament
from azul.arena.setup.plan import Fixture, Plan, game_secret
from azul.games.outcome import Outcome, Pairing
from azul.games.waiting import OutOfTokens
from azul.match import Settings

_MAX_BATCH = 250
_YOUNG_OBJECTS = 20_000

_Games = list[tuple[StoredGame, str]]  # each with its record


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
    max_tokens: int | None = None,
) -> Tally:
    """Plays the games that are not stored yet, then publishes the secret.

    `watch` hears of the games that were stored before, and then of others once they are on the
    disk. When the bots have counted `max_tokens`, it returns with the tournament unfinished.
    """
    folder, plan = tournament.folder, tournament.manifest.plan
    tally, stages = restore(folder, tournament.manifest)
    watch(tally)
    if not is_over(plan, tally):
        if folder.published_secret():
            raise folder.damaged(RESULTS, "it lacks games, though the secret is published")
        runs, ahead, logs = folder.kept("runs", 0) + 1, GamesAhead(folder), GameLogs(folder)
        folder.keep("runs", runs)
        logs.drop_after(tally.games, but=ahead.games())
        with (
            suppress(OutOfTokens),
            folder.appending(tally.last) as log,
            noting_own_writes(tournament),
            open_runner() as runner,
            _rare_collections(),
        ):
            dispatch = _Dispatch(tournament, runner, runs, lambda: _affordable(tally, max_tokens))
            for games in chain.from_iterable(map(dispatch.play, stages)):
                over = _count(games, plan, tally, log)
                ahead.drop_up_to(tally.games)
                watch(tally)
                if over:
                    break
        if not is_over(plan, tally):
            return tally
        logs.drop_after(tally.games)  # a sequential test may stop within a batch
    folder.publish_secret()
    return tally


def _affordable(tally: Tally, max_tokens: int | None) -> float:
    """How many games may be under way, so that the tokens are not spread over unfinished ones."""
    if max_tokens is None:
        return math.inf
    if tally.tokens >= max_tokens:
        return 0
    games = tally.games * (max_tokens / tally.tokens - 1) if tally.tokens else tally.games
    return max(tally.seats, games)


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Runs the garbage collector less often. Outcomes are many objects, and hold no cycles."""
    usual = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _count(games: _Games, plan: Plan, tally: Tally, log: GameAppender) -> bool:
    """Counts and stores the games up to the tournament's end. Returns whether that has come."""
    for count, (played, _) in enumerate(games, 1):
        tally.add(played)
        if is_over(plan, tally):
            log.append(games[:count])
            return True
    log.append(games)
    return False


class _Batch(NamedTuple):
    fixtures: list[Fixture]
    pairings: list[Pairing]
    future: Future[tuple[list[Outcome], float]]


class _Dispatch:
    """Hands fixtures to a runner, many at once where games have proved quick."""

    def __init__(
        self, tournament: Tournament, runner: Runner, run: int, affordable: Callable[[], float]
    ) -> None:
        self._tournament, self._manifest = tournament, tournament.manifest
        self._entrants, self._plan = tournament.entrants, tournament.manifest.plan
        self._runner, self._run, self._affordable = runner, run, affordable
        folder = tournament.folder
        self._secrets, self._logs, self._ahead = (
            folder.secrets(),
            GameLogs(folder),
            GamesAhead(folder),
        )
        self._remote = bool(tournament.remote)
        self._seconds_a_game = [runner.batch_seconds] * len(self._entrants)
        self._deal = ("", Settings(0, b""))
        self._last_of_set: _Games = []

    def play(self, stage: Iterator[Fixture]) -> Iterator[_Games]:
        """Yields all the games that are ready at once, since each storing waits for the disk."""
        pending: deque[_Batch] = deque()
        while True:
            room = self._affordable() - sum(len(batch.fixtures) for batch in pending)
            while room > 0 and len(pending) < self._runner.backlog:
                if not (fixtures := self._next_batch(stage, room)):
                    break
                pairings = list(map(self._pairing, fixtures))
                pending.append(_Batch(fixtures, pairings, self._runner.submit(pairings)))
                room -= len(fixtures)
            if not pending:
                if room <= 0:
                    raise OutOfTokens
                return
            if isinstance(pending[0].future.exception(), OutOfTokens):
                wait([batch.future for batch in pending])  # replies on their way are paid for
            games = self._games_of(pending.popleft())
            while pending and pending[0].future.done() and not pending[0].future.exception():
                games += self._games_of(pending.popleft())
            yield games

    def _games_of(self, batch: _Batch) -> _Games:
        outcomes, seconds = batch.future.result()
        for entrant in {entrant for fixture in batch.fixtures for entrant in fixture.entrants}:
            # The estimate rises at once but falls slowly, since a small batch costs little.
            known = self._seconds_a_game[entrant]
            self._seconds_a_game[entrant] = max(seconds / len(batch.fixtures), known / 2)
        if not outcomes:  # the runner has kept them, as it does those of remote entrants
            return [self._ahead.finished(fixture.number) for fixture in batch.fixtures]
        games = []
        for fixture, pairing, outcome in zip(batch.fixtures, batch.pairings, outcomes, strict=True):
            if outcome.thoughts:
                self._logs.store(pairing, outcome)
            games.append((StoredGame.of(fixture, pairing.deal, outcome), outcome.record))
            self._note_repeat(*games[-1])
        return games

    def _note_repeat(self, played: StoredGame, record: str) -> None:
        """Bots that differ may still choose alike, and then play one game again and again."""
        if self._last_of_set and self._last_of_set[0][0].deal != played.deal:
            self._last_of_set.clear()
        for earlier, its_record in self._last_of_set:
            if earlier.scores == played.scores and _moves_in(its_record) == _moves_in(record):
                played.repeats = not played.forfeits
        self._last_of_set.append((played, record))

    def _next_batch(self, stage: Iterator[Fixture], most: float) -> list[Fixture]:
        fixtures, seconds, seats = [], 0.0, self._plan.seats
        for fixture in stage:
            fixtures.append(fixture)
            seconds += max(self._seconds_a_game[entrant] for entrant in fixture.entrants)
            if self._remote:
                # A remote entrant plays one game at a time, so one worker takes its whole set.
                if fixture.number % seats == 0:
                    break
            elif len(fixtures) >= min(_MAX_BATCH, most) or (
                seconds >= self._runner.batch_seconds and len(fixtures) >= self._runner.min_batch
            ):
                break
        return fixtures

    def _pairing(self, fixture: Fixture) -> Pairing:
        label = self._manifest.deal_label(fixture, self._run)
        if label != self._deal[0]:
            secret = self._secrets[self._manifest.part_of(fixture.number)]
            self._deal = label, self._plan.settings(game_secret(secret, label))
        entrants = tuple(self._entrants[i] for i in fixture.entrants)
        extra = self._tournament.extra_seconds(entrants)
        return Pairing(entrants, self._deal[1], extra, fixture.number, label)


def _moves_in(record: str) -> str:
    """A record without its heading, which ends with an empty line."""
    return record.partition("\n\n")[2]
