"""Standings and forfeits as text for a terminal."""

import click
from rich.cells import cell_len, set_cell_size

from azul.arena.results.folder import FORFEITS, TournamentFolder, TournamentManifest
from azul.arena.results.standings import Standing, counted_in, fit_ratings
from azul.arena.results.tally import Tally
from azul.text import legible

_LIVE_ROWS = 12


def live_standings(manifest: TournamentManifest, tally: Tally) -> list[str]:
    elos, names = fit_ratings(manifest, tally).elos.tolist(), manifest.names
    leaders = sorted(range(len(elos)), key=lambda entrant: -elos[entrant])[:_LIVE_ROWS]
    padded = _padded([names[entrant] for entrant in leaders])
    lines = []
    for rank, (entrant, name) in enumerate(zip(leaders, padded, strict=True), 1):
        totals = tally.totals[entrant]
        forfeits = f", {totals.forfeits.total():,} forfeited" if totals.forfeits else ""
        lines.append(
            f"{rank:3}. {name} {round(elos[entrant]):+5}"
            f"  {tally.score(entrant):6.1%} of {totals.games:,}{forfeits}"
        )
    return lines


def print_standings(rows: list[Standing]) -> None:
    heading, *names = _padded(["entrant", *(row.name for row in rows)])
    widths = {count: max(len(count), 8) for count in counted_in(rows)}
    click.echo(
        f"  #  {heading}  rating     ±   score    games     won  shared    lost  forfeits"
        + "".join(f"  {count:>{width}}" for count, width in widths.items())
    )
    for row, name in zip(rows, names, strict=True):
        click.echo(
            f"{row.rank:3}  {name}  {round(row.rating):+6}  {row.rating_high - row.rating:4.0f}"
            f"  {row.score:6.1%}  {row.games:7}  {row.wins:6}  {row.draws:6}  {row.losses:6}"
            f"  {row.forfeits:8}"
            + "".join(f"  {row.counts.get(it, '-'):>{width}}" for it, width in widths.items())
        )


def print_repeats(tally: Tally) -> None:
    if tally.repeats:
        click.echo(
            f"Repeats: {tally.repeats:,} of the {tally.games:,} games went move for move as another"
            " of their set did, since the bots chose alike. The intervals count each set once.",
            err=True,
        )


def print_forfeits(folder: TournamentFolder, tally: Tally) -> None:
    if count := sum(totals.forfeits.total() for totals in tally.totals):
        click.echo(f"Forfeits: {count:,}, each in {legible(str(folder.path / FORFEITS))}", err=True)


def _padded(names: list[str]) -> list[str]:
    shown = [legible(name) for name in names]
    width = max(map(cell_len, shown))
    return [set_cell_size(name, width) for name in shown]
