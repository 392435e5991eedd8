"""The process in which a server's hosted bots think. `WorkerPool` starts it and speaks to it."""

import math
import os
import sys
import time
import traceback
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any

from azul.match import Answer, Result, SeatFailure
from azul.players.plugins import registry
from azul.players.plugins.bot import Analyst, Bot, Unavailable
from azul.players.plugins.options import Option
from azul.players.plugins.python_bot import SeatedBot
from azul.players.plugins.spec import PluginSpec, SpecError
from azul.players.processes.system import lower_priority
from azul.players.processes.worker import Channel
from azul.players.seats.errors import failure_of
from azul.rules import Game, MalformedMove, Move, Rules

_SHORTEST_ANALYSIS = 0.05
MOST_BOTS = 256  # a champion holds over a megabyte, and a caller can seat thousands


@dataclass(frozen=True)
class HostedSeat:
    """All that it takes to make a seat's bot, so that a new worker can make it again."""

    key: object
    spec: PluginSpec
    seat: int
    players: list[str]
    rules: Rules
    rng_seed: int


@dataclass(frozen=True)
class BotSummary:
    name: str
    description: str
    options: list[Option]
    analyzes: bool


class _Jobs:
    """Each public method does a job's untimed preparation, and returns its timed part."""

    def __init__(self) -> None:
        self.pace = math.inf  # the most that a bot is told to think, so that the queue keeps moving
        self._seated: OrderedDict[object, SeatedBot] = OrderedDict()  # the last to move is last
        self._dropped: dict[object, Random] = {}  # each one's generator, so that its game repeats

    def choose(
        self, seat: HostedSeat, game: Game, number: int, seconds: float
    ) -> Callable[[], object]:
        if seat.key not in self._seated:
            self._seat(seat)
        self._seated.move_to_end(seat.key)
        bot = self._seated[seat.key]
        return lambda: _move_of(bot.choose(game, number, min(seconds, self.pace)))

    def release(self, key: object, result: Result | None) -> Callable[[], object]:
        self._dropped.pop(key, None)
        bot = self._seated.pop(key, None)
        return lambda: bot.finish(result) if bot and result else None

    def check(self, spec: PluginSpec) -> Callable[[], object]:
        _load(spec)()
        return lambda: None

    def bots(self) -> Callable[[], object]:
        installed = registry.installed()
        for problem in installed.problems:
            print(problem, file=sys.stderr)
        bots = [bot for bot in installed.bots.values() if bot.hosted]
        return lambda: [BotSummary(b.name, b.description, b.options, b.analyzes) for b in bots]

    def analyze(
        self, spec: PluginSpec | None, game: Game, limits: dict[str, Any]
    ) -> Callable[[], object]:
        spec = spec or registry.analyst()
        bot = _load(spec)()
        if not isinstance(bot, Analyst):
            raise SpecError(f"{spec.name} does not analyze")
        if limits["nodes"] is None:  # a search by nodes must repeat
            limits["seconds"] = min(limits["seconds"], max(self.pace, _SHORTEST_ANALYSIS))
        return lambda: list(bot.analyze(game, **limits))

    def _seat(self, seat: HostedSeat) -> None:
        if len(self._seated) >= MOST_BOTS:
            key, idlest = self._seated.popitem(last=False)
            self._dropped[key] = idlest.rng
        make = _load(seat.spec)
        bot = SeatedBot(make, seat.seat, seat.players, seat.rules, seat.rng_seed)
        bot.rng = self._dropped.pop(seat.key, bot.rng)
        self._seated[seat.key] = bot


def _move_of(answer: Move | Answer) -> Move:
    """A hosted bot has no owner at the table, so its value and its note go to nobody."""
    return answer.move if isinstance(answer, Answer) else answer


def _load(spec: PluginSpec) -> Callable[[], Bot]:
    if not registry.describe(spec).hosted:
        raise SpecError(f"a server does not host {spec.name}: seat it with `azul bot`")
    return registry.load(spec)


def _outcome(error: Exception, prepared: bool) -> Exception:
    if isinstance(error, SpecError):
        return error
    if isinstance(error, Unavailable):
        return Unavailable(str(error))
    if not isinstance(error, MalformedMove):
        traceback.print_exception(error)  # for the server's log, and not for the players
    failure = failure_of(error)
    if isinstance(failure, SeatFailure) and not prepared:
        return SeatFailure("failed_to_start", failure.detail)
    return failure


def main() -> None:
    """Answers each request twice: once prepared, and once done. An error replaces what is left."""
    channel, jobs = Channel(), _Jobs()
    lower_priority()  # the referee comes first
    for (name, arguments), jobs.pace in channel:
        prepared = False
        try:
            job = getattr(jobs, name)(*arguments)
            channel.send(None)
            prepared, started = True, time.perf_counter()
            channel.send((job(), time.perf_counter() - started))
        except Exception as error:
            channel.send(_outcome(error, prepared))
    os._exit(0)  # a thread of a bot's would hold up a normal exit
