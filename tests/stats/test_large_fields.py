"""The sparse fit, which rates a league."""

import numpy as np
import pytest

from azul.stats import bradley_terry, ratings
from azul.stats.ratings import SetResults, fit
from bench.statistics_check import simulate_league

VERSIONS = 400


def league(seats):
    truth, sets = simulate_league(VERSIONS, 20_000, seats, np.random.default_rng(seats))
    results = SetResults()
    for players, points in sets:
        results.add(players, points)
    return truth, results


@pytest.mark.parametrize("anchor", [0, None])
@pytest.mark.parametrize("seats", [2, 4])
def test_the_sparse_fit_agrees_with_the_exact_one(seats, anchor, monkeypatch):
    _, results = league(seats)
    sparse = fit(results, VERSIONS, anchor=anchor)
    monkeypatch.setattr(bradley_terry, "_DENSE_PLAYERS", VERSIONS)
    monkeypatch.setattr(ratings, "EXACT_PLAYERS", VERSIONS)
    exact = fit(results, VERSIONS, anchor=anchor)
    assert sparse.elos - sparse.elos[0] == pytest.approx(exact.elos - exact.elos[0], abs=0.05)
    errors = np.abs(sparse.margins[1:] / exact.margins[1:] - 1)
    assert np.median(errors) < 0.06
    assert errors.max() < 0.35


def test_the_anchor_is_zero_and_most_intervals_hold_the_truth():
    truth, results = league(3)
    fitted = fit(results, VERSIONS, anchor=0)
    assert (fitted[0].elo, fitted[0].margin) == (0, 0)
    assert 0.88 < (np.abs(fitted.elos - truth) <= fitted.margins).mean() < 0.995
    gap = fitted.gap(7, 0)
    assert (gap.elo, gap.margin) == pytest.approx((fitted[7].elo, fitted[7].margin), rel=0.2)


def test_where_a_fit_starts_does_not_change_it():
    _, results = league(2)
    cold = fit(results, VERSIONS + 1, anchor=0)
    for start in (cold.elos[:300], -3 * cold.elos):
        warm = fit(results, VERSIONS + 1, anchor=0, start=start)
        assert warm.elos == pytest.approx(cold.elos, abs=0.05)
    assert cold[VERSIONS].margin > 500  # it has played no game


@pytest.mark.parametrize("size", [1, 2, 150, 400])
def test_a_field_with_no_games_is_level(size):
    for anchor in (0, None):
        fitted = fit(SetResults(), size, anchor=anchor)
        assert not fitted.elos.any()
        assert np.isfinite(fitted.margins).all()


def test_a_set_that_happened_many_times_counts_as_many_sets():
    one_by_one, counted = SetResults(), SetResults()
    for points, times in (((2, 0), 30), ((1, 1), 20)):
        counted.add((0, 1), points, times=times)
        for _ in range(times):
            one_by_one.add((0, 1), points)
    assert vars(fit(counted, 2)[0]) == pytest.approx(vars(fit(one_by_one, 2)[0]))


@pytest.mark.parametrize(("players", "points"), [((0, 0), (1, 1)), ((0, 1), (2, 1)), ((0,), (0,))])
def test_a_set_that_could_not_have_happened_is_refused(players, points):
    with pytest.raises(ValueError, match="set"):
        SetResults().add(players, points)
