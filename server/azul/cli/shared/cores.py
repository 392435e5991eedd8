"""Spreads a command's work over the machine's cores, in constant memory."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from typing import Any, TypeVar

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from azul.players.processes.cores import cores

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_Command = TypeVar("_Command", bound=Callable[..., Any])

_AHEAD = 4  # jobs for each worker, so that none idles behind a slow one
_PARTING_SECONDS = 2.0  # for the jobs under way, once nobody wants their results


def workers_option(command: _Command) -> _Command:
    return click.option(
        "--workers",
        type=click.IntRange(1, 256),
        default=cores,
        metavar="N",
        help="How many processes work at once (one for each core).",
    )(command)


def on_every_core(
    work: Callable[[_Job], _Result], jobs: Iterable[_Job], workers: int
) -> Iterator[_Result]:
    """`map(work, jobs)`. The work, its jobs and its results must all be fit for pickle."""
    rest = iter(jobs)
    first = list(islice(rest, 2))
    if workers == 1 or len(first) < 2:  # not worth starting a process
        yield from map(work, chain(first, rest))
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    running: deque[Future[_Result]] = deque()
    try:
        for job in chain(first, rest):
            running.append(pool.submit(work, job))
            if len(running) >= _AHEAD * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except BrokenProcessPool:
        raise click.ClickException("a worker was ended, perhaps for want of memory") from None
    finally:
        impatience = threading.Timer(_PARTING_SECONDS, _end_workers)
        impatience.start()
        pool.shutdown(cancel_futures=True)
        impatience.cancel()


def _end_workers() -> None:
    for worker in multiprocessing.active_children():
        worker.kill()


def _start_worker() -> None:
    """The command answers an interrupt, and no worker outlives it."""

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()


def with_progress(items: Iterable[_Result], title: str, total: int | None) -> Iterator[_Result]:
    """Counts the items as they come, if a person is looking."""
    columns = title, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not sys.stderr.isatty(),
    ) as progress:
        yield from progress.track(items, total)
