"""Simulates duels and tournaments of known strength, to check the stated error rates and coverage.

python bench/statistics_check.py [TRIALS] > bench/statistics_check.md

In the model a deal favors some seat, in both games of its set. A set can also suit one entrant's
style, which makes its games agree. Either way its games are not independent.
"""

import math
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azul.arena.setup.plan import AskedSize, Plan
from azul.stats.ratings import SetResults, fit, fit_swiss
from azul.stats.sprt import ELO_PER_LOGIT, Sprt, score_interval, score_of

Array = NDArray[Any]

# The chances of 0, 1/2, 1, 3/2 and 2 points in a pair, between equals.
PAIR_SHAPES = {
    "independent games": (0.24, 0.02, 0.48, 0.02, 0.24),
    "the deal decides": (0.08, 0.02, 0.80, 0.02, 0.08),
    "near twins": (0.01, 0.0, 0.98, 0.0, 0.01),
    "games agree": (0.44, 0.01, 0.10, 0.01, 0.44),
}


def pair_chances(shape: tuple[float, ...], elo: float) -> Array:
    """The shape, tilted until its mean is the score of this Elo gain."""
    scores, low, high = np.linspace(0, 1, 5), -60.0, 60.0
    for _ in range(60):
        tilt = (low + high) / 2
        chances: Array = np.array(shape) * np.exp(tilt * scores)
        chances /= chances.sum()
        low, high = (tilt, high) if chances @ scores < score_of(elo) else (low, tilt)
    return chances


def duel(test: Sprt, chances: Array, rng: np.random.Generator) -> tuple[str | None, list[int]]:
    """Runs the test after each pair, up to the default cap, as `azul duel` does."""
    pairs = [0] * 5
    for outcome in islice(_outcomes(chances, rng), 10_000):
        pairs[outcome] += 1
        if verdict := test.verdict(pairs):
            return verdict, pairs
    return None, pairs


def _outcomes(chances: Array, rng: np.random.Generator) -> Iterator[int]:
    while True:
        yield from rng.choice(5, 256, p=chances).tolist()


def covers(pairs: list[int], elo: float) -> bool:
    _, low, high = score_interval(pairs)
    return low <= score_of(elo) <= high


def play_sets(tables: Array, logits: Array, link: float, rng: np.random.Generator) -> Array:
    """For each set, how often each of its entrants finished ahead of each other one.

    Ranks follow Plackett-Luce: strength plus Gumbel noise. With chance `link` a set keeps each
    entrant's noise for all its games, and with chance `-link` each seat's.
    """
    seats = tables.shape[1]
    noise = rng.gumbel(size=(len(tables), seats, seats))  # by set, game and entrant
    linked = rng.random(len(tables)) < abs(link)
    for game in range(1, seats):
        noise[linked, game] = np.roll(noise[linked, 0], game if link < 0 else 0, axis=1)
    merit = logits[tables][:, None, :] + noise
    ahead: Array = (merit[..., :, None] > merit[..., None, :]).sum(axis=1)
    return ahead


def simulate_tournament(
    plan: Plan, elos: Array, link: float, rng: np.random.Generator
) -> tuple[Array, list[tuple[list[int], list[float]]]]:
    """The points that each entrant took from each other, and each set's entrants and points."""
    points = np.zeros((len(elos), len(elos)))
    sets: list[tuple[list[int], list[float]]] = []
    for stage in plan.stages(len(elos), lambda: _best_first(points)):
        tables = np.array([fixture.entrants for fixture in islice(stage, 0, None, plan.seats)])
        ahead = play_sets(tables, elos / ELO_PER_LOGIT, link, rng)
        np.add.at(points, (tables[:, :, None], tables[:, None, :]), ahead)
        sets += zip(tables.tolist(), ahead.sum(axis=2).tolist(), strict=True)
    return points, sets


def simulate_league(
    versions: int, games: int, seats: int, rng: np.random.Generator
) -> tuple[Array, list[tuple[list[int], list[float]]]]:
    """True ratings, and sets in the order played. Version 0 is a boss that always stays.

    A twentieth of the versions are active at a time. Each set seats rivals whose strengths look
    alike, as far as a noisy estimate tells.
    """
    elos, active = rng.normal(0, 300, versions), versions // 20
    seen = elos + rng.normal(0, 150, versions)
    starts = np.linspace(1 - active, versions - 1, games // seats * seats // active + 1)
    tables = []
    while sum(map(len, tables)) < games // seats:
        for start in starts.astype(int):
            present = np.append(np.arange(max(start, 1), min(start + active, versions)), 0)
            ordered = present[np.argsort(seen[present] + rng.normal(0, 150, len(present)))]
            tables.append(ordered[: len(ordered) // seats * seats].reshape(-1, seats))
    chosen = np.concatenate(tables)[: games // seats]
    points = play_sets(chosen, elos / ELO_PER_LOGIT, 0.0, rng).sum(axis=2)
    return elos - elos[0], list(zip(chosen.tolist(), points.tolist(), strict=True))


def rating_coverage(
    plan: Plan, elos: list[float], link: float, trials: int, rng: np.random.Generator
) -> tuple[float, float]:
    """The share of intervals that hold the truth, and their median margin."""
    held, margins = [], []
    for _ in range(trials):
        results = SetResults()
        for players, points in simulate_tournament(plan, np.array(elos), link, rng)[1]:
            results.add(players, points)
        ratings = (fit_swiss if plan.format == "swiss" else fit)(results, len(elos))
        truth = elos - ratings.weights @ elos
        held.append(np.abs(ratings.elos - truth) <= ratings.margins)
        margins.append(ratings.margins)
    return float(np.mean(held)), float(np.median(margins))


def _best_first(points: Array) -> list[int]:
    scores = (points.sum(axis=1) + 0.5) / ((points + points.T).sum(axis=1) + 1)
    return [int(entrant) for entrant in np.argsort(-scores, kind="stable")]


def _tests(trials: int, rng: np.random.Generator) -> None:
    test = Sprt()
    print(f"\nSPRT, {trials} duels a row; a rate of 5% is known to ±{_margin(trials):.1%}\n")
    print(
        "| pairs | true gain | passes | fails | mean games | interval holds |\n" + "|---" * 6 + "|"
    )
    cases = [(name, elo) for name in PAIR_SHAPES for elo in (test.elo0, test.elo1)]
    for name, elo in cases + [("independent games", elo) for elo in (-50, 10, 50, 100, 200)]:
        chances = pair_chances(PAIR_SHAPES[name], elo)
        verdicts, ends = zip(*(duel(test, chances, rng) for _ in range(trials)), strict=True)
        passes, fails = (verdicts.count(verdict) / trials for verdict in ("pass", "fail"))
        games = 2 * sum(map(sum, ends)) / trials
        held = sum(covers(pairs, elo) for pairs in ends) / trials
        print(f"| {name} | {elo:g} | {passes:.1%} | {fails:.1%} | {games:,.0f} | {held:.1%} |")


def _scores(trials: int, rng: np.random.Generator) -> None:
    lengths = (20, 100, 400, 4000)
    print(f"\nA duel's 95% interval holds the truth, {trials} duels a cell\n")
    print(f"| pairs | true gain | {' | '.join(f'{n:,} games' for n in lengths)} |\n{'|---' * 6}|")
    for name, elo in [(name, 20) for name in PAIR_SHAPES] + [("independent games", 400)]:
        chances = pair_chances(PAIR_SHAPES[name], elo)
        draws = [rng.multinomial(games // 2, chances, trials).tolist() for games in lengths]
        cells = [f"{sum(covers(pairs, elo) for pairs in row) / trials:.1%}" for row in draws]
        print(f"| {name} | {elo} | {' | '.join(cells)} |")


def _ratings(trials: int, rng: np.random.Generator) -> None:
    print(f"\nRatings' 95% intervals hold the truth (median margin), {2 * trials} or more a cell\n")
    print(
        "| format | seats | entrants | spread | games | independent | deal decides | games agree |"
    )
    print("|---" * 8 + "|")
    for kind, seats, size, spread, games in (
        ("round-robin", 2, 2, 50, 20),
        ("round-robin", 2, 2, 50, 400),
        ("round-robin", 2, 8, 400, 56),
        ("round-robin", 2, 8, 400, 560),
        ("round-robin", 2, 8, 1600, 560),
        ("round-robin", 2, 60, 800, 3540),
        ("round-robin", 3, 8, 400, 480),
        ("round-robin", 4, 60, 800, 1440),
        ("round-robin", 4, 1000, 800, 24_000),
        ("gauntlet", 2, 8, 400, 700),
        ("swiss", 2, 60, 200, 540),
        ("swiss", 2, 60, 800, 540),
        ("swiss", 2, 60, 800, 3240),
    ):
        plan = Plan(kind, seats).sized(AskedSize(games), size)
        elos, runs = (
            rng.permutation(np.linspace(0, spread, size)).tolist(),
            math.ceil(2 * trials / size),
        )
        results = [rating_coverage(plan, elos, link, runs, rng) for link in (0.0, -0.7, 0.7)]
        cells = " | ".join(f"{held:.1%} (±{margin:.0f})" for held, margin in results)
        print(f"| {kind} | {seats} | {size} | {spread:,} | {plan.games:,} | {cells} |")


def _margin(trials: int) -> float:
    return 1.96 * math.sqrt(0.05 * 0.95 / trials)


_HEADING = """# Simulated duels and tournaments

This is the output of `python bench/statistics_check.py`. docs/competitions/ratings.md sums it up.

- With *independent* games, no game of a set says anything about another.
- Where *the deal decides*, a deal favors the same seat throughout its set, so luck cancels.
- *Near twins* play almost the same moves, so nearly every set is even.
- Where *games agree*, a set suits one entrant, so its games repeat each other.
- The true ratings of a tournament's entrants are spaced evenly over the *spread*."""


if __name__ == "__main__":
    print(_HEADING)
    for part in (_ratings, _scores, _tests):
        part(int(sys.argv[1]) if len(sys.argv) > 1 else 1000, np.random.default_rng(1))
