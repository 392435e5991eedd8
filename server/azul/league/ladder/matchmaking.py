"""Chooses who plays next. It does no I/O, so `bench/league.py` can simulate whole seasons."""

import math
from array import array
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from azul.stats.sprt import ELO_PER_LOGIT, Z_95

Floats = NDArray[np.float64]
# The versions of a rated set, and the points that each took from the others in all its games.
RatedSet = tuple[Sequence[int], Sequence[float]]

_PRIOR_INFORMATION = 0.5  # as much as two even games give
_NEARNESS = 3  # the higher, the more a rival's chance falls with its distance
_BOSS_DELAY = 10  # a boss waits as if it had played so many more games, so entrants come first
_BOSS_APPEAL = 2.0  # games against bosses tie the whole field to the anchor
_NEEDY_APPEAL = 3.0
_MOST_GAMES = 2.0  # times those that would settle a version against even rivals


class Meetings:
    """Each two versions that shared a rated set."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._first, self._second = array("i"), array("i")

    def add(self, versions: Sequence[int]) -> None:
        for first, second in combinations(versions, 2):
            self._first.append(first)
            self._second.append(second)

    def copy(self) -> "Meetings":
        other = Meetings(self._seats)
        other._first, other._second = self._first[:], self._second[:]
        return other

    def games(self, size: int) -> NDArray[np.int64]:
        met = sum(np.bincount(side, minlength=size) for side in self._sides())
        return np.asarray(met, np.int64) // (self._seats - 1) * self._seats

    def information(self, elos: Floats) -> Floats:
        """How much the games say about each rating: one over its variance, in logits."""
        first, second = self._sides()
        chances = _chance(elos[first] - elos[second])
        told = _set_weight(self._seats) * chances * (1 - chances)
        return np.asarray(
            sum(np.bincount(side, told, len(elos)) for side in (first, second)), float
        )

    def _sides(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return np.array(self._first, np.int32), np.array(self._second, np.int32)


class Matchmaker:
    """The version with the fewest games plays first, against rivals near its strength.

    A version is settled once its rating is known to `margin` Elo points against its rivals. One
    that has no near rival would never get there, so it is also settled by its number of games.
    Between two fits, each result moves the estimates here at once.
    """

    def __init__(self, seats: int, margin: float, anchor: int, seed: int | None = None) -> None:
        self._seats = seats
        self._anchor = anchor
        self._enough = (Z_95 * ELO_PER_LOGIT / margin) ** 2
        even_game = _set_weight(seats) / seats * (seats - 1) / 4
        self._most_games = _MOST_GAMES * self._enough / even_game
        self._random = np.random.default_rng(seed)
        self._elos: Floats = np.zeros(0)
        self._information: Floats = np.zeros(0)
        self._games: NDArray[np.int64] = np.zeros(0, np.int64)
        self._under_way: Counter[int] = Counter()
        self._make_room(anchor)

    def games(self, version: int) -> int:
        return int(self._games[version]) if version < len(self._games) else 0

    def is_settled(self, version: int) -> bool:
        self._make_room(version)
        return not self._needs_games(np.array([version]), np.zeros(1))[0]

    def introduce(self, version: int, like: int) -> None:
        """Until a version has played, the best guess at its strength is that of an earlier one."""
        self._make_room(max(version, like))
        if not self._games[version]:
            self._elos[version] = self._elos[like]

    def adopt(self, elos: Floats, information: Floats, games: NDArray[np.int64]) -> None:
        """Takes over a fit. Sets that came after it must be counted again."""
        self._make_room(len(elos))
        played = np.flatnonzero(games)
        self._elos[played] = elos[played]
        self._information[:] = self._games[:] = 0
        self._information[played], self._games[played] = information[played], games[played]

    def count(self, versions: Sequence[int], points: Sequence[float]) -> None:
        """Moves each version's estimate by one step of Newton's method."""
        self._make_room(max(versions))
        table, weight = np.array(versions), _set_weight(self._seats)
        chances = _chance(self._elos[table, None] - self._elos[table])
        np.fill_diagonal(chances, 0.0)
        self._information[table] += weight * (chances * (1 - chances)).sum(axis=1)
        self._games[table] += self._seats
        surprise = weight * (np.array(points) / self._seats - chances.sum(axis=1))
        steps = surprise / (self._information[table] + _PRIOR_INFORMATION)
        self._elos[table] += ELO_PER_LOGIT * np.clip(steps, -2, 2)
        self._elos[self._anchor] = 0.0

    def choose(self, field: Sequence[int], bosses: Collection[int]) -> list[int] | None:
        """The next set's versions, the one that needs it first; None if nobody needs games."""
        if len(field) < self._seats:
            return None
        self._make_room(max(field))
        ids, is_boss = np.array(field), np.isin(field, list(bosses))
        coming = self._seats * np.array([self._under_way[version] for version in field])
        needy = self._needs_games(ids, coming)
        if is_boss.all():
            needy &= self._games[ids] + coming < _BOSS_DELAY  # a rough order is enough for now
        if not needy.any():
            return None
        # Of two with equally many games, the newer plays first.
        turn = self._games[ids] + coming + _BOSS_DELAY * is_boss - ids / len(self._games)
        first = int(np.argmin(np.where(needy, turn, np.inf)))

        chances = _chance(self._elos[ids] - self._elos[ids[first]])
        appeal = np.maximum(chances * (1 - chances), 1e-12) ** _NEARNESS
        # A rival whose own strength is unknown says little.
        appeal *= (self._information[ids] + 0.5) / (self._information[ids] + 5)
        appeal *= np.where(is_boss, _BOSS_APPEAL, 1) * np.where(needy, _NEEDY_APPEAL, 1)
        appeal[first] = 0
        rivals = self._random.choice(ids, self._seats - 1, replace=False, p=appeal / appeal.sum())
        return [int(ids[first]), *map(int, rivals)]

    def begin(self, versions: Sequence[int]) -> None:
        self._under_way.update(versions)

    def end(self, versions: Sequence[int]) -> None:
        self._under_way -= Counter(versions)

    def _needs_games(self, ids: NDArray[np.int64], coming: NDArray[np.number]) -> NDArray[np.bool_]:
        # Every rating is measured from the anchor, so the anchor's doubt is added to everyone's.
        share = np.where(ids == self._anchor, 2.0, 1.0)
        unsure = self._information[ids] < share * self._enough
        return np.asarray(unsure & (self._games[ids] + coming < share * self._most_games))

    def _make_room(self, version: int) -> None:
        if version >= len(self._elos):
            more = (0, 2 * version + 16 - len(self._elos))
            self._elos = np.pad(self._elos, more)
            self._information = np.pad(self._information, more)
            self._games = np.pad(self._games, more)


def chance_better(lead: float, information: float, other_information: float) -> float:
    """The chance that a version whose rating leads another's by `lead` is really the stronger."""
    variance = 1 / (information + _PRIOR_INFORMATION) + 1 / (other_information + _PRIOR_INFORMATION)
    return 0.5 + 0.5 * math.erf(lead / ELO_PER_LOGIT / math.sqrt(2 * variance))


def _set_weight(seats: int) -> float:
    """What one set's comparisons of two versions are worth, in games between just those two.

    A set has a game for each seat. A player who does well in a game beats all its rivals at once,
    so the comparisons within one game partly repeat each other.
    """
    return seats * 3 / (seats + 1)


def _chance(lead: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(lead / ELO_PER_LOGIT / 2)
