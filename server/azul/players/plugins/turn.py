"""What a Python bot is given at each move."""

from collections import defaultdict
from dataclasses import dataclass, field
from random import Random

from azul.rules import Game, Move


@dataclass(slots=True)
class Turn:
    """All that a bot gets to choose a move.

    `game` is the bot's own copy, built from public facts: if it is played past the round's end, it
    deals imaginary tiles. `number` counts the moves made so far. `seconds` is the referee's limit
    for this move, or None. `rng` is seeded for the match and the seat, so that games repeat.

    The bot may add to `counts`, as in `turn.counts["tokens"] += 120`, and the standings show the
    sums. `last_moves` has each move since its own last one, with the position before that move.
    Only an `async` bot in a match, a duel or a tournament is given those.
    """

    game: Game
    seat: int
    number: int
    seconds: float | None
    rng: Random
    counts: defaultdict[str, int] = field(default_factory=lambda: defaultdict(int))
    last_moves: tuple[tuple[Game, Move], ...] = ()
