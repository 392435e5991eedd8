"""Runs games on this machine. Each thread supervises one worker process, which does the work."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Self

from azul.games.outcome import Outcome, Pairing
from azul.games.setup import STARTUP_SECONDS
from azul.games.supervised import GameSupervisor, SupervisorClosed
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.patience import PATIENCE_SECONDS

Play = Callable[[GameSupervisor, list[Pairing]], Iterable[Outcome]]


class LocalRunner:
    """Plays `workers` lists of games at a time. Leaving its `with` block ends every process.

    The options are those of a `GameSupervisor`.
    """

    batch_seconds = 0.2  # each batch costs a round trip and a flush
    min_batch = 1

    def __init__(
        self,
        workers: int,
        *,
        startup_seconds: float = STARTUP_SECONDS,
        sandbox: Sandbox | None = None,
        log_bytes: int = 0,
        patience_seconds: float = PATIENCE_SECONDS,
        on_wait: Callable[[str], None] | None = None,
        play: Play = GameSupervisor.play,
    ) -> None:
        # Long enough that the others have work while the oldest batch holds up the count.
        self.backlog = 16 * workers
        self._play = play
        self._new_supervisor = partial(
            GameSupervisor,
            startup_seconds,
            sandbox,
            log_bytes=log_bytes,
            patience_seconds=patience_seconds,
            on_wait=on_wait,
        )
        self._threads = ThreadPoolExecutor(workers, "games")
        self._supervisors: dict[int, GameSupervisor] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, pairings: list[Pairing]) -> Future[tuple[list[Outcome], float]]:
        """The outcomes in order, and the seconds that the games took."""
        return self._threads.submit(self._work, pairings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for supervisor in self._supervisors.values():
            supervisor.close()
        self._threads.shutdown()

    def _work(self, pairings: list[Pairing]) -> tuple[list[Outcome], float]:
        with self._lock:
            if self._closed:
                raise SupervisorClosed
            if (supervisor := self._supervisors.get(threading.get_ident())) is None:
                supervisor = self._new_supervisor()
                self._supervisors[threading.get_ident()] = supervisor
        began = time.monotonic()
        return list(self._play(supervisor, pairings)), time.monotonic() - began
