"""The standings, and their JSON and CSV forms. They hold no times, so a seed repeats them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields
from itertools import islice
from typing import Any

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.results.tally import Tally, sets_of
from azul.stats import sprt
from azul.stats.ratings import SetResult, final_fit


@dataclass(frozen=True)
class Standing:
    """`wins` are outright, and `draws` are shared wins. `score` is the share of possible points."""

    rank: int
    name: str
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    score: float
    rating: float
    rating_low: float
    rating_high: float


def standings(
    folder: TournamentFolder, manifest: TournamentManifest, tally: Tally
) -> list[Standing]:
    """Best first. The intervals take one more pass over the stored games."""

    def sets() -> Iterator[SetResult]:
        return sets_of(islice(folder.results(), tally.games), tally.seats)

    ratings = final_fit(tally.points, manifest.plan.format, sets).ratings(sets())
    elos = [_tenths(rating.elo) for rating in ratings]
    best_first = sorted(range(len(elos)), key=lambda entrant: -elos[entrant])
    ordered, names = [elos[entrant] for entrant in best_first], manifest.names
    rows = []
    for entrant in best_first:
        totals, rating = tally.totals[entrant], ratings[entrant]
        rows.append(
            Standing(
                ordered.index(elos[entrant]) + 1,
                names[entrant],
                totals.games,
                totals.wins,
                totals.draws,
                totals.games - totals.wins - totals.draws,
                totals.forfeits.total(),
                round(tally.score(entrant), 4),
                elos[entrant],
                _tenths(rating.elo - rating.margin),
                _tenths(rating.elo + rating.margin),
            )
        )
    return rows


def to_json(
    folder: TournamentFolder, manifest: TournamentManifest, tally: Tally, rows: list[Standing]
) -> dict[str, Any]:
    return {
        "games": tally.games,
        "finished": folder.published_secret() is not None,
        "standings": [asdict(row) for row in rows],
        "excluded": [{"name": name, "reason": why} for name, why in manifest.excluded.items()],
    }


def to_csv(rows: list[Standing]) -> str:
    """With a byte order mark, without which Excel misreads names that are not ASCII."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer = csv.DictWriter(text, [column.name for column in fields(Standing)])
    writer.writeheader()
    writer.writerows(asdict(row) | {"name": _inert(row.name)} for row in rows)
    return text.getvalue()


def duel_summary(manifest: TournamentManifest, tally: Tally) -> dict[str, Any]:
    """How the first of two entrants did against the second."""
    new, old = tally.totals
    score, low, high = sprt.score_interval(tally.first)
    summary = {
        "new": manifest.names[0],
        "old": manifest.names[1],
        "games": tally.games,
        "wins": new.wins,
        "draws": tally.games - new.wins - old.wins,
        "losses": old.wins,
        "forfeits": [new.forfeits.total(), old.forfeits.total()],
        "pairs": tally.first,
        "score": round(score, 4),
        "score_low": round(low, 4),
        "score_high": round(high, 4),
        "elo": _tenths(sprt.elo_of(score, tally.games)),
        "elo_low": _tenths(sprt.elo_of(low, tally.games)),
        "elo_high": _tenths(sprt.elo_of(high, tally.games)),
    }
    if test := manifest.plan.sprt:
        summary["verdict"] = test.verdict(tally.first) or "undecided"
        summary["sprt"] = asdict(test) | {"llr": round(test.llr(tally.first), 3)}
    return summary


def _tenths(value: float) -> float:
    return round(value, 1) + 0.0  # never -0.0


def _inert(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split one at a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", name)
