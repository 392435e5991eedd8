"""Plays games in a worker process, and replaces the worker when a plugin hangs or kills it."""

import pickle
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic, sleep
from typing import Self

from azul.games.journal import Journal
from azul.games.lineup import Lineup
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.resume import Past
from azul.games.umpire import Umpire
from azul.games.worker import LENGTH_BYTES, Batch, Setup
from azul.players.processes.child import Child, Launch
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.seat import Seat

STARTUP_SECONDS = 5.0
_LOOK_EVERY = 0.02
_GRACE = 0.05  # a plugin that returns this late forfeits just the same, but costs no new worker
_QUICKEST_GAME = 0.0001
_LONGEST_NAP = 0.005  # in which the quickest games fill no pipe
_PARTING_SECONDS = 3.0
_MAX_BLAMELESS_DEATHS = 3


class TableClosed(Exception):
    """The table was closed during a game."""


class TableError(RuntimeError):
    """The worker keeps dying, and no plugin is to blame."""


class Table:
    """One game at a time, for one thread at a time; `close` may come from any thread.

    With `echo`, what bots write to stderr is copied to ours.
    """

    def __init__(
        self,
        startup_seconds: float = STARTUP_SECONDS,
        sandbox: Sandbox | None = None,
        *,
        echo: bool = False,
    ) -> None:
        self._startup_seconds = startup_seconds
        self._sandbox = sandbox
        self._echo = echo
        self._lineup = Lineup(sandbox, echo)
        self._worker: _Worker | None = None
        self._lock = threading.Lock()
        self._playing = self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def play(self, pairings: Sequence[Pairing], with_secret: bool = False) -> Iterator[Outcome]:
        """Yields each game's outcome, in order. `with_secret` puts the secret in the records."""
        done, past, blameless = 0, Past(), 0
        with self._in_use():
            try:
                while done < len(pairings):
                    worker = self._hire()
                    resumed = past if past.moves or past.failures else None
                    worker.send(Batch(pairings[done:], with_secret, resumed))
                    while done < len(pairings) and (news := worker.receive(len(pairings) - done)):
                        if isinstance(news, ForfeitReport):
                            past.failures[news.seat] = news.reason, news.detail, news.stderr
                            continue
                        done, past, blameless = done + 1, Past(), 0
                        yield news
                    if done < len(pairings):
                        self._worker = None
                        blameless += not worker.examine(past)
                        if blameless == _MAX_BLAMELESS_DEATHS and not self._closed:
                            ended = worker.child.stop()
                            raise TableError(f"the game worker failed: {ended}\n{ended.stderr}")
            finally:
                if done < len(pairings) and self._worker:  # interrupted, or no longer wanted
                    self._worker.child.stop()
                    self._worker = None

    def play_with(
        self, pairing: Pairing, own: Mapping[int, Seat], with_secret: bool = False
    ) -> Outcome:
        """Referees in this thread, with the caller's `own` seats; the others run as processes."""
        with self._in_use(), lease_core(self._sandbox is not None):
            seats: list[Seat] = []
            for index, entrant in enumerate(pairing.entrants):
                seats.append(own[index] if index in own else self._lineup.seat(entrant, seats))
            try:
                outcome = Umpire(self._startup_seconds, self._sandbox).play(
                    pairing, seats, with_secret
                )
            except BaseException:
                self._lineup.kill()
                self._lineup.close()
                raise
            if self._closed:
                raise TableClosed  # its forfeits would be our doing
            return outcome

    def close(self) -> None:
        """Returns once every process of this table is gone."""
        with self._lock:
            self._closed = True
            if not self._playing:
                self._release()
                return
            self._lineup.kill()
            if worker := self._worker:
                worker.child.kill()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise TableClosed
            self._playing = True
        try:
            yield
        finally:
            with self._lock:
                self._playing = False
                if self._closed:
                    self._release()

    def _hire(self) -> "_Worker":
        with self._lock:
            if self._closed:
                raise TableClosed
            if self._worker is None:
                self._worker = _Worker(self._startup_seconds, self._sandbox, self._echo)
            return self._worker

    def _release(self) -> None:
        self._lineup.close()
        if self._worker:
            self._worker.child.stop(_PARTING_SECONDS)
            self._worker = None


class _Worker:
    def __init__(self, startup_seconds: float, sandbox: Sandbox | None, echo: bool) -> None:
        argv = [sys.executable, "-P", "-c", "from azul.games.worker import main; main()"]
        with tempfile.TemporaryFile() as file:
            self._journal = Journal(file.fileno())
            self.child = Child(Launch(argv, pass_fds=[file.fileno()], echo=echo))
            self.send(Setup(startup_seconds, sandbox, echo, file.fileno()))
        self._unread = bytearray()
        self._overdue: tuple[int, float] | None = None

    def send(self, message: Setup | Batch) -> None:
        self.child.forget_stderr()
        self.child.write(pickle.dumps(message))

    def receive(self, games_left: int) -> Outcome | ForfeitReport | None:
        """The next message, or None once the worker is dead. Kills it if a plugin is overdue."""
        unread = self._unread
        while True:
            end = LENGTH_BYTES + int.from_bytes(unread[:LENGTH_BYTES], "big")
            if len(unread) >= end:
                news: Outcome | ForfeitReport = pickle.loads(unread[LENGTH_BYTES:end])
                del unread[:end]
                return news
            if games_left > 1:
                # Waking for each of many quick games would cost a good part of playing them.
                sleep(min(games_left * _QUICKEST_GAME, _LONGEST_NAP))
            data = self.child.read(monotonic() + _LOOK_EVERY)
            if data == b"":
                return None
            if data:
                unread += data
                continue
            now = monotonic()  # first, so that a delay of ours makes nobody look late
            if (running := self._journal.running()) and now > running[1] + _GRACE:
                self._overdue = running
                self.child.kill()

    def examine(self, past: Past) -> bool:
        """Adds what the dead worker did to `past`. Returns whether its death is explained."""
        ended = self.child.stop(_PARTING_SECONDS)
        past.moves.update(self._journal.moves())
        running = self._journal.running()
        if self._overdue not in (None, running):
            return True  # it returned just before the kill, so nobody now running is to blame
        if running is None:
            return False
        reason, detail = ("timeout", "") if self._overdue else ("crashed", str(ended))
        if self._journal.starting[0]:
            reason = "failed_to_start"
        past.failures[running[0]] = reason, detail, ended.stderr
        return True
