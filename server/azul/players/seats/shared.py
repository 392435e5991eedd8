"""Seats for a trusted bot whose `choose` is `async`. All its games share one process."""

import math
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

from azul.match import Answer, Forfeited, Result, SeatFailure, late, unready
from azul.players.entrants.entrant import Entrant
from azul.players.plugins import registry
from azul.players.plugins.spec import PluginSpec
from azul.players.processes.blame import MachineTrouble, excuse
from azul.players.processes.child import TAIL_BYTES, Exit
from azul.players.processes.countdown import Countdown
from azul.players.processes.worker import Worker, worker_launch
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game, Move

_HOST = "azul.players.seats.shared_host"
_LOAD_SECONDS = 60.0
_PARTING_SECONDS = 5.0
_MOST_PRINTED = 2**24  # characters in one turn
_ASYNC_CHOOSE = re.compile(rb"^\s*async\s+def\s+choose\b", re.MULTILINE)


def waits(entrant: Entrant) -> bool:
    """Whether its `choose` is `async`. A file is only read, since importing it would run it."""
    if isinstance(entrant.spec, PluginSpec):
        bot = registry.installed().bots.get(entrant.spec.name)
        return bot is not None and bot.waits
    with suppress(OSError):
        if (file := entrant.file) and file.is_file():
            with file.open("rb") as source:
                return _ASYNC_CHOOSE.search(source.read(2**20)) is not None
    return False


class _Inbox:
    """What the process has said of one game."""

    def __init__(self) -> None:
        self.replies: SimpleQueue[tuple[int, Any] | Exit] = SimpleQueue()
        self.printed = ""
        self.counts: dict[str, int] = {}


class _Host:
    """The process, and a thread that sorts its messages by game."""

    def __init__(self, entrant: Entrant) -> None:
        self.ended: Exit | None = None
        self.inboxes: dict[int, _Inbox] = {}
        self._worker = Worker(replace(worker_launch(_HOST, {}), cwd=entrant.directory))
        self._lock = threading.Lock()
        self._worker.send(entrant.anchored)
        self._sorter = threading.Thread(target=self._sort, name="async bot", daemon=True)
        self._sorter.start()

    def send(self, key: int, *request: object) -> None:
        with self._lock:
            if self.ended:
                self.inboxes[key].replies.put(self.ended)
            else:
                self._worker.send((key, *request))

    def kill(self) -> None:
        self._worker.child.kill()
        self._sorter.join()

    def _sort(self) -> None:
        with suppress(EOFError):
            while True:
                key, kind, value = self._worker.receive(Countdown())
                if (inbox := self.inboxes.get(key)) is None:
                    continue
                if kind == "reply":
                    inbox.replies.put(value)
                elif kind == "counts":
                    inbox.counts = value
                elif len(inbox.printed) < _MOST_PRINTED:
                    inbox.printed += value
        with self._lock:
            self.ended = self._worker.child.stop(grace=1.0)
            for inbox in list(self.inboxes.values()):
                inbox.replies.put(self.ended)


class SharedBot:
    """One entrant's process, which is started when it is needed. Any thread may use it."""

    def __init__(self, entrant: Entrant) -> None:
        self.entrant = entrant
        self._host: _Host | None = None
        self._lock = threading.Lock()
        self._closed = False

    def host(self) -> _Host:
        with self._lock:
            if self._closed:
                raise MachineTrouble("the run is stopping")
            if self._host is None or self._host.ended:
                self._host = _Host(self.entrant)
            return self._host

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._host:
                self._host.kill()


class SharedSeat(Seat):
    """`played` gives the game so far: each move with the position before it.

    If the process dies, that counts against the bot only in a game that was `retried` already.
    """

    _keys = count()

    def __init__(
        self, bot: SharedBot, played: Callable[[], list[tuple[Game, Move]]], retried: bool
    ) -> None:
        self._bot, self._played, self._retried = bot, played, retried
        self._key, self._serial = next(self._keys), 0
        self._inbox = _Inbox()
        self._host: _Host | None = None
        self._tail = ""

    def start(self, seating: Seating, seconds: float) -> None:
        self._host = self._bot.host()
        self._host.inboxes[self._key] = self._inbox
        seconds = max(seconds, _LOAD_SECONDS)  # another game may be importing what the bot needs
        try:
            self._ask(Countdown(seconds), "start", seating)
        except TimeoutError:
            self._host.kill()  # it holds up the loop, and so all its games
            raise unready(seconds) from None

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        played = self._played()
        own = [i for i, (before, _) in enumerate(played) if before.to_move == game.to_move]
        last_moves = tuple(played[own[-1] + 1 if own else 0 :])
        limit = math.inf if seconds is None else seconds
        countdown = Countdown(limit)
        try:
            answer = self._ask(countdown, "choose", game.public_copy(), number, seconds, last_moves)
        except TimeoutError:
            self._tell("stop_thinking")
            raise late(limit) from None
        return answer, min(countdown.used(), limit)

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        with suppress(Exception):  # the game is over, so nothing is left to lose
            self._ask(Countdown(_PARTING_SECONDS), "finish", result)

    def dismiss(self) -> str:
        self.close()
        self.take_stderr()
        return self._tail

    def close(self) -> None:
        if self._host:
            self._tell("finish", None)
            del self._host.inboxes[self._key]
            self._host = None

    def take_stderr(self) -> str:
        printed, self._inbox.printed = self._inbox.printed, ""
        self._tail = (self._tail + printed)[-TAIL_BYTES:]
        return printed

    def counts(self) -> Mapping[str, int]:
        return self._inbox.counts

    def _tell(self, method: str, *arguments: object) -> None:
        assert self._host is not None
        self._serial += 1
        self._host.send(self._key, self._serial, method, arguments)

    def _ask(self, countdown: Countdown, method: str, *arguments: object) -> Any:
        self._tell(method, *arguments)
        for seconds in countdown.waits():
            with suppress(Empty):
                news = self._inbox.replies.get(timeout=seconds)
                if isinstance(news, Exit):
                    raise self._death(news)
                if news[0] == self._serial:
                    if isinstance(news[1], Exception):
                        raise news[1]
                    return news[1]
        raise TimeoutError

    def _death(self, ended: Exit) -> Exception:
        """Any of its games may have caused it, so each goes on once in a new process."""
        trouble = excuse(ended, repeated=True, folder=self._bot.entrant.directory)
        if trouble or not self._retried:
            return MachineTrouble(f"{self._bot.entrant.name} was ended: {trouble or ended}")
        self._inbox.printed += ended.stderr
        return SeatFailure("crashed", str(ended))
