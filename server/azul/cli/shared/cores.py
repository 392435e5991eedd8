"""Spreads a command's work over the machine's cores, in constant memory."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from itertools import chain, islice
from typing import Any, TypeVar

import click
from rich.console import Console
from rich.progress import track

from azul.games.local import cores

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_Command = TypeVar("_Command", bound=Callable[..., Any])

_AHEAD = 4  # jobs for each worker, so that none idles behind a slow one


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
    ignore_interrupts = (signal.SIGINT, signal.SIG_IGN)  # the command answers those
    pool = ProcessPoolExecutor(
        workers, multiprocessing.get_context("spawn"), signal.signal, ignore_interrupts
    )
    running: deque[Future[_Result]] = deque()
    try:
        for job in chain(first, rest):
            running.append(pool.submit(work, job))
            if len(running) >= _AHEAD * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(items: Iterable[_Result], title: str, total: int | None) -> Iterable[_Result]:
    """Shows a bar while the items come, if a person is looking and no output would cross it."""
    return track(
        items,
        title,
        total=total,
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
