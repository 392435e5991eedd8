"""The HTML report: one file that needs no network. report.html.j2 lays out these figures."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from pathlib import Path
from typing import Any

import jinja2

from azul.arena.report.games import ReportGames
from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.results.forfeits import accounts
from azul.arena.results.standings import Standing, counted_in, duel_summary
from azul.arena.results.stored_game import StoredGame
from azul.arena.results.tally import Tally
from azul.arena.setup.plan import Plan
from azul.players.processes.system import command_line
from azul.stats.sprt import Z_95
from azul.text import legible

_CROSS_TABLE = 64  # entrants
_FORFEITED_GAMES = 120


@dataclass(frozen=True)
class _Axis:
    """A scale with round ticks, on which a value's place is a percentage."""

    ticks: list[float]

    @classmethod
    def spanning(cls, low: float, high: float, steps: int = 5) -> "_Axis":
        rough = max((high - low) / steps, 1)
        unit = 10 ** math.floor(math.log10(rough))
        step = next(unit * k for k in (1, 2, 5, 10) if unit * k >= rough)
        first = math.floor(low / step)
        return cls([step * i for i in range(first, max(math.ceil(high / step), first + 1) + 1)])

    def at(self, value: float) -> str:
        return f"{100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.2f}%"


def render(
    folder: TournamentFolder, manifest: TournamentManifest, tally: Tally, rows: list[Standing]
) -> str:
    index = {name: number for number, name in enumerate(manifest.names)}
    order = [index[row.name] for row in rows]
    spreads = [_spread(tally.totals[entrant].scores) for entrant in order]
    forfeited = _examples(islice(folder.results(), tally.games)) if tally.forfeited else []
    games = ReportGames(folder, tally.games, tally.samples + forfeited)
    over = folder.published_secret() is not None
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format,
        percent="{:.1%}".format,
        signed=lambda value: f"{round(value):+}".replace("-", "−") if round(value) else "0",
        duration=_duration,
        legible=legible,
    )
    return environment.get_template("report.html.j2").render(
        manifest=manifest,
        plan=manifest.plan,
        clock=describe_clock(manifest.plan),
        tally=tally,
        rows=rows,
        order=order,
        totals=[tally.totals[entrant] for entrant in order],
        rating_axis=_Axis.spanning(
            min(r.rating_low for r in rows), max(r.rating_high for r in rows), steps=6
        ),
        cross=_cross_table(tally, order[:_CROSS_TABLE]),
        spreads=spreads,
        score_axis=_Axis.spanning(0, max((s["high"] for s in spreads if s), default=0)),
        starter=_starter(tally),
        duel=duel_summary(manifest, tally) if manifest.plan.sprt else None,
        forfeits=[
            (account, forfeit["seat"])
            for game in forfeited
            for account, forfeit in zip(
                accounts(folder, manifest, game), game.forfeits, strict=True
            )
        ],
        counted=counted_in(rows),
        secret="\n".join(it.hex() for it in folder.secrets()) if over else None,
        folder=command_line([str(folder.path)]),
        games=games,
    )


def describe_clock(plan: Plan) -> str:
    clock = plan.clock
    parts = [f"{clock.move_seconds:g} s a move"] if clock.move_seconds else []
    if clock.reserve_seconds:
        more = f" + {clock.increment_seconds:g} s a move" if clock.increment_seconds else ""
        parts.append(f"{clock.reserve_seconds:g} s a game{more}")
    parts += [f"{plan.async_seconds:g} s a move for async bots"] if plan.async_seconds else []
    parts += [f"{plan.warnings} warning{'s' * (plan.warnings > 1)}"] if plan.warnings else []
    return ", ".join(parts)


def _examples(games: Iterable[StoredGame]) -> list[StoredGame]:
    """The forfeited games to show: the first of each entrant and reason comes before any second."""
    seen: Counter[tuple[int, str]] = Counter()

    def ranked() -> Iterator[tuple[int, int, StoredGame]]:
        for played in games:
            if kinds := [(played.entrants[f["seat"]], f["reason"]) for f in played.forfeits]:
                seen.update(kinds)
                yield min(seen[kind] for kind in kinds), played.game, played

    chosen = heapq.nsmallest(_FORFEITED_GAMES, ranked())
    return sorted((played for *_, played in chosen), key=lambda played: played.game)


def _cross_table(tally: Tally, order: list[int]) -> list[list[tuple[float, int]]]:
    """Each row's points against each column, and their number of games."""
    points = tally.points
    return [
        [(points[a][b] - tally.void[a, b], round(points[a][b] + points[b][a])) for b in order]
        for a in order
    ]


def _spread(scores: Counter[int]) -> dict[str, float] | None:
    if not scores:
        return None
    values, games = sorted(scores), scores.total()
    reached = list(zip(accumulate(scores[value] for value in values), values, strict=True))
    shares = {"low": 0.05, "q1": 0.25, "median": 0.5, "q3": 0.75, "high": 0.95}
    quantiles = {k: next(v for n, v in reached if n >= s * games) for k, s in shares.items()}
    mean = sum(value * count for value, count in scores.items()) / games
    return {**quantiles, "mean": mean, "best": values[-1]}


def _starter(tally: Tally) -> dict[str, Any] | None:
    """The first seat's share of the possible points, and the margin of its 95% interval."""
    sets, top = sum(tally.starter), len(tally.starter) - 1
    if not sets:
        return None
    mean = sum(count * half / top for half, count in enumerate(tally.starter)) / sets
    scatter = sum(count * (half / top - mean) ** 2 for half, count in enumerate(tally.starter))
    # As with the ratings, a little is added so that a few like sets can't pass for certainty.
    return {
        "score": mean,
        "margin": min(0.5, Z_95 * math.sqrt(scatter + 0.25) / sets),
        "sets": sets,
    }


def _duration(microseconds: float) -> str:
    if microseconds < 999.5:
        return f"{microseconds:.0f} µs"
    return (
        f"{microseconds / 1e3:.3g} ms" if microseconds < 999_500 else f"{microseconds / 1e6:.2f} s"
    )
