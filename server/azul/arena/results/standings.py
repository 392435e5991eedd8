"""The standings, and their JSON and CSV forms. They hold no times, so a seed repeats them."""

import csv
import io
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.results.restore import is_over
from azul.arena.results.tally import Tally
from azul.stats import sprt
from azul.stats.ratings import Ratings, fit, fit_swiss

# The decimals that JSON and CSV show, by the first word of a key.
_DECIMALS = {"score": 4, "rating": 1, "elo": 1, "llr": 3}


@dataclass(frozen=True)
class Standing:
    """`wins` are outright, and `draws` are shared wins. `score` is the share of possible points.

    `counts` has what the bot counted, such as its tokens, and its warnings.
    """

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
    counts: dict[str, int] = field(default_factory=dict)


def fit_ratings(manifest: TournamentManifest, tally: Tally) -> Ratings:
    fitter = fit_swiss if manifest.plan.format == "swiss" else fit
    return fitter(tally.set_results(), len(tally.totals))


def standings(manifest: TournamentManifest, tally: Tally) -> list[Standing]:
    """Best first. Ratings that agree to a tenth of a point share a rank."""
    ratings = fit_ratings(manifest, tally)
    elos = [round(elo, 1) for elo in ratings.elos.tolist()]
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
                tally.score(entrant),
                rating.elo,
                rating.elo - rating.margin,
                rating.elo + rating.margin,
                dict(totals.counts),
            )
        )
    return rows


def to_json(
    folder: TournamentFolder, manifest: TournamentManifest, tally: Tally, rows: list[Standing]
) -> dict[str, Any]:
    counted = counted_in(rows)
    return {
        "games": tally.games,
        **({"repeated_games": tally.repeats} if tally.repeats else {}),
        "finished": folder.published_secret() is not None and is_over(manifest.plan, tally),
        "standings": [_figures(row) | ({"counts": row.counts} if counted else {}) for row in rows],
        "excluded": [{"name": name, "reason": why} for name, why in manifest.excluded.items()],
    }


def to_csv(rows: list[Standing]) -> str:
    """With a byte order mark, without which Excel misreads names that are not ASCII."""
    text = io.StringIO("\ufeff")
    text.seek(1)
    writer, counted = csv.writer(text), counted_in(rows)
    writer.writerow([*(it.name for it in fields(Standing) if it.name != "counts"), *counted])
    for row in rows:
        figures = _figures(row) | {"name": inert(row.name)}
        writer.writerow([*figures.values(), *(row.counts.get(name, "") for name in counted)])
    return text.getvalue()


def counted_in(rows: list[Standing]) -> list[str]:
    """The names of the counts that any entrant has."""
    return list(dict.fromkeys(name for row in rows for name in row.counts))


def _figures(row: Standing) -> dict[str, Any]:
    return rounded({key: value for key, value in vars(row).items() if key != "counts"})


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
        "both_forfeited": round(2 * new.void),
        "pairs": tally.first,
        "score": score,
        "score_low": low,
        "score_high": high,
        "elo": sprt.elo_of(score, tally.games),
        "elo_low": sprt.elo_of(low, tally.games),
        "elo_high": sprt.elo_of(high, tally.games),
    }
    if new.counts or old.counts:
        summary["counts"] = [dict(new.counts), dict(old.counts)]
    if tally.repeats:
        summary["repeated_games"] = tally.repeats
    if test := manifest.plan.sprt:
        summary["verdict"] = test.verdict(tally.first) or "undecided"
        summary["sprt"] = asdict(test) | {"llr": test.llr(tally.first)}
    return summary


def rounded(figures: dict[str, Any]) -> dict[str, Any]:
    """For JSON and CSV only. A figure that is rounded twice can print wrong."""

    def shortened(key: str, value: Any) -> Any:
        if isinstance(value, dict):
            return rounded(value)
        decimals = _DECIMALS.get(key.partition("_")[0])
        return value if decimals is None else round(value, decimals) + 0.0  # never -0.0

    return {key: shortened(key, value) for key, value in figures.items()}


def inert(name: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split one at a semicolon."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", name)
