"""The process in which one `async` bot plays many games at once. `SharedBot` speaks to it.

Each request is a game's key, a serial number, the name of a method of `_Games`, and its arguments.
Each message back is a game's key, a kind, and a value.
"""

import asyncio
import io
import os
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from inspect import isawaitable
from typing import Any

from azul.match import Result
from azul.players.plugins.awaiting import bots_loop
from azul.players.plugins.bot import Bot, Unavailable
from azul.players.plugins.files import act_as_script
from azul.players.plugins.python_bot import SeatedBot, answer_in
from azul.players.plugins.registry import load
from azul.players.plugins.spec import FileSpec, PluginSpec
from azul.players.processes.worker import Channel
from azul.players.seats.asides import tidy_counts
from azul.players.seats.errors import bot_traceback, failure_of
from azul.players.seats.seat import Seating

_Send = Callable[[int, str, object], None]
_game: ContextVar[int | None] = ContextVar("game", default=None)


class _Printed(io.TextIOBase):
    """Stands in for stdout and stderr, so that each game gets what was printed for it."""

    def __init__(self, send: _Send) -> None:
        self._send, self._stderr = send, sys.stderr

    def write(self, text: str) -> int:
        if (key := _game.get()) is None:
            return self._stderr.write(text)
        self._send(key, "printed", text.encode(errors="replace").decode())
        return len(text)

    def fileno(self) -> int:
        return self._stderr.fileno()


class _Games:
    def __init__(self, spec: PluginSpec | FileSpec, send: _Send) -> None:
        self._spec, self._send = spec, send
        self._make: Callable[[], Bot] | None = None
        self._bots: dict[int, SeatedBot] = {}
        self._tasks: dict[int, asyncio.Task[None]] = {}

    def take(self, key: int, serial: int, method: str, arguments: tuple[Any, ...]) -> None:
        """A game's new request ends the one before it, which was then late."""
        if late := self._tasks.pop(key, None):
            late.cancel()
        self._tasks[key] = asyncio.create_task(self._answer(key, serial, method, arguments))

    async def start(self, key: int, seating: Seating) -> None:
        self._make = self._make or load(self._spec)
        self._bots[key] = SeatedBot(self._make, *seating)

    async def choose(self, key: int, *turn: Any) -> object:
        reply = self._bots[key].ask(*turn)
        return answer_in(await reply if isawaitable(reply) else reply)

    async def stop_thinking(self, key: int) -> None:
        pass

    async def finish(self, key: int, result: Result | None) -> None:
        self._tasks.pop(key, None)
        if (bot := self._bots.pop(key, None)) and result:
            bot.finish(result)

    async def _answer(self, key: int, serial: int, method: str, arguments: tuple[Any, ...]) -> None:
        _game.set(key)
        try:
            reply = await getattr(self, method)(key, *arguments)
        except Unavailable as outage:
            reply = Unavailable(str(outage), outage.retry_seconds)  # a subclass may not pickle
        except (Exception, SystemExit) as error:
            self._send(key, "printed", bot_traceback(error))
            reply = failure_of(error)
        finally:
            if bot := self._bots.get(key):
                self._send(key, "counts", tidy_counts(bot.counts))
        self._send(key, "reply", (serial, reply))


def main() -> None:
    channel, sending = Channel(), threading.Lock()

    def send(*message: object) -> None:
        with sending:
            channel.send(message)

    requests = iter(channel)
    spec = next(requests)
    if isinstance(spec, FileSpec) and spec.path.is_file():
        act_as_script(spec.path)
    sys.stdout = sys.stderr = _Printed(send)
    games = _Games(spec, send)
    for request in requests:
        bots_loop().call_soon_threadsafe(games.take, *request)
    os._exit(0)  # a thread of the bot's would hold up a normal exit
