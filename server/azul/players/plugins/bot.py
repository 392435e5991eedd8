"""What a Python bot must offer."""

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


class Bot(Protocol):
    """A player. One is made for each game.

    It may also have `start(seat, players, rules)`, `finish(result)` and
    `analyze(game, *, seconds, nodes, count)`.
    """

    def choose(self, turn: Turn) -> Move | str | Answer:
        """Returns a legal move, its notation, or an `Answer` that adds a value and a note."""


@runtime_checkable
class Analyst(Protocol):
    def analyze(
        self, game: Game, *, seconds: float | None, nodes: int | None, count: int
    ) -> list[Candidate]:
        """Returns up to `count` moves, best first."""
