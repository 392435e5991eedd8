"""Ratings on the Elo scale, with intervals that treat a rotated set as one sample.

A game counts as one comparison for each two of its seats.
docs/competitions/ratings.md has the method.
"""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from azul.stats.bradley_terry import Comparisons, Strengths, chance
from azul.stats.rivals import Array
from azul.stats.set_results import SetResults
from azul.stats.sprt import ELO_PER_LOGIT, Z_95
from azul.stats.uncertainty import Uncertainty

__all__ = ["EXACT_PLAYERS", "Rating", "Ratings", "SetResults", "fit", "fit_swiss"]

EXACT_PLAYERS = 300  # beyond this many, the intervals are estimated
_SWISS_PRIORS = (1.0, 1.5, 2.0, 3.0, 4.5, 7.0, 10.0, 15.0)  # numbers of imagined draws
_WEIGHT_PRIOR = 5.0  # keeps the weight of a few games near 1
_REWEIGHTINGS = 2


@dataclass(frozen=True)
class Rating:
    """An Elo rating, and half the width of its 95% interval."""

    elo: float
    margin: float


class Ratings:
    """`elos` and `margins` have an entry for each player. `weights` says which mean is 0."""

    def __init__(self, strengths: Strengths, anchor: int | None, exact: bool) -> None:
        self._uncertainty = Uncertainty(strengths, exact)
        if anchor is None:
            # With a plain mean, one player that lost every game would lend its huge uncertainty
            # to everyone's interval.
            precisions = self._uncertainty.precisions()
            self.weights: Array = precisions / precisions.sum()
        else:
            self.weights = np.zeros(strengths.met.size)
            self.weights[anchor] = 1
        self.elos: Array = ELO_PER_LOGIT * (strengths.logits - self.weights @ strengths.logits)
        self.margins: Array = _margin(self._uncertainty.variances(self.weights))
        if anchor is not None:
            self.margins[anchor] = 0

    def __getitem__(self, player: int) -> Rating:
        return Rating(float(self.elos[player]), float(self.margins[player]))

    def gap(self, player: int, other: int) -> Rating:
        """The player's lead over the other. Its margin leaves out the errors that they share."""
        difference = np.zeros(len(self.elos))
        difference[player] += 1
        difference[other] -= 1
        with _one_thread():
            variance = self._uncertainty.variance_of(difference)
        return Rating(float(self.elos @ difference), float(_margin(variance)))


def fit(
    results: SetResults, size: int, *, anchor: int | None = None, start: ArrayLike = ()
) -> Ratings:
    """Rates the players 0 to `size - 1`. The `anchor` is rated 0, or else the field's mean is.

    `start` holds the `elos` of an earlier fit, which may have had fewer players. It saves time,
    and does not change the result.
    """
    with _one_thread():
        strengths = Strengths(Comparisons(results, size), 1.0, 1.0, _logits_near(start, size))
        return Ratings(strengths, anchor, exact=size <= EXACT_PLAYERS)


def fit_swiss(results: SetResults, size: int) -> Ratings:
    """A Swiss pairs winners with winners, which spreads a plain fit far too wide.

    So here the games also decide how hard the ratings are pulled together. Where luck cancels
    within a set, its even results would pass for a field of equals. So the games are weighted by
    how much the sets really vary.
    """
    with _one_thread():
        met = Comparisons(results, size)
        best = _with_best_prior(met, 1.0, np.zeros(size))
        for _ in range(_REWEIGHTINGS):
            # The variance that independent games would have, over the variance that the sets have.
            expected = 2 * best.curvature.between.sum() / best.weight
            observed = Uncertainty(best, exact=True).scatter()
            weight = (expected + _WEIGHT_PRIOR) / (observed + _WEIGHT_PRIOR)
            best = _with_best_prior(met, weight, best.logits)
        return Ratings(best, None, exact=True)


def _with_best_prior(met: Comparisons, weight: float, start: Array) -> Strengths:
    fits = []
    for prior in _SWISS_PRIORS:
        fits.append(Strengths(met, prior, weight, start))
        start = fits[-1].logits
    return max(fits, key=Strengths.evidence)


def _logits_near(elos: ArrayLike, size: int) -> Array:
    """Shifts earlier ratings until the imagined draws balance, as they do in a finished fit."""
    logits = np.zeros(size)
    known = np.asarray(elos, np.float64)[:size] / ELO_PER_LOGIT
    if known.size:
        known = known - np.median(known)
        for _ in range(8):
            known = known - 4 * (chance(known).mean() - 0.5)
        logits[: known.size] = known
    return logits


def _margin(variance: ArrayLike) -> Array:
    margin: Array = Z_95 * ELO_PER_LOGIT * np.sqrt(variance)
    return margin


def _one_thread() -> AbstractContextManager[object]:
    """BLAS's threads cost more than they save here, and would take cores from the games."""
    limit: AbstractContextManager[object] = _thread_pools().limit(limits=1)
    return limit


@cache
def _thread_pools() -> Any:
    return ThreadpoolController()
