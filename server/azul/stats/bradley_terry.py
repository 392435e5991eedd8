"""Finds the strengths that best explain some results, by the Bradley-Terry model.

A strength is a logit here: a lead of `d` finishes ahead with the chance `1 / (1 + exp(-d))`. Only
the pairs that have met are stored, so time and memory grow with the games, and not with the square
of the number of players.
"""

import math
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from azul.stats.rivals import Array, Indexes, Rivals
from azul.stats.set_results import SetResults

_DENSE_PLAYERS = 100  # up to here a plain matrix is as quick
_LONGEST_STEP = 4.0
_SAFE_STEP = 0.5  # a step of Newton's method that is this short can't overshoot
_LAST_STEP = 1e-4
_TINY = 1e-100


class SetArrays(NamedTuple):
    """Sets with one number of seats, a row for each."""

    players: Indexes
    points: Array
    games: Array
    times: Array

    def seat_pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(self.players.shape[1]), 2))


class Comparisons:
    """Each player's points, and each pair that met: `low[k]` and `high[k]` had `games[k]`."""

    def __init__(self, results: SetResults, size: int) -> None:
        self.size = size
        self.sets = [
            SetArrays(
                np.array(packed.players, np.intp).reshape(-1, seats),
                np.array(packed.points, np.float64).reshape(-1, seats),
                np.array(packed.games, np.float64),
                np.array(packed.times, np.float64),
            )
            for seats, packed in results.by_seats.items()
        ]
        self.points: Array = np.zeros(size)
        codes, games = [np.zeros(0, np.intp)], [np.zeros(0)]
        for sets in self.sets:
            if sets.players.max() >= size:
                raise ValueError(f"player {sets.players.max()} is not among the {size} players")
            self.points += self.by_player(sets.players, sets.points * sets.times[:, None])
            ordered = np.sort(sets.players, axis=1)
            for one, other in sets.seat_pairs():
                codes.append(ordered[:, one] * size + ordered[:, other])
                games.append(sets.games * sets.times)
        pairs, places = np.unique(np.concatenate(codes), return_inverse=True)
        self.low, self.high = np.divmod(pairs, size)
        self.games: Array = np.bincount(places, np.concatenate(games)).astype(np.float64)

    @cached_property
    def rivals(self) -> Rivals:
        return Rivals(self.low, self.high, self.size)

    def by_player(self, players: Indexes, values: Array) -> Array:
        """The sum of each player's values."""
        return np.bincount(players.ravel(), values.ravel(), self.size).astype(np.float64)


class Curvature:
    """The information matrix: how sharply the likelihood falls around some strengths.

    It has `diagonal`, and `-between[k]` in the two places of each pair that met.
    """

    def __init__(self, met: Comparisons, between: Array, prior: Array) -> None:
        self._met = met
        self.between = between
        self.diagonal = met.by_player(met.low, between) + met.by_player(met.high, between) + prior

    def dense(self) -> Array:
        matrix = np.diag(self.diagonal)
        matrix[self._met.low, self._met.high] = -self.between
        matrix[self._met.high, self._met.low] = -self.between
        return matrix

    def solve(self, right: Array, tolerance: float) -> Array:
        """The x for which this matrix times x is `right`, which may have several columns."""
        if self._met.size <= _DENSE_PLAYERS:
            return np.linalg.solve(self.dense(), right).astype(np.float64)
        # Conjugate gradients, scaled by the diagonal.
        diagonal = self.diagonal[:, None]
        residual = right.reshape(len(right), -1).copy()
        solution, direction = np.zeros_like(residual), residual / diagonal
        error = _column_dots(residual, direction)
        goal = np.maximum(tolerance**2 * error, _TINY)
        for _ in range(10 * self._met.size):
            if (error <= goal).all():
                break
            product = diagonal * direction - self._met.rivals.sums(self._weights, direction)
            length = error / _column_dots(direction, product)
            solution += length * direction
            residual -= length * product
            scaled = residual / diagonal
            before, error = error, _column_dots(residual, scaled)
            direction = scaled + error / before * direction
        return solution.reshape(right.shape)

    @cached_property
    def _weights(self) -> list[Array]:
        return self._met.rivals.laid_out(self.between)


class Strengths:
    """The most likely `logits`, found by Newton's method from `start`.

    Each player is given `prior` imagined draws against a strength of 0, so that no strength is
    infinite. A game counts as `weight` games.
    """

    def __init__(self, met: Comparisons, prior: float, weight: float, start: Array) -> None:
        self.met, self.prior, self.weight = met, prior, weight
        self.logits = start
        for _ in range(200):
            slope, self.curvature = self._derivatives()
            step = self.curvature.solve(slope, tolerance=0.01)
            longest = float(np.abs(step).max())
            self.logits = self.logits + step * self._share_to_take(step, longest)
            if longest < _LAST_STEP:
                break

    def evidence(self) -> float:
        """The log-likelihood of the prior, by Laplace's approximation and up to a constant."""
        scale = self.met.size * (math.lgamma(self.prior) - 2 * math.lgamma(self.prior / 2))
        volume = -np.log(np.linalg.cholesky(self.curvature.dense()).diagonal()).sum()
        return float(self._log_likelihood(self.logits) + scale + volume)

    def _derivatives(self) -> tuple[Array, Curvature]:
        met, logits = self.met, self.logits
        chances, alone = chance(logits[met.low] - logits[met.high]), chance(logits)
        of_low = met.games * chances
        expected = met.by_player(met.low, of_low) + met.by_player(met.high, met.games - of_low)
        slope = self.weight * (met.points - expected) + self.prior * (0.5 - alone)
        between = self.weight * of_low * (1 - chances)
        return slope, Curvature(met, between, self.prior * alone * (1 - alone))

    def _share_to_take(self, step: Array, longest: float) -> float:
        """A long step is halved until it improves the fit."""
        if longest <= _SAFE_STEP:
            return 1.0
        share, now = min(1.0, _LONGEST_STEP / longest), self._log_likelihood(self.logits)
        while share * longest > _SAFE_STEP:
            if self._log_likelihood(self.logits + share * step) > now:
                break
            share /= 2
        return share

    def _log_likelihood(self, logits: Array) -> float:
        met, odds = self.met, np.exp(logits)
        games = met.points @ logits - met.games @ np.log(odds[met.low] + odds[met.high])
        return float(self.weight * games + self.prior * (logits / 2 - np.log1p(odds)).sum())


def chance(lead: Array) -> Array:
    """The chance of finishing ahead, for each lead in logits."""
    chances: Array = 1 / (1 + np.exp(-lead))
    return chances


def _column_dots(one: Array, other: Array) -> Array:
    """Never 0, so that a column that is solved already can be divided by."""
    dots: Array = np.einsum("ij,ij->j", one, other)
    return np.maximum(dots, _TINY)
