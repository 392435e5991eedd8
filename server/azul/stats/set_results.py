"""The results that ratings are fitted to, packed so that a million games take a few megabytes."""

import copy
import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple


class PackedSets(NamedTuple):
    """Sets with one number of seats. `players` and `points` hold that many entries for each."""

    players: "array[int]"
    points: "array[float]"
    games: "array[int]"
    times: "array[int]"


class SetResults:
    """A growing list of sets. A set is one table's games on the same deals."""

    def __init__(self) -> None:
        self.by_seats: dict[int, PackedSets] = {}

    def add(
        self,
        players: Sequence[int],
        points: Sequence[float],
        games: int | None = None,
        times: int = 1,
    ) -> None:
        """Adds a set that happened so many `times`. By default it has one game for each seat.

        Players are numbered from 0. A player takes 1 point for each seat that it finishes ahead
        of, and 1/2 for each that it is level with. `points` sums those over the set.
        """
        seats = len(players)
        games = games or seats
        if seats < 2 or len(set(players)) != seats or min(players) < 0 or len(points) != seats:
            raise ValueError("a set needs two or more different players, each with its points")
        if sum(points) != (due := games * math.comb(seats, 2)):
            raise ValueError(f"the points of this set must add up to {due}, not {sum(points)}")
        if seats not in self.by_seats:
            self.by_seats[seats] = PackedSets(array("i"), array("f"), array("H"), array("I"))
        packed = self.by_seats[seats]
        packed.players.extend(players)
        packed.points.extend(points)
        packed.games.append(games)
        packed.times.append(times)

    def copy(self) -> "SetResults":
        """A snapshot, which another thread can fit while this one grows."""
        return copy.deepcopy(self)
