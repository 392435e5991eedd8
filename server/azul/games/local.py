"""Runs games on this machine. Each thread has a `GameSupervisor`, whose worker plays them."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

from azul.arena.setup.tournament import Tournament
from azul.games.outcome import Outcome, Pairing
from azul.games.supervised import GameSupervisor, SupervisorClosed

Play = Callable[[GameSupervisor, list[Pairing]], Iterable[Outcome]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalRunner:
    batch_seconds = 0.05
    min_batch = 1

    def __init__(
        self, tournament: Tournament, workers: int, play: Play = GameSupervisor.play
    ) -> None:
        # Long enough that the others have work while the oldest batch holds up the count.
        self.backlog = 16 * workers
        self._tournament, self._play = tournament, play
        self._threads = ThreadPoolExecutor(workers, "table")
        self._tables: dict[int, GameSupervisor] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit(self, pairings: list[Pairing]) -> Future[tuple[list[Outcome], float]]:
        return self._threads.submit(self._work, pairings)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        with self._lock:
            self._closed = True
        for table in self._tables.values():
            table.close()
        self._threads.shutdown()

    def _work(self, pairings: list[Pairing]) -> tuple[list[Outcome], float]:
        with self._lock:
            if self._closed:
                raise SupervisorClosed
            if (table := self._tables.get(threading.get_ident())) is None:
                startup = self._tournament.manifest.plan.startup_seconds
                table = GameSupervisor(startup_seconds=startup, sandbox=self._tournament.sandbox)
                self._tables[threading.get_ident()] = table
        began = time.monotonic()
        return list(self._play(table, pairings)), time.monotonic() - began
