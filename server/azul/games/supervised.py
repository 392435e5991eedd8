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
from azul.games.setup import STARTUP_SECONDS, Setup
from azul.games.thoughts import LOG_BYTES, Thought
from azul.games.umpire import Umpire
from azul.games.worker import News, WorkOrder
from azul.match import Match
from azul.players.entrants.entrant import Entrant
from azul.players.processes.blame import MachineTrouble, Tries, excuse
from azul.players.processes.child import LaunchError
from azul.players.processes.countdown import LOOK, Countdown
from azul.players.processes.system import share_memory
from azul.players.processes.worker import Worker, worker_launch
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.patience import PATIENCE_SECONDS, Patience
from azul.players.seats.seat import Seat

_GRACE = 0.05  # a plugin that returns this late forfeits just the same, but costs no new worker
_QUICKEST_GAME = 0.0001
_LONGEST_NAP = 0.005  # in which the quickest games fill no pipe
_PARTING_SECONDS = 3.0


class SupervisorClosed(Exception):
    """The supervisor was closed during a game."""


class GameSupervisor:
    """One game at a time, for one thread at a time; `close` may come from any thread.

    `env` sets variables for the bots, or unsets those that it maps to None. `on_thought` hears each
    thought as it arises, and `on_wait` each time that a game begins to wait for a bot. `Setup`
    explains the rest.
    """

    def __init__(
        self,
        startup_seconds: float = STARTUP_SECONDS,
        sandbox: Sandbox | None = None,
        *,
        env: Mapping[str, str | None] | None = None,
        log_bytes: int = 0,
        patience_seconds: float = PATIENCE_SECONDS,
        on_thought: Callable[[Thought], None] | None = None,
        on_wait: Callable[[str], None] | None = None,
    ) -> None:
        log_bytes = log_bytes or (LOG_BYTES if on_thought else 0)
        self._setup = Setup(startup_seconds, sandbox, log_bytes, patience_seconds)
        self._on_thought, self._on_wait = on_thought, on_wait
        self._env = env or {}
        self._lineup = Lineup(sandbox)
        self._worker: _GameWorker | None = None
        self._lock = threading.Lock()
        self._playing = False
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def play(self, pairings: Sequence[Pairing], with_secret: bool = False) -> Iterator[Outcome]:
        """Yields each game's outcome, in order. `with_secret` puts the secret in the records.

        A game that fails through no bot's fault is played again from its start. If that keeps
        happening it raises `MachineTrouble`, and `Unavailable` if a bot stays so.
        """
        done, past, tries = 0, Past(), Tries()
        with self._in_use():
            try:
                while done < len(pairings):
                    try:
                        worker = self._hire()
                        worker.order(WorkOrder(pairings[done:], with_secret, past, tries.retried))
                        while outcome := self._next_outcome(worker, past, len(pairings) - done):
                            done, past, tries = done + 1, Past(), Tries()
                            yield outcome
                            if done == len(pairings):
                                return
                        self._worker = None
                        worker.find_culprit(past, tries.retried)
                    except MachineTrouble as trouble:
                        self._dismiss_worker()
                        past = Past()
                        self._before_another(tries, trouble)
            finally:
                if done < len(pairings):  # interrupted, or no longer wanted
                    self._dismiss_worker()

    def play_with(
        self,
        pairing: Pairing,
        own: Mapping[int, Seat],
        match: Match | None = None,
        *,
        retried: bool = True,
        with_secret: bool = False,
    ) -> Outcome:
        """Referees in this thread, with the caller's `own` seats; the others run as processes.

        A caller whose seats must see the `match` makes it. This tries once: see `retrying`.
        """
        with self._in_use(), lease_core(self._setup.sandbox is not None):
            seats: list[Seat] = []
            for index, entrant in enumerate(pairing.entrants):
                seats.append(own.get(index) or self.process_seat(entrant, seats, retried))
            patience = Patience(self._setup.patience_seconds, self._on_wait, self._nap)
            umpire = Umpire(self._setup, on_thought=self._on_thought)
            try:
                match = match or pairing.new_match()
                outcome = umpire.play(pairing, match, seats, patience, with_secret)
            except BaseException:
                self._lineup.kill()
                self._lineup.close()
                raise
            if self._closed.is_set():
                raise SupervisorClosed  # its forfeits would be our doing
            return outcome

    def process_seat(self, entrant: Entrant, taken: Sequence[Seat], retried: bool) -> Seat:
        """The seat that `play_with` would give the entrant, beside those that are `taken`."""
        return self._lineup.seat(entrant, taken, first_try=not retried)

    def retrying(self, play: Callable[[Tries], Outcome]) -> Outcome:
        """Tries a game of `play_with` until it works."""
        tries = Tries()
        while True:
            try:
                return play(tries)
            except MachineTrouble as trouble:
                self._before_another(tries, trouble)

    def close(self) -> None:
        """Returns once every process of this supervisor is gone."""
        with self._lock:
            self._closed.set()
            if not self._playing:
                self._release()
                return
            self._lineup.kill()
            if worker := self._worker:
                worker.child.kill()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            if self._closed.is_set():
                raise SupervisorClosed
            self._playing = True
        try:
            yield
        finally:
            with self._lock:
                self._playing = False
                if self._closed.is_set():
                    self._release()

    def _hire(self) -> "_GameWorker":
        with self._lock:
            if self._closed.is_set():
                raise SupervisorClosed
            if self._worker is None:
                self._worker = _GameWorker(self._setup, self._env, self._on_thought is not None)
            return self._worker

    def _next_outcome(self, worker: "_GameWorker", past: Past, games_left: int) -> Outcome | None:
        """None once the worker is dead. Forfeits on the way are added to `past`."""
        while not isinstance(news := worker.next_news(games_left), Outcome | None):
            if isinstance(news, Exception):
                raise news
            if isinstance(news, ForfeitReport):
                past.failures[news.seat] = news.reason, news.detail, news.stderr
            elif isinstance(news, Thought) and self._on_thought:
                self._on_thought(news)
            elif isinstance(news, str) and self._on_wait:
                self._on_wait(news)
        return news

    def _before_another(self, tries: Tries, trouble: MachineTrouble) -> None:
        if self._closed.is_set():
            raise SupervisorClosed from None
        tries.before_another(trouble)

    def _nap(self, seconds: float) -> None:
        if self._closed.wait(seconds):
            raise SupervisorClosed

    def _dismiss_worker(self, grace: float = 0.0) -> None:
        if self._worker:
            self._worker.child.stop(grace)
            self._worker = None

    def _release(self) -> None:
        self._lineup.close()
        self._dismiss_worker(_PARTING_SECONDS)


class _GameWorker(Worker):
    """A worker that plays games, and whose journal shows which plugin is running in it."""

    def __init__(self, setup: Setup, env: Mapping[str, str | None], tells_thoughts: bool) -> None:
        launch = worker_launch(WorkOrder.__module__, env)
        try:
            memory, name = share_memory(JOURNAL_BYTES, launch)
        except OSError as error:
            raise LaunchError(f"cannot share memory with a worker: {error.strerror}") from None
        super().__init__(launch)
        self._journal = Journal(memory)
        self._overdue: tuple[int, float] | None = None
        self.send((setup, name, tells_thoughts))

    def order(self, order: WorkOrder) -> None:
        self.child.take_stderr(forget=True)
        self._journal.watch.look()
        self.send(order)

    def next_news(self, games_left: int) -> News | None:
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
        news: News = self.arrived.popleft()
        return news

    def find_culprit(self, past: Past, retried: bool) -> None:
        """Adds what the dead worker did to `past`. Raises `MachineTrouble` if no plugin did it."""
        ended = self.child.stop(_PARTING_SECONDS)
        past.moves.update(self._journal.moves())
        running = self._journal.watch.running()
        if self._overdue not in (None, running):
            return  # it returned just before the kill, so nobody now running is to blame
        if running is None:
            last_line = ended.stderr.strip().rpartition("\n")[2]
            raise MachineTrouble(f"the worker ended ({ended}): {last_line}".removesuffix(": "))
        if trouble := excuse(ended, repeated=retried):
            raise MachineTrouble(f"the worker ended: {trouble}")
        reason, detail = ("timeout", "") if self._overdue else ("crashed", str(ended))
        if self._journal.starting[0]:
            reason = "failed_to_start"
        past.failures[running[0]] = reason, detail, ended.stderr
