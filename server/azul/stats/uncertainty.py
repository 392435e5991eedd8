"""How uncertain fitted strengths are, judged by how far whole sets strayed from the fit.

This is the sandwich estimate. With H for the curvature, and S for the scatter of the players'
points, the strengths have the covariance `H^-1 S H^-1`. A large field can't afford that inverse,
so there its diagonal is estimated.
"""

import numpy as np

from azul.stats.bradley_terry import SetArrays, Strengths, chance
from azul.stats.rivals import Array, Indexes

# Added to the observed variance of each player's points, so that a few like sets can't pass for
# certainty. bench/statistics_check.py measures the coverage that results.
_PRIOR_VARIANCE = 0.75
_MOST_LEVERAGE = 0.9
_SAMPLES = 16


class Uncertainty:
    """With `exact`, it inverts the curvature."""

    def __init__(self, strengths: Strengths, exact: bool) -> None:
        self._strengths, self._curvature = strengths, strengths.curvature
        self._met = strengths.met
        self._inverse = np.linalg.inv(self._curvature.dense()) if exact else None
        # Imagined draws add a variance of a quarter of their number. A Swiss has only estimated
        # that number, so we add twice as much.
        self._added = max(_PRIOR_VARIANCE, strengths.prior / 2)
        self._surprises = [(sets.players, self._surprise(sets)) for sets in self._met.sets]

    def scatter(self) -> float:
        """The observed variance of a player's points, summed over the players."""
        total = sum((surprise**2).sum() for _, surprise in self._surprises)
        return float(total / self._strengths.weight**2)

    def precisions(self) -> Array:
        """How well each strength is known, against the field's mean."""
        if self._inverse is None:
            return self._curvature.diagonal
        inverse = self._inverse
        variances: Array = inverse.diagonal() - 2 * inverse.mean(axis=1) + inverse.mean()
        return 1 / np.maximum(variances, 1e-12)  # a lone player is the mean

    def variance_of(self, weights: Array) -> float:
        """The variance of a weighted sum of the strengths."""
        return self._variance_along(self._curvature.solve(weights, tolerance=1e-4))

    def variances(self, zero: Array) -> Array:
        """Each strength's variance, when it is measured from the mean with the weights `zero`."""
        if self._inverse is None:
            return self._estimated_variances(zero)
        size = self._met.size
        scatter = self._added * np.eye(size)
        for players, surprise in self._surprises:
            for seat in range(players.shape[1]):
                np.add.at(scatter, (players[:, [seat]], players), surprise[:, [seat]] * surprise)
        spread = self._inverse - zero @ self._inverse
        variances: Array = (spread @ scatter * spread).sum(axis=1)
        return variances

    def _estimated_variances(self, zero: Array) -> Array:
        """A strength's error is that of its own games, plus the error that its rivals hand on.

        The first is computed. So is the part of the second that moves with the zero, which all
        players share. Only the remainder is measured, on a few samples of errors.
        """
        met, curvature = self._met, self._curvature
        own = np.full(met.size, self._added)
        rng = np.random.default_rng(0)  # the same results give the same intervals
        pushes = np.sqrt(self._added) * _signs(rng, (_SAMPLES, met.size))
        for players, surprise in self._surprises:
            own += met.by_player(players, surprise**2)
            for push in pushes:
                push += met.by_player(players, surprise * _signs(rng, (len(surprise), 1)))
        errors = curvature.solve(pushes.T, tolerance=0.02)
        handed_on = errors - (pushes / curvature.diagonal).T

        with_zero = curvature.solve(zero, tolerance=1e-3)
        following = (with_zero - zero / curvature.diagonal) / (zero @ with_zero)
        remainder = handed_on - following[:, None] * (zero @ errors)
        shared = (1 - following) ** 2 * self._variance_along(with_zero)
        # A player's own error also moves the zero, by the player's weight in it.
        direct = (1 - 2 * zero) * own / curvature.diagonal**2
        variances: Array = np.maximum(direct + shared + (remainder**2).mean(axis=1), 0)
        return variances

    def _variance_along(self, solved: Array) -> float:
        by_set = (
            ((solved[players] * each).sum(axis=1) ** 2).sum() for players, each in self._surprises
        )
        return float(sum(by_set) + self._added * solved @ solved)

    def _surprise(self, sets: SetArrays) -> Array:
        """For each seat of each set, the points beyond those that the fit expects."""
        logits, weight = self._strengths.logits, self._strengths.weight
        surprise, leverage = sets.points.copy(), np.zeros(len(sets.games))
        for one, other in sets.seat_pairs():
            a, b = sets.players[:, one], sets.players[:, other]
            ahead = chance(logits[a] - logits[b])
            surprise[:, one] -= sets.games * ahead
            surprise[:, other] -= sets.games * (1 - ahead)
            leverage += sets.games * ahead * (1 - ahead) * self._gap_variances(a, b)
        # A set pulls the fit toward itself, which hides part of its surprise: the HC2 correction.
        hidden = np.minimum(weight * leverage / (sets.players.shape[1] - 1), _MOST_LEVERAGE)
        scaled: Array = weight * surprise * np.sqrt(sets.times / (1 - hidden))[:, None]
        return scaled

    def _gap_variances(self, a: Indexes, b: Indexes) -> Array:
        if self._inverse is None:
            return 1 / self._curvature.diagonal[a] + 1 / self._curvature.diagonal[b]
        gaps: Array = self._inverse[a, a] + self._inverse[b, b] - 2 * self._inverse[a, b]
        return gaps


def _signs(rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    return np.where(rng.integers(2, size=shape, dtype=np.bool_), 1.0, -1.0)
