"""What the referee of a tournament needs from whatever sits in a seat."""

from typing import Protocol

from azul.match import Answer, Match
from azul.rules import Game, Move


class Seat(Protocol):
    """One player in one game. Each call blocks, but never past the `seconds` that it is given.

    After `start` come any number of `choose`, then exactly one of `finish` and `dismiss`.
    """

    def start(self, match: Match, seat: int, seconds: float) -> None:
        """Returns once the player is ready. Any `SeatFailure` counts as `failed_to_start`."""

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        """Returns a move and the seconds to charge, or raises `SeatFailure`. Only reads `game`."""

    def finish(self, match: Match) -> None:
        """Tells the player the result. It never fails."""

    def dismiss(self) -> str:
        """Stops a player that has forfeited, and returns the tail of its stderr."""
