"""Ratings and the sequential test. bench/statistics_check.py runs these simulations at length."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from azul.arena.setup.plan import FORMATS, AskedSize, Plan
from azul.stats.ratings import SetResults, fit, fit_swiss
from azul.stats.sprt import Sprt, elo_of, score_interval, score_of
from bench.statistics_check import PAIR_SHAPES, covers, duel, pair_chances, rating_coverage


def rated(entrants, *sets, format="round-robin"):
    """Each set is two entrants, and the first one's points of two."""
    results = SetResults()
    for a, b, won in sets:
        results.add((a, b), (won, 2 - won))
    ratings = (fit_swiss if format == "swiss" else fit)(results, entrants)
    return [ratings[entrant] for entrant in range(entrants)]


def test_three_wins_in_four_are_a_lead_of_191():
    strong, weak = rated(2, *[(0, 1, 2), (0, 1, 1)] * 2000)
    assert strong.elo - weak.elo == pytest.approx(400 * math.log10(3), abs=0.2)


def test_a_rating_allows_for_the_strength_of_the_opponents():
    a, b, c = rated(3, *[(0, 1, 2), (0, 1, 1), (1, 2, 2), (1, 2, 1)] * 1000)
    assert (a.elo - b.elo, b.elo - c.elo) == pytest.approx((190.8, 190.8), abs=0.5)


def test_an_interval_treats_a_rotated_set_as_one_sample():
    """All three hold 400 wins in 800 games, which taken one by one would give the same interval."""
    agreeing, independent, cancelling = (
        rated(2, *[(0, 1, won) for won in wins] * 100)[0].margin
        for wins in ((0, 0, 2, 2), (0, 1, 1, 2), (1, 1, 1, 1))
    )
    assert independent == pytest.approx(1.96 * 400 / math.log(10) / math.sqrt(800), rel=0.02)
    assert agreeing == pytest.approx(independent * math.sqrt(2), rel=0.02)
    assert 0 < cancelling < independent / 5


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(
    "sets",
    [[], [(0, 1, 2)], [(0, 1, 1)], [(0, 1, 2), (2, 3, 0)], [(0, 1, 2), (1, 2, 2), (2, 3, 2)] * 999],
    ids=["no game", "one won", "one drawn", "two groups", "perfect scores"],
)
def test_no_rating_is_nan_or_infinite(sets, format):
    for rating in rated(4, *sets, format=format):
        assert math.isfinite(rating.elo)
        assert 0 < rating.margin < math.inf


def test_no_figure_of_a_duel_is_nan_or_infinite():
    for pairs in product((0, 1, 10**6), repeat=5):
        score, low, high = score_interval(pairs)
        assert 0 <= low <= score <= high <= 1
        assert math.isfinite(Sprt().llr(pairs) + elo_of(low, sum(pairs)) + elo_of(high, sum(pairs)))


@pytest.mark.parametrize("pairs", [(20, 3, 50, 1, 31), (0, 0, 40, 0, 0), (0, 0, 5, 0, 9)])
def test_the_log_likelihood_ratio_is_that_of_a_general_optimizer(pairs):
    def best(elo):
        sums = [lambda p: p.sum() - 1, lambda p: p @ np.linspace(0, 1, 5) - score_of(elo)]
        return -minimize(
            lambda p: -np.log(p) @ pairs / sum(pairs),
            np.full(5, 0.2),
            bounds=[(1e-12, 1)] * 5,
            constraints=[{"type": "eq", "fun": each} for each in sums],
            tol=1e-12,
        ).fun * sum(pairs)

    assert Sprt().llr(pairs) == pytest.approx(best(20) - best(0), abs=1e-3)


@pytest.mark.parametrize("shape", ["independent games", "the deal decides"])
def test_the_sequential_test_errs_about_as_often_as_it_says(shape):
    test, rng = Sprt(0, 100, alpha=0.1, beta=0.1), np.random.default_rng(1)
    for elo, wrong in ((0, "pass"), (100, "fail")):
        chances = pair_chances(PAIR_SHAPES[shape], elo)
        assert 0.03 < [duel(test, chances, rng)[0] for _ in range(300)].count(wrong) / 300 < 0.14


def test_a_duel_s_interval_holds_the_truth_95_times_in_100():
    chances = pair_chances(PAIR_SHAPES["games agree"], 20)
    duels = np.random.default_rng(1).multinomial(200, chances, 400).tolist()
    assert 0.92 < sum(covers(pairs, 20) for pairs in duels) / 400 < 0.98


@pytest.mark.parametrize("link", [-0.7, 0.7], ids=["the deal decides", "games agree"])
@pytest.mark.parametrize(
    ("format", "seats", "entrants", "games"),
    [("round-robin", 2, 8, 560), ("round-robin", 3, 8, 480), ("swiss", 2, 24, 192)],
)
def test_the_ratings_intervals_hold_the_truth_about_95_times_in_100(
    format, seats, entrants, games, link
):
    plan, rng = Plan(format, seats).sized(AskedSize(games), entrants), np.random.default_rng(1)
    elos = rng.permutation(np.linspace(0, 400, entrants)).tolist()
    assert 0.9 < rating_coverage(plan, elos, link, 480 // entrants, rng)[0] < 0.99
