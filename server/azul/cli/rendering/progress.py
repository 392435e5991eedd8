"""Shows on stderr how a tournament or a duel is going."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from azul.arena.results.folder import TournamentManifest
from azul.arena.results.forfeits import heading
from azul.arena.results.tally import Tally
from azul.text import legible

Status = Callable[[TournamentManifest, Tally], list[str]]
_REDRAW_SECONDS = 0.25
_LOG_SECONDS = 10.0
_FORFEIT_WIDTH = 300


@contextmanager
def progress(manifest: TournamentManifest, status: Status) -> Iterator[Callable[[Tally], None]]:
    """A bar with live standings on a terminal, and otherwise a line now and then."""
    total, first, due = manifest.plan.games, True, 0.0
    announced: set[int] = set()
    with ExitStack() as stack:
        draw = stack.enter_context(_bar(total)) if sys.stderr.isatty() else None

        def watch(tally: Tally) -> None:
            nonlocal first, due
            if first and tally.games:
                click.echo(f"note: {tally.games:,} games are stored already", err=True)
            _announce_forfeits(manifest, tally, announced)
            if time.monotonic() >= due:
                due = time.monotonic() + (_REDRAW_SECONDS if draw else _LOG_SECONDS)
                if draw:
                    draw(tally.games, status(manifest, tally))
                elif not first:
                    leader = " ".join(status(manifest, tally)[0].split())
                    forfeited = tally.games - tally.clean_games
                    lost = f", {forfeited:,} with a forfeit" if forfeited else ""
                    click.echo(f"{tally.games:,}/{total:,} games{lost}; {leader}", err=True)
            first = False

        yield watch


def _announce_forfeits(manifest: TournamentManifest, tally: Tally, announced: set[int]) -> None:
    """Tells of each entrant's first forfeit at once, so that nobody waits on a broken bot."""
    for played in tally.forfeited:
        for forfeit in played.forfeits:
            if (entrant := played.entrants[forfeit["seat"]]) not in announced:
                announced.add(entrant)
                line = heading(played.game, manifest.names[entrant], forfeit)
                if said := forfeit["stderr"].strip().rpartition("\n")[2]:
                    line += f"; stderr ends with {legible(said)}"
                click.echo(line[:_FORFEIT_WIDTH], err=True)


@contextmanager
def _bar(total: int) -> Iterator[Callable[[int, list[str]], None]]:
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
