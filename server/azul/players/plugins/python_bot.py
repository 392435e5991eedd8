"""How a Python bot is spoken to."""

import reprlib
from collections import defaultdict
from collections.abc import Callable
from random import Random
from typing import Any, final

from mypy_extensions import mypyc_attr

from azul.match import Answer, Result
from azul.players.plugins.bot import Bot
from azul.players.plugins.turn import Turn
from azul.rules import Game, MalformedMove, Move, Rules


@final
@mypyc_attr(serializable=True)  # so that a training environment can be copied
class SeatedBot:
    """One bot in one game. Every carrier talks to a Python bot through this, so it plays alike."""

    def __init__(
        self, make: Callable[[], Bot], seat: int, players: list[str], rules: Rules, rng_seed: int
    ) -> None:
        # Typed as a `Bot`, a wrong reply would raise TypeError here once this is compiled.
        self._bot: Any = make()
        self._seat = seat
        self._seed = rng_seed
        self.rng = Random(rng_seed)
        self.counts: defaultdict[str, int] = defaultdict(int)
        if start := getattr(self._bot, "start", None):
            start(seat, list(players), rules)

    def choose(self, game: Game, number: int, seconds: float | None) -> Move | Answer:
        """Asks for a move; `game` is not touched. Raises `MalformedMove` if the reply is none."""
        reply = self.ask(game, number, seconds, ())
        if isinstance(reply, Move):
            return reply
        if hasattr(reply, "__await__"):
            from azul.players.plugins.awaiting import awaited  # asyncio is slow to import

            reply = awaited(reply)
        return answer_in(reply)

    def ask(
        self,
        game: Game,
        number: int,
        seconds: float | None,
        last_moves: tuple[tuple[Game, Move], ...],
    ) -> Any:
        """Whatever the bot returns, which may have to be awaited."""
        own = game.public_copy(self._seed + number)
        turn = Turn(own, self._seat, number, seconds, self.rng, self.counts, last_moves)
        return self._bot.choose(turn)

    def finish(self, result: Result) -> None:
        if finish := getattr(self._bot, "finish", None):
            finish(result)


def answer_in(reply: object) -> Move | Answer:
    """What `choose` returned. Raises `MalformedMove` if that is no move."""
    if isinstance(reply, Move):
        return reply
    if isinstance(reply, Answer):
        return reply
    if isinstance(reply, str):
        return Move.parse(reply)
    hint = ": for an index, use Move.from_index" if hasattr(reply, "__index__") else ""
    problem = f"choose returned {reprlib.repr(reply)}, not a move{hint}"
    raise MalformedMove("MALFORMED_MOVE", problem)
