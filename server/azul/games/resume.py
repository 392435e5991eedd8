"""Finishes a game whose worker died, from the moves and forfeits that it left."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from azul.match import Answer, Forfeited, Result, SeatFailure, late, unready
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game, Move


@dataclass
class Past:
    """Moves with their seconds by turn, and for each seat that failed: reason, detail, stderr.

    The detail is empty for a plugin that was killed at its deadline.
    """

    moves: dict[int, tuple[Move, float]] = field(default_factory=dict)
    failures: dict[int, tuple[str, str, str]] = field(default_factory=dict)


class ResumedSeat(Seat):
    """Repeats its past moves. At its first new turn it fails as it did, or wakes the player.

    The player is first shown each turn that it had, so that it has the memory and the random
    numbers that it would have had, and plays on as if nothing had happened.
    """

    def __init__(self, player: Seat, past: Past) -> None:
        self._player = player
        self._past = past
        self._missed: list[tuple[Game, int, float | None]] = []
        self._awake = False

    def start(self, seating: Seating, seconds: float) -> None:
        self._start = seating, seconds
        self._failure = self._past.failures.get(seating.seat)
        if self._failure and self._failure[0] == "failed_to_start":
            raise SeatFailure("failed_to_start", self._failure[1] or unready(seconds).detail)
        if not self._failure and not self._past.moves:
            self._wake()

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        if number in self._past.moves:
            self._missed.append((game.copy(), number, seconds))
            return self._past.moves[number]
        if self._failure:
            raise SeatFailure(self._failure[0], self._failure[1] or late(seconds or 0.0).detail)
        if not self._awake:
            self._wake()
        return self._player.choose(game, number, seconds)

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        if self._awake:
            self._player.finish(result, forfeits)

    def take_stderr(self) -> str:
        return self._player.take_stderr()

    def counts(self) -> Mapping[str, int]:
        return self._player.counts()

    def dismiss(self) -> str:
        return self._failure[2] if self._failure else self._player.dismiss()

    def _wake(self) -> None:
        self._player.start(*self._start)
        for turn in self._missed:
            self._player.choose(*turn)
        self._awake = True
