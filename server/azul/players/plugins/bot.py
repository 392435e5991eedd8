"""What a Python bot must offer."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from azul.match import Answer
from azul.players.plugins.turn import Turn
from azul.rules import Game, Move


@dataclass(frozen=True, slots=True)
class Candidate:
    """A move with the final lead in points that it promises, and the expected line of play."""

    move: Move
    value: float
    line: tuple[Move, ...] = ()
    exact: bool = False
    win_chance: float | None = None


class Unavailable(Exception):
    """A trusted bot raises this when something that it needs is down. The game waits for it.

    It is asked for the same move again: after `retry_seconds`, or else after ever longer pauses.
    """

    def __init__(self, why: str = "", retry_seconds: float | None = None) -> None:
        super().__init__(why)
        self.retry_seconds = None if retry_seconds is None else max(0.0, float(retry_seconds))


class Bot(Protocol):
    """A player. One is made for each game.

    It may also have `start(seat, players, rules)`, `finish(result)` and
    `analyze(game, *, seconds, nodes, count)`. A server does not host one whose class says
    `hosted = False`.
    """

    def choose(self, turn: Turn) -> Move | str | Answer | Awaitable[Move | str | Answer]:
        """Returns a legal move, its notation, or an `Answer` that adds a value and a note.

        It may be `async`.
        """


@runtime_checkable
class Analyst(Protocol):
    def analyze(
        self, game: Game, *, seconds: float | None, nodes: int | None, count: int
    ) -> list[Candidate]:
        """Returns up to `count` moves, best first."""
