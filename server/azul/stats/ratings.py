"""Bradley-Terry ratings, with intervals that treat a rotated set as one sample.

A game counts as one comparison for each two of its seats. docs/ratings.md has the method.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from azul.stats.sprt import ELO_PER_LOGIT, Z_95

Array = NDArray[np.float64]
Matrix = Sequence[Sequence[float]]
# A set's table, and the points that each of its entrants took from the others in the whole set.
SetResult = tuple[Sequence[int], Sequence[float]]

# The numbers of imagined draws that a Swiss chooses from; other formats take the first.
_PRIORS = (1.0, 1.5, 2.0, 3.0, 4.5, 7.0, 10.0, 15.0)
# Added to the observed variance of each entrant's points, so that a few like sets can't pass for
# certainty. bench/statistics_check.py measures the coverage that results.
_PRIOR_VARIANCE = 0.75
_WEIGHT_PRIOR = 5.0  # keeps the weight of a few games near 1
_REWEIGHTINGS = 2
_CHUNK = 4096


@dataclass(frozen=True)
class Rating:
    """An Elo rating, and half the width of its 95% interval."""

    elo: float
    margin: float


def fit(points: Matrix, format: str) -> "Fit":
    """Fits `points[a][b]`, what a took from b: 1 for each game ahead, and 1/2 for each level.

    A Swiss pairs winners with winners, which spreads a plain fit far too wide. So there the games
    also decide how hard the ratings are pulled together.
    """
    priors = _PRIORS if format == "swiss" else _PRIORS[:1]
    return max((Fit(points, prior) for prior in priors), key=Fit.evidence)


def final_fit(points: Matrix, format: str, sets: Callable[[], Iterable[SetResult]]) -> "Fit":
    """`fit`, for when the sets are at hand.

    Where luck cancels within a set, its even results would pass for a field of equals, and a Swiss
    would be pulled together too hard. So its games are weighted by how much its sets really vary.
    """
    fitted = fit(points, format)
    for _ in range(_REWEIGHTINGS if format == "swiss" else 0):
        weight = fitted.fair_weight(sets())
        fitted = max((Fit(points, prior, weight) for prior in _PRIORS), key=Fit.evidence)
    return fitted


class Fit:
    """Each entrant is given `prior` draws against a rating of 0, so that no rating is infinite.

    A game counts as `weight` games.
    """

    def __init__(self, points: Matrix, prior: float, weight: float = 1.0) -> None:
        self._weight = weight
        won = self._won = weight * np.array(points, dtype=np.float64)
        self._games, self._prior = won + won.T, prior
        self._logits = self._maximize(won.sum(axis=1))
        self._inverse = np.linalg.inv(self._information(self._logits))
        # Zero is a mean weighted by precision. With a plain mean, one entrant that lost every game
        # would lend its huge uncertainty to everyone's interval.
        plain = np.eye(len(won)) - 1 / len(won)
        weights = 1 / np.diag(plain @ self._inverse @ plain.T)
        self.weights: Array = weights / weights.sum()

    @property
    def elos(self) -> list[float]:
        return [float(x) for x in ELO_PER_LOGIT * (self._logits - self.weights @ self._logits)]

    def evidence(self) -> float:
        """The log-likelihood of the prior, by Laplace's approximation and up to a constant."""
        logits, half = self._logits, self._prior / 2
        games = -(self._won * np.logaddexp(0, logits - logits[:, None])).sum()
        draws = -half * (np.logaddexp(0, logits) + np.logaddexp(0, -logits)).sum()
        scale = len(logits) * (math.lgamma(2 * half) - 2 * math.lgamma(half))
        return float(games + draws + scale + np.linalg.slogdet(self._inverse)[1] / 2)

    def ratings(self, sets: Iterable[SetResult]) -> list[Rating]:
        """Adds the margins, from how much whole sets differed from what the fit expects."""
        size = len(self._logits)
        scatter = self._weight**2 * self._scatter(sets)
        # A known prior would add a quarter of itself. A Swiss only estimates it, hence the half.
        scatter += max(_PRIOR_VARIANCE, self._prior / 2) * np.eye(size)
        spread = (np.eye(size) - self.weights) @ self._inverse
        margins = Z_95 * ELO_PER_LOGIT * np.sqrt(np.diag(spread @ scatter @ spread.T))
        return [Rating(elo, float(margin)) for elo, margin in zip(self.elos, margins, strict=True)]

    def fair_weight(self, sets: Iterable[SetResult]) -> float:
        """The variance that independent games would have, over the variance that the sets have."""
        chances = _chance(self._logits[:, None] - self._logits)
        expected = (self._games * chances * (1 - chances)).sum() / self._weight
        return float((expected + _WEIGHT_PRIOR) / (np.trace(self._scatter(sets)) + _WEIGHT_PRIOR))

    def _scatter(self, sets: Iterable[SetResult]) -> Array:
        scatter, remaining = np.zeros_like(self._inverse), iter(sets)
        while chunk := list(islice(remaining, _CHUNK)):
            self._add_scatter(scatter, chunk)
        return scatter

    def _add_scatter(self, scatter: Array, sets: list[SetResult]) -> None:
        tables = np.array([table for table, _ in sets])
        seats = tables.shape[1]
        rows, columns = tables[:, :, None], tables[:, None, :]
        chances = _chance(self._logits[rows] - self._logits[columns])
        surprise = np.array([points for _, points in sets]) - seats * (chances.sum(axis=2) - 0.5)
        # A set pulls the fit toward itself, which hides part of its surprise: the HC2 correction.
        inverse = self._inverse
        gaps = inverse[rows, rows] + inverse[columns, columns] - 2 * inverse[rows, columns]
        leverage = (seats * chances * (1 - chances) * gaps).sum(axis=(1, 2)) / 2 / (seats - 1)
        surprise /= np.sqrt(1 - np.minimum(self._weight * leverage, 0.9))[:, None]
        np.add.at(scatter, (rows, columns), surprise[:, :, None] * surprise[:, None, :])

    def _maximize(self, points: Array) -> Array:
        logits: Array = np.zeros(len(points))
        for _ in range(500):
            expected = (self._games * _chance(logits[:, None] - logits)).sum(axis=1)
            slope = points - expected + self._prior * (0.5 - _chance(logits))
            step = np.linalg.solve(self._information(logits), slope)
            longest = float(np.abs(step).max())
            logits = logits + step / max(1.0, 2 * longest)  # a full Newton step can overshoot
            if longest < 1e-9:
                break
        return logits

    def _information(self, logits: Array) -> Array:
        chances, alone = _chance(logits[:, None] - logits), _chance(logits)
        pairs = self._games * chances * (1 - chances)
        information: Array = np.diag(pairs.sum(axis=1) + self._prior * alone * (1 - alone)) - pairs
        return information


def _chance(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
