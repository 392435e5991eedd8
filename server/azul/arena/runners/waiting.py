"""Runs a tournament that has `async` bots, whose games mostly wait."""

from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager

from azul.arena.results.ahead import GamesAhead
from azul.arena.runners.tournament import Tournament
from azul.games.local import LocalRunner
from azul.games.outcome import Outcome, Pairing
from azul.games.waiting import TOKENS, WaitingGames


@contextmanager
def waiting_runner(
    tournament: Tournament, workers: int, at_once: int, max_tokens: int | None
) -> Iterator["_WaitingRunner"]:
    ahead, stored, tokens = GamesAhead(tournament.folder), 0, 0
    for played in tournament.folder.results():
        stored, tokens = played.game, tokens + sum(own.get(TOKENS, 0) for own in played.counts)
    tokens += sum(ahead.turns(game).counts()[TOKENS] for game in ahead.games() if game > stored)
    # Sandboxed games are pinned, and two that think at once might be so to the same core.
    cores = 1 if tournament.sandbox else workers
    games = WaitingGames(tournament.waiting, cores, ahead.turns, max_tokens, tokens)
    with (
        tournament.local_runner(cores, play=games.play) as plain,
        tournament.local_runner(at_once, play=games.play) as waiting,
    ):
        try:
            yield _WaitingRunner(games, plain, waiting)
        finally:
            games.close()


class _WaitingRunner:
    batch_seconds = 0.0  # one game a batch
    min_batch = 1

    def __init__(self, games: WaitingGames, plain: LocalRunner, waiting: LocalRunner) -> None:
        self.backlog = plain.backlog + waiting.backlog
        self._games, self._plain, self._waiting = games, plain, waiting

    def submit(self, pairings: list[Pairing]) -> Future[tuple[list[Outcome], float]]:
        return (self._waiting if self._games.waits(pairings[0]) else self._plain).submit(pairings)
