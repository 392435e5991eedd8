"""The one interface through which a bot is spoken to, however and wherever it runs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from azul.match import Answer, Forfeited, Match, Result
from azul.rules import Game, Move, Rules, bot_seed


class Seating(NamedTuple):
    """What a bot is told when a game starts."""

    seat: int
    players: list[str]
    rules: Rules
    rng_seed: int


def seating_at(match: Match, seat: int) -> Seating:
    return Seating(seat, match.names, match.game.rules, bot_seed(match.settings.secret, seat))


class Seat(Protocol):
    """A bot, for one game at a time. Each call blocks, but not past the `seconds` that it is given.

    After `start` come any number of `choose`, then one of `finish` and `dismiss`. The first two
    raise `SeatFailure` if the bot forfeits, `Unavailable` if it must be asked again later, and
    `MachineTrouble` if it is not to blame.
    """

    def start(self, seating: Seating, seconds: float) -> None:
        """Returns once the bot is ready. Any `SeatFailure` counts as `failed_to_start`."""

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        """Returns a move and the seconds to charge. It only reads `game`."""

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        """Tells the bot the result. `forfeits` adds their details to it."""
        return

    def dismiss(self) -> str:
        """Stops a bot that has forfeited, and returns the tail of its stderr."""
        return ""

    def close(self) -> None:
        """Lets go of whatever was kept for another game."""
        return

    def take_stderr(self) -> str:
        """What the bot has printed since the last call."""
        return ""

    def counts(self) -> Mapping[str, int]:
        """What the bot has counted in this game, such as its tokens."""
        return {}
