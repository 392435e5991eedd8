"""The statistics of a duel: a sequential test and an interval, both on whole pairs of games.

`pairs` counts the pairs in which the new bot took 0, 1/2, 1, 3/2 and 2 points.
docs/competitions/ratings.md has the method.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Sprt:
    """Tests "the gain is at most `elo0`" against "the gain is at least `elo1`"."""

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -1000 <= self.elo0 < self.elo1 <= 1000:
            raise ValueError("elo0 must be below elo1, and both from -1000 to 1000")
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise ValueError("alpha and beta must be above 0 and below 0.5")

    @property
    def bounds(self) -> tuple[float, float]:
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Sequence[int]) -> float:
        return _misfit(pairs, score_of(self.elo0)) - _misfit(pairs, score_of(self.elo1))

    def verdict(self, pairs: Sequence[int]) -> str | None:
        """`pass`, `fail`, or None while the test must go on."""
        llr, (lower, upper) = self.llr(pairs), self.bounds
        return "pass" if llr >= upper else "fail" if llr <= lower else None


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def elo_of(score: float, games: int) -> float:
    """A perfect score counts as a quarter of a point short, to keep the figure finite."""
    edge = 0.25 / max(games, 1)
    score = min(max(score, edge), 1 - edge)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score_interval(pairs: Sequence[int]) -> tuple[float, float, float]:
    """The mean score, and the low and high ends of its 95% likelihood interval."""
    if not any(pairs):
        return 0.5, 0.0, 1.0
    mean = sum(n * score for n, score in zip(pairs, _SCORES, strict=True)) / sum(pairs)

    def end(outside: float) -> float:
        inside = mean
        while abs(outside - inside) > 1e-7:
            middle = (inside + outside) / 2
            if 2 * _misfit(pairs, middle) > Z_95**2:
                outside = middle
            else:
                inside = middle
        return inside

    return mean, end(0.0), end(1.0)


def _misfit(pairs: Sequence[int], mean: float) -> float:
    """The log-likelihood lost by requiring that the five outcomes' chances give this mean score.

    By duality it is the maximum over t of sum(n * log(1 + t * (score - mean))). The ends of t's
    range are where an outcome that was never seen takes up the difference, which is what makes
    the figure finite when every pair came out the same.
    """
    terms = [(n, score - mean) for n, score in zip(pairs, _SCORES, strict=True) if n]
    low, high, t = -1 / (1 - mean), 1 / mean, 0.0
    for _ in range(100):  # Newton's method, falling back on bisection
        slope = curve = 0.0
        for n, gap in terms:
            ratio = gap / (1 + t * gap)
            slope += n * ratio
            curve += n * ratio * ratio
        if slope * slope <= 1e-8 * curve or high - low < 1e-9 * (1 + abs(t)):
            break
        low, high = (t, high) if slope > 0 else (low, t)
        t += slope / curve
        if not low < t < high:
            t = (low + high) / 2
    return sum(n * math.log1p(t * gap) for n, gap in terms)
