"""What a Python bot is given at each move."""

from dataclasses import dataclass
from random import Random

from azul.rules import Game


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
