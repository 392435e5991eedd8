"""A plugin file that analyzes, in a process of its own and in its own folder."""

import os
import weakref
from dataclasses import replace
from typing import Any

from azul.players.entrants.entrant import Entrant
from azul.players.plugins.bot import Analyst, Candidate
from azul.players.plugins.files import act_as_script
from azul.players.plugins.registry import load
from azul.players.plugins.spec import SpecError
from azul.players.processes.countdown import Countdown
from azul.players.processes.worker import Channel, Worker, worker_launch
from azul.rules import Game


class NoAnalyst(SpecError):
    """The bot has no `analyze`."""


class ProcessAnalyst:
    """Raises `SpecError` if the bot can't be loaded, does not analyze, or fails."""

    def __init__(self, entrant: Entrant) -> None:
        self._name = entrant.name
        launch = worker_launch(__name__, {}, echo=True)
        self._worker = Worker(replace(launch, cwd=entrant.directory))
        weakref.finalize(self, self._worker.child.stop)
        self._ask(entrant.anchored)

    def analyze(
        self, game: Game, *, seconds: float | None, nodes: int | None, count: int
    ) -> list[Candidate]:
        return list(self._ask((game, {"seconds": seconds, "nodes": nodes, "count": count})))

    def _ask(self, message: object) -> Any:
        self._worker.send(message)
        try:
            reply = self._worker.receive(Countdown())
        except EOFError:
            raise SpecError(f"{self._name} failed: {self._worker.child.stop(1.0)}") from None
        if isinstance(reply, SpecError):
            raise reply
        return reply


def as_analyst(bot: object, name: object) -> Analyst:
    if not isinstance(bot, Analyst):
        raise NoAnalyst(f"{name} does not analyze. `azul bots` lists those that do.")
    return bot


def main() -> None:
    channel = Channel()
    messages = iter(channel)
    spec = next(messages)
    try:
        act_as_script(spec.path)
        bot = as_analyst(load(spec)(), spec)
    except SpecError as error:
        channel.send(error)
    else:
        channel.send(None)
        for game, limits in messages:
            channel.send(list(bot.analyze(game, **limits)))
    os._exit(0)  # a thread of the bot's would hold up a normal exit
