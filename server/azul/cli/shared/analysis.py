"""A bot that analyzes, with its limits, in a form that can be handed to other processes."""

from dataclasses import dataclass
from functools import cache

import click

from azul.players.entrants.entrant import Entrant
from azul.players.loader import analyst_for
from azul.players.plugins import registry
from azul.players.plugins.bot import Candidate
from azul.players.seats.analyst import NoAnalyst
from azul.rules import Game

_analyst = cache(analyst_for)  # each process loads the bot once


class CannotAnalyze(click.UsageError):
    """The bot has no `analyze`."""


@dataclass(frozen=True)
class Analysis:
    entrant: Entrant
    seconds: float | None
    nodes: int | None

    @classmethod
    def by(cls, entrant: Entrant | None, seconds: float | None, nodes: int | None) -> "Analysis":
        """For an entrant that is built, or else the usual analyst. A mistake in it shows now."""
        entrant = entrant or Entrant.of(registry.analyst())
        try:
            _analyst(entrant)
        except NoAnalyst as error:
            raise CannotAnalyze(str(error)) from None
        return cls(entrant, seconds, nodes)

    def __call__(self, game: Game, count: int) -> list[Candidate]:
        bot = _analyst(self.entrant)
        candidates = list(bot.analyze(game, seconds=self.seconds, nodes=self.nodes, count=count))
        if not candidates:
            raise click.ClickException(f"the bot found no move in {game.position()}")
        return candidates[:count]
