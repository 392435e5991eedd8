"""Bradley-Terry ratings, with intervals that treat a rotated set as one sample.

A game counts as one comparison for each two of its seats. docs/ratings.md has the method.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from azul.arena.sprt import ELO_PER_LOGIT, Z_95

Array = NDArray[np.float64]
Matrix = Sequence[Sequence[float]]
# A set's table, and the points that each of its entrants took from the others in the whole set.
SetResult = tuple[Sequence[int], Sequence[float]]

# Each entrant is given one drawn game against a rating of 0, so that a perfect score stays finite.
_PRIOR_GAMES = 1.0
# Added to the observed variance of each entrant's points, so that a few like sets can't pass for
# certainty. bench/statistics_check.py measures the coverage that results.
_PRIOR_VARIANCE = 0.5
_CHUNK = 4096


@dataclass(frozen=True)
class Rating:
    """An Elo rating, and half the width of its 95% interval."""

    elo: float
    margin: float


class Fit:
    """Fits `points[a][b]`, what a took from b: 1 for each game ahead, and 1/2 for each level."""

    def __init__(self, points: Matrix) -> None:
        won = np.array(points, dtype=np.float64)
        self._games = won + won.T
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

    def ratings(self, sets: Iterable[SetResult]) -> list[Rating]:
        """Adds the margins, from how much whole sets differed from what the fit expects."""
        size = len(self._logits)
        scatter = _PRIOR_VARIANCE * np.eye(size)
        remaining = iter(sets)
        while chunk := list(islice(remaining, _CHUNK)):
            self._add_scatter(scatter, chunk)
        spread = (np.eye(size) - self.weights) @ self._inverse
        margins = Z_95 * ELO_PER_LOGIT * np.sqrt(np.diag(spread @ scatter @ spread.T))
        return [Rating(elo, float(margin)) for elo, margin in zip(self.elos, margins, strict=True)]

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
        surprise /= np.sqrt(1 - np.minimum(leverage, 0.9))[:, None]
        np.add.at(scatter, (rows, columns), surprise[:, :, None] * surprise[:, None, :])

    def _maximize(self, points: Array) -> Array:
        logits: Array = np.zeros(len(points))
        for _ in range(500):
            expected = (self._games * _chance(logits[:, None] - logits)).sum(axis=1)
            slope = points - expected + _PRIOR_GAMES * (0.5 - _chance(logits))
            step = np.linalg.solve(self._information(logits), slope)
            longest = float(np.abs(step).max())
            logits = logits + step / max(1.0, 2 * longest)  # a full Newton step can overshoot
            if longest < 1e-9:
                break
        return logits

    def _information(self, logits: Array) -> Array:
        chances, alone = _chance(logits[:, None] - logits), _chance(logits)
        pairs = self._games * chances * (1 - chances)
        information: Array = np.diag(pairs.sum(axis=1) + _PRIOR_GAMES * alone * (1 - alone)) - pairs
        return information


def _chance(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(logits / 2)
