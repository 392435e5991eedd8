"""Plays games in a worker process, and replaces the worker when a plugin hangs or kills it."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import sleep
from typing import Self

from azul.games.journal import JOURNAL_BYTES, Journal
from azul.games.lineup import Lineup
from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.resume import Past
from azul.games.thoughts import LOG_BYTES, Thought
from azul.games.umpire import Umpire
from azul.games.worker import Setup, WorkOrder
from azul.players.processes.child import Exit, LaunchError
from azul.players.processes.countdown import LOOK, Countdown
from azul.players.processes.system import share_memory
from azul.players.processes.worker import Worker, worker_launch
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.seat import Seat

STARTUP_SECONDS = 5.0
_GRACE = 0.05  # a plugin that returns this late forfeits just the same, but costs no new worker
_QUICKEST_GAME = 0.0001
_LONGEST_NAP = 0.005  # in which the quickest games fill no pipe
_PARTING_SECONDS = 3.0
_TRIES = 3
_RETRY_SECONDS = 0.5


class SupervisorClosed(Exception):
    """The supervisor was closed during a game."""


class WorkerError(RuntimeError):
    """A game failed each time that it was tried, and no bot is to blame."""


class GameSupervisor:
    """One game at a time, for one thread at a time; `close` may come from any thread.

    `env` sets variables for the bots, or unsets those that it maps to None. With `log_bytes`, an
    outcome keeps that much of each seat's thoughts. `on_thought` hears each one as it arises.
    """

    def __init__(
        self,
        startup_seconds: float = STARTUP_SECONDS,
        sandbox: Sandbox | None = None,
        *,
        env: Mapping[str, str | None] | None = None,
        log_bytes: int = 0,
        on_thought: Callable[[Thought], None] | None = None,
    ) -> None:
        log_bytes = log_bytes or (LOG_BYTES if on_thought else 0)
        self._setup = Setup(startup_seconds, sandbox, log_bytes, on_thought is not None)
        self._on_thought = on_thought
        self._env = env or {}
        self._lineup = Lineup(sandbox, reuse=True)
        self._suspects = Lineup(sandbox, reuse=False, suspected=True)
        self._worker: _GameWorker | None = None
        self._lock = threading.Lock()
        self._playing = self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def play(self, pairings: Sequence[Pairing], with_secret: bool = False) -> Iterator[Outcome]:
        """Yields each game's outcome, in order. `with_secret` puts the secret in the records.

        A game that fails through no bot's fault is played again from its start.
        """
        done, past, failures = 0, Past(), 0
        with self._in_use():
            try:
                while done < len(pairings):
                    try:
                        worker = self._hire()
                        last_try = failures == _TRIES - 1
                        worker.order(WorkOrder(pairings[done:], with_secret, past, last_try))
                        while news := worker.next_news(len(pairings) - done):
                            if isinstance(news, ForfeitReport):
                                past.failures[news.seat] = news.reason, news.detail, news.stderr
                            elif isinstance(news, Outcome):
                                done, past, failures = done + 1, Past(), 0
                                yield news
                                if done == len(pairings):
                                    return
                            elif self._on_thought:
                                self._on_thought(news)
                        self._worker = None
                        worker.find_culprit(past, first_failure=not failures)
                    except LaunchError as error:
                        past, failures = Past(), failures + 1
                        self._before_another_try(failures, error)
            finally:
                if done < len(pairings) and self._worker:  # interrupted, or no longer wanted
                    self._worker.child.stop()
                    self._worker = None

    def play_with(
        self, pairing: Pairing, own: Mapping[int, Seat], *, last_try: bool = False
    ) -> Outcome:
        """Referees in this thread, with the caller's `own` seats; the others run as processes.

        Raises `LaunchError` if the game fails through no bot's fault: see `retrying`.
        """
        setup, lineup = self._setup, self._suspects if last_try else self._lineup
        with self._in_use(), lease_core(setup.sandbox is not None):
            seats: list[Seat] = []
            for index, entrant in enumerate(pairing.entrants):
                seats.append(own[index] if index in own else lineup.seat(entrant, seats))
            try:
                umpire = Umpire(setup.startup_seconds, setup.sandbox, log_bytes=setup.log_bytes)
                outcome = umpire.play(pairing, seats, with_secret=False)
            except BaseException:
                lineup.kill()
                lineup.close()
                raise
            if self._closed:
                raise SupervisorClosed  # its forfeits would be our doing
            return outcome

    def retrying(self, play: Callable[[bool], Outcome]) -> Outcome:
        """Tries a game of `play_with` until it works. The argument says if this is the last try."""
        failures = 0
        while True:
            try:
                return play(failures == _TRIES - 1)
            except LaunchError as error:
                failures += 1
                self._before_another_try(failures, error)

    def close(self) -> None:
        """Returns once every process of this supervisor is gone."""
        with self._lock:
            self._closed = True
            if not self._playing:
                self._release()
                return
            self._lineup.kill()
            self._suspects.kill()
            if worker := self._worker:
                worker.child.kill()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if self._closed:
                raise SupervisorClosed
            self._playing = True
        try:
            yield
        finally:
            with self._lock:
                self._playing = False
                if self._closed:
                    self._release()

    def _hire(self) -> "_GameWorker":
        with self._lock:
            if self._closed:
                raise SupervisorClosed
            if self._worker is None:
                self._worker = _GameWorker(self._setup, self._env)
            return self._worker

    def _before_another_try(self, failures: int, error: LaunchError) -> None:
        if self._closed:
            raise SupervisorClosed from None
        if failures == _TRIES:
            raise WorkerError(f"a game failed {_TRIES} times, by no bot's fault: {error}") from None
        sleep((failures - 1) * _RETRY_SECONDS)  # what the machine lacked may be free by then

    def _release(self) -> None:
        self._lineup.close()
        self._suspects.close()
        if self._worker:
            self._worker.child.stop(_PARTING_SECONDS)
            self._worker = None


class _GameWorker(Worker):
    """A worker that plays games, and whose journal shows which plugin is running in it."""

    def __init__(self, setup: Setup, env: Mapping[str, str | None]) -> None:
        launch = worker_launch(Setup.__module__, env)
        try:
            memory, name = share_memory(JOURNAL_BYTES, launch)
        except OSError as error:
            raise LaunchError(f"cannot share memory with a worker: {error.strerror}") from None
        super().__init__(launch)
        self._journal = Journal(memory)
        self._overdue: tuple[int, float] | None = None
        self.send((setup, name))

    def order(self, order: WorkOrder) -> None:
        self.child.take_stderr(forget=True)
        self._journal.watch.look()
        self.send(order)

    def next_news(self, games_left: int) -> Outcome | ForfeitReport | Thought | None:
        """The next message, or None once the worker is dead. Kills it if a plugin is overdue."""
        watch = self._journal.watch
        while not self.arrived:
            if games_left > 1:
                # Waking for each of many quick games would cost a good part of playing them.
                sleep(min(games_left * _QUICKEST_GAME, _LONGEST_NAP))
            now = watch.look()
            if (running := watch.running()) and now > watch.extended(running[1]) + _GRACE:
                self._overdue = running
                self.child.kill()
            try:
                self.await_message(Countdown(LOOK))
            except EOFError:
                return None
            except TimeoutError:
                continue
        news: Outcome | ForfeitReport | Thought = self.arrived.popleft()
        return news

    def find_culprit(self, past: Past, first_failure: bool) -> None:
        """Adds what the dead worker did to `past`. Raises `LaunchError` if no plugin killed it."""
        ended = self.child.stop(_PARTING_SECONDS)
        past.moves.update(self._journal.moves())
        running = self._journal.watch.running()
        if self._overdue not in (None, running):
            return  # it returned just before the kill, so nobody now running is to blame
        if running is None or (ended.from_outside and first_failure):
            raise LaunchError(_last_words(ended))
        reason, detail = ("timeout", "") if self._overdue else ("crashed", str(ended))
        if self._journal.starting[0]:
            reason = "failed_to_start"
        past.failures[running[0]] = reason, detail, ended.stderr


def _last_words(ended: Exit) -> str:
    last_line = ended.stderr.strip().rpartition("\n")[2]
    return f"the worker ended ({ended}): {last_line}".removesuffix(": ")
