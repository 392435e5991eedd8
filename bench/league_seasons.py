"""Simulates a league's ladder with its own matchmaking and ratings: python bench/league_seasons.py.

Each game is won by chance, as the players' true Elo ratings say. The seeds are fixed, so the
figures don't depend on the machine. Exits with 1 if placing a version misses its target.
"""

import asyncio
import sys
from collections.abc import Callable

import numpy as np

from azul.league.ladder.matchmaking import Floats
from azul.league.ladder.ratings import LadderRatings
from azul.league.settings import LeagueSettings
from azul.stats.bradley_terry import chance
from azul.stats.sprt import ELO_PER_LOGIT

BOSSES = [0.0, -950.0, 300.0, 800.0, 1350.0]  # about those of league.toml; the first is the anchor
MEAN = 200
SPREADS = (200, 400, 600)  # standard deviations of the entrants' strengths
USUAL_SPREAD = 400
ENTRANTS, VERSIONS_EACH = 40, 3
SEASONS, NEWCOMERS = 20, 400
PLACED_WITHIN, MOST_SETS = 50, 2000
PLACING_TARGET = 0.5
SETS_A_FIT = 400


class Season:
    """Two-seat games. A player's id is its place in `truth`, and `field` holds those that play."""

    def __init__(self, spread: float, seed: int) -> None:
        self.random = np.random.default_rng(seed)
        self.truth = [*BOSSES, *self.random.normal(MEAN, spread, ENTRANTS)]
        self.field = list(range(len(self.truth)))
        self.ratings = LadderRatings(2, LeagueSettings().margin, anchor=0, seed=seed)

    def points(self, table: list[int]) -> list[float]:
        lead = (self.truth[table[0]] - self.truth[table[1]]) / ELO_PER_LOGIT
        wins = float(self.random.binomial(2, 1 / (1 + np.exp(-lead))))
        return [wins, 2 - wins]

    def next_table(self) -> list[int] | None:
        return self.ratings.matchmaker.choose(self.field, range(len(BOSSES)))

    async def play_until_rest(self) -> None:
        while True:
            for _ in range(SETS_A_FIT):
                if table := self.next_table():
                    self.ratings.add(table, self.points(table))
            if not self.ratings.stale:
                return
            await self.ratings.refit()

    def resubmit(self) -> None:
        """Each entrant hands in a version that is a little better, give or take."""
        for place in range(len(BOSSES), len(self.field)):
            before, self.field[place] = self.field[place], len(self.truth)
            self.truth.append(self.truth[before] + self.random.normal(50, 100))
            self.ratings.matchmaker.introduce(self.field[place], like=before)


async def games_to_place(spread: float) -> tuple[int, int]:
    """A newcomer's games until 95% of newcomers are within 50 points: ours, and at random.

    The matchmaker has the field's fitted ratings, and knows nothing about a newcomer. Both ways of
    pairing are judged against the rivals' true ratings, so that only the newcomer's error counts.
    """
    season = Season(spread, seed=1)
    await season.play_until_rest()
    table, matchmaker = season.ratings.table, season.ratings.matchmaker
    field = season.field.copy()

    def placing(next_table: Callable[[int], list[int] | None]) -> int:
        random = np.random.default_rng(2)
        truths = random.normal(MEAN, spread, NEWCOMERS)
        rivals, points = np.full((2, NEWCOMERS, MOST_SETS), np.nan)
        for number, truth in enumerate(truths):
            newcomer = len(season.truth)
            season.truth.append(truth)
            season.field = [*field, newcomer]
            matchmaker.adopt(table.elos, table.information, table.played)
            for played in range(MOST_SETS):
                if not (pair := next_table(newcomer)):
                    break
                won = season.points(pair)
                rivals[number, played], points[number, played] = season.truth[pair[1]], won[0]
                if next_table is ours:
                    matchmaker.count(pair, won)
        for sets in np.geomspace(50, MOST_SETS, 100).astype(int).tolist():
            errors = best_fit(rivals[:, :sets], points[:, :sets]) - truths
            if np.mean(np.abs(errors) <= PLACED_WITHIN) >= 0.95:
                return 2 * sets
        raise RuntimeError(f"at a spread of {spread}, too few newcomers are ever placed")

    def ours(newcomer: int) -> list[int] | None:
        pair = season.next_table()
        return pair if pair and pair[0] == newcomer else None

    return placing(ours), placing(lambda newcomer: [newcomer, int(season.random.choice(field))])


def best_fit(rivals: Floats, points: Floats) -> Floats:
    """The rating that expects each row's points against its rivals, found by bisection."""
    low, high = np.full(len(rivals), -3000.0), np.full(len(rivals), 3000.0)
    for _ in range(13):
        middle = (low + high) / 2
        expected = 2 * chance((middle[:, None] - rivals) / ELO_PER_LOGIT)
        too_low = np.nansum(points - expected, axis=1) > 0
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return (low + high) / 2


async def coverage(seed: int) -> tuple[float, float]:
    """At a season's end: the share of entrants' intervals that hold the truth, and their size."""
    season = Season(USUAL_SPREAD, seed)
    await season.play_until_rest()
    for _ in range(VERSIONS_EACH - 1):
        season.resubmit()
        await season.play_until_rest()
    entrants, table = season.field[len(BOSSES) :], season.ratings.table
    errors = table.elos[entrants] - np.array(season.truth)[entrants]
    return np.mean(np.abs(errors) <= table.margins[entrants]), np.median(table.margins[entrants])


async def main() -> None:
    print("| spread of the field | our games | games at random | ratio |\n|---|---|---|---|")
    ratios = {}
    for spread in SPREADS:
        ours, at_random = await games_to_place(spread)
        ratios[spread] = ours / at_random
        print(f"| {spread} | {ours} | {at_random} | {ratios[spread]:.2f} |", flush=True)
    shares, margins = np.array([await coverage(seed) for seed in range(SEASONS)]).T
    doubt = 2 * shares.std(ddof=1) / np.sqrt(SEASONS)
    print(f"\nIntervals that hold the truth: {shares.mean():.1%} ± {doubt:.1%}")
    print(f"Their median half width: {np.median(margins):.0f} points")
    sys.exit(int(ratios[USUAL_SPREAD] > PLACING_TARGET))


if __name__ == "__main__":
    asyncio.run(main())
