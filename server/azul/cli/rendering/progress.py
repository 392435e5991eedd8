"""Shows on stderr how a tournament or a duel is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import click

from azul.arena.results.folder import TournamentManifest
from azul.arena.results.forfeits import heading
from azul.arena.results.tally import Tally
from azul.text import legible

Status = Callable[[TournamentManifest, Tally], list[str]]
_Draw = Callable[[int, list[str]], None]
_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 10.0
_FORFEIT_WIDTH = 300
_PAUSE_PER_STATUS = 50  # so that the status takes at most a fiftieth of the run


@contextmanager
def progress(manifest: TournamentManifest, status: Status) -> Iterator[Callable[[Tally], None]]:
    """A bar with live standings on a terminal, and otherwise a line now and then."""
    with _bar(manifest.plan.games) if sys.stderr.isatty() else nullcontext() as draw:
        yield _Reporter(manifest, status, draw).watch


class _Reporter:
    """It runs in the thread that hands out games, so it does little, however large the field."""

    def __init__(self, manifest: TournamentManifest, status: Status, draw: _Draw | None) -> None:
        self._manifest, self._status, self._draw = manifest, status, draw
        self._started = False
        self._report_due = self._status_due = self._status_cost = 0.0
        self._lines: list[str] = []
        self._forfeits_seen = 0
        self._announced: set[int] = set()

    def watch(self, tally: Tally) -> None:
        if not self._started and tally.games:
            click.echo(f"note: {tally.games:,} games are stored already", err=True)
        self._announce_forfeits(tally)
        if time.monotonic() >= self._report_due:
            if self._draw:
                self._draw(tally.games, self._recent_status(tally))
                pause = _REDRAW_SECONDS if tally.games else 0.0  # the first standings show at once
            else:
                if self._started:
                    self._log(tally)
                pause = _LOG_SECONDS
            self._report_due = time.monotonic() + pause
        self._started = True

    def _log(self, tally: Tally) -> None:
        leader = " ".join(self._recent_status(tally)[0].split())
        forfeited = tally.games - tally.clean_games
        lost = f", {forfeited:,} with a forfeit" if forfeited else ""
        click.echo(f"{tally.games:,}/{self._manifest.plan.games:,} games{lost}; {leader}", err=True)

    def _recent_status(self, tally: Tally) -> list[str]:
        """A status may fit ratings, so the longer it takes, the less often it is made anew."""
        if tally.games and time.monotonic() >= self._status_due:
            began = time.thread_time()
            self._lines = self._status(self._manifest, tally)
            before, self._status_cost = self._status_cost, time.thread_time() - began
            # The lower of the last two costs, since the first one pays for imports.
            self._status_due = time.monotonic() + _PAUSE_PER_STATUS * min(before, self._status_cost)
        return self._lines

    def _announce_forfeits(self, tally: Tally) -> None:
        """Tells of each entrant's first forfeit at once, so that nobody waits on a broken bot."""
        news, self._forfeits_seen = tally.forfeited[self._forfeits_seen :], len(tally.forfeited)
        for played in news:
            for forfeit in played.forfeits:
                if (entrant := played.entrants[forfeit["seat"]]) not in self._announced:
                    self._announced.add(entrant)
                    line = heading(played.game, self._manifest.entrants[entrant]["name"], forfeit)
                    if said := forfeit["stderr"].strip().rpartition("\n")[2]:
                        line += f"; stderr ends with {legible(said)}"
                    click.echo(line[:_FORFEIT_WIDTH], err=True)


@contextmanager
def _bar(total: int) -> Iterator[_Draw]:
    from rich import progress as parts
    from rich.console import Console, Group
    from rich.live import Live
    from rich.text import Text

    console = Console(stderr=True)
    columns = (parts.BarColumn(), parts.MofNCompleteColumn(), parts.TimeRemainingColumn())
    bar = parts.Progress(*columns, console=console)
    task = bar.add_task("", total=total)
    with Live(console=console, transient=True, auto_refresh=False) as live:

        def draw(games: int, lines: list[str]) -> None:
            bar.update(task, completed=games)
            live.update(Group(bar, Text("\n".join(lines), no_wrap=True)), refresh=True)

        yield draw
