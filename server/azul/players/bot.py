"""What a Python bot is given, what it must offer, and how it is spoken to."""

import reprlib
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Protocol, runtime_checkable

from azul.match import Result
from azul.rules import Game, MalformedMove, Move, Rules


@dataclass(slots=True)
class Turn:
    """All that a bot gets to choose a move.

    `game` is the bot's own copy, built from public facts: if it is played past the round's end, it
    deals imaginary tiles. `number` counts the moves made so far. `seconds` is the referee's limit
    for this move, or None. `rng` is seeded for the match and the seat, so that games repeat.
    """

    game: Game
    seat: int
    number: int
    seconds: float | None
    rng: Random


@dataclass(frozen=True, slots=True)
class Candidate:
    """A move with the final lead in points that it promises, and the expected line of play."""

    move: Move
    value: float
    line: tuple[Move, ...] = ()
    exact: bool = False


class Bot(Protocol):
    """A player. One is made for each game.

    It may also have `start(seat, players, rules)`, `finish(result)` and
    `analyze(game, *, seconds, nodes, count)`.
    """

    def choose(self, turn: Turn) -> Move | str:
        """Returns a legal move, or its notation."""


@runtime_checkable
class Analyst(Protocol):
    def analyze(
        self, game: Game, *, seconds: float | None, nodes: int | None, count: int
    ) -> list[Candidate]:
        """Returns up to `count` moves, best first."""


class SeatedBot:
    """One bot in one game. Every carrier talks to a Python bot through this, so it plays alike."""

    __slots__ = ("_bot", "_seat", "_seed", "rng")

    def __init__(
        self, make: Callable[[], Bot], seat: int, players: list[str], rules: Rules, rng_seed: int
    ) -> None:
        self._bot = make()
        self._seat = seat
        self._seed = rng_seed
        self.rng = Random(rng_seed)
        if start := getattr(self._bot, "start", None):
            start(seat, list(players), rules)

    def choose(self, game: Game, number: int, seconds: float | None) -> Move:
        """Asks for a move; `game` is not touched. Raises `MalformedMove` if the reply is none."""
        own = game.public_copy(self._seed + number)
        reply: object = self._bot.choose(Turn(own, self._seat, number, seconds, self.rng))
        if isinstance(reply, Move):
            return reply
        if isinstance(reply, str):
            return Move.parse(reply)
        raise MalformedMove("MALFORMED_MOVE", f"choose returned {reprlib.repr(reply)}, not a move")

    def finish(self, result: Result) -> None:
        if finish := getattr(self._bot, "finish", None):
            finish(result)
