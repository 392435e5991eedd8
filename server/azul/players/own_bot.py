"""A bot that a command's worker asks for moves by itself, with no referee in between."""

from functools import cache

from azul.match import Answer
from azul.players.entrants.entrant import Entrant
from azul.players.loader import seat_for
from azul.players.seats.seat import Seating
from azul.rules import Game, Move

_STARTUP_SECONDS = 60.0  # no rival waits, and every core is busy


class OwnBot:
    """Its methods raise whatever keeps the bot from moving."""

    def __init__(self, entrant: Entrant) -> None:
        self.seat = seat_for(entrant)

    def start(self, seating: Seating) -> None:
        self.seat.start(seating, _STARTUP_SECONDS)

    def move(self, game: Game, number: int, seconds: float | None) -> tuple[Move, float]:
        """The move, which may be illegal, and the seconds that it took."""
        reply, used = self.seat.choose(game, number, seconds)
        return reply.move if isinstance(reply, Answer) else reply, used


@cache
def own_bot(entrant: Entrant, index: int) -> OwnBot:
    """This process's bot for the seat with that index, which serves one game after another."""
    return OwnBot(entrant)
