"""Who meets whom. Entrants are numbers here, and no choice is random.

A table is played as a set: one game for each seat, on one deal, with the seats rotated.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, cycle, pairwise, permutations, repeat

Group = tuple[int, ...]  # the entrants who share a table


def rotated(table: Group, turns: int) -> Group:
    return table[turns:] + table[:turns]


def round_robin(entrants: int, seats: int) -> Iterator[Group]:
    """Tables without end. After each `round_robin_lap` of them, all have played equally often."""
    if entrants == seats:
        return repeat(tuple(range(seats)))
    return cycle(_all_pairs(entrants)) if seats == 2 else _balanced_sample(entrants, seats)


def round_robin_lap(entrants: int, seats: int) -> int:
    if entrants == seats:
        return 1
    return math.comb(entrants, 2) if seats == 2 else entrants


def gauntlet(entrants: int, seats: int) -> Iterator[Group]:
    """Tables without end, each with entrant 0."""
    for others in round_robin(entrants - 1, seats - 1):
        yield (0, *(other + 1 for other in others))


def gauntlet_lap(entrants: int, seats: int) -> int:
    return round_robin_lap(entrants - 1, seats - 1)


class Swiss:
    """Pairs each round from the standings, and remembers who has met and who has sat out."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._met: Counter[tuple[int, int]] = Counter()
        self._byes: Counter[int] = Counter()

    def next_round(self, best_first: Sequence[int]) -> list[Group]:
        spare, worst_first = len(best_first) % self._seats, best_first[::-1]
        resting = sorted(worst_first, key=lambda entrant: self._byes[entrant])[:spare]
        self._byes.update(resting)
        waiting = [entrant for entrant in best_first if entrant not in resting]
        tables = []
        while waiting:
            table = [waiting.pop(0)]
            while len(table) < self._seats:
                table.append(self._least_met(waiting, table))
                waiting.remove(table[-1])
            tables.append(table)
        for index in reversed(range(len(tables))):
            if self._rematches(tables[index]):
                self._untangle(tables, index)
        for table in tables:
            self._met.update(permutations(table, 2))
        return [tuple(table) for table in tables]

    def _least_met(self, waiting: list[int], table: list[int]) -> int:
        """The best placed of those who have met this table's entrants least often."""
        for entrant in waiting:
            if not self._meetings(entrant, table):
                return entrant
        return min(waiting, key=lambda entrant: self._meetings(entrant, table))

    def _meetings(self, entrant: int, others: Sequence[int]) -> int:
        return sum(self._met[entrant, other] for other in others)

    def _rematches(self, *tables: list[int]) -> int:
        return sum(self._meetings(entrant, table) for table in tables for entrant in table)

    def _untangle(self, tables: list[list[int]], index: int) -> None:
        """Swaps entrants with nearby tables, wherever that makes fewer rematches."""
        table = tables[index]
        for near in sorted(range(len(tables)), key=lambda other: abs(other - index))[1:]:
            if not self._rematches(table):
                return
            other = tables[near]
            for here in range(self._seats):
                for there in range(self._seats):
                    before = self._rematches(table, other)
                    table[here], other[there] = other[there], table[here]
                    if self._rematches(table, other) >= before:
                        table[here], other[there] = other[there], table[here]


class SeatOrder:
    """Varies who sits after whom. Otherwise a weak bot's mistakes would always help one rival."""

    def __init__(self) -> None:
        self._follows: Counter[tuple[int, int]] = Counter()

    def arrange(self, table: Group) -> Group:
        if len(table) == 2:
            return table
        first = table[0]
        orders = ((first, *rest, first) for rest in permutations(table[1:]))
        ring = min(orders, key=lambda ring: sum(self._follows[p] ** 2 for p in pairwise(ring)))
        self._follows.update(pairwise(ring))
        return ring[:-1]


def _all_pairs(entrants: int) -> Iterator[Group]:
    """Every pair once, in rounds in which each entrant plays at most one set."""
    circle = list(range(entrants + entrants % 2))
    for _ in range(len(circle) - 1):
        for i in range(len(circle) // 2):
            if max(circle[i], circle[-1 - i]) < entrants:
                yield circle[i], circle[-1 - i]
        circle.insert(1, circle.pop())


def _balanced_sample(entrants: int, seats: int) -> Iterator[Group]:
    """A cyclic design: each lap shifts one table around the circle of entrants.

    How often two entrants meet then depends only on their distance on the circle, and each lap's
    table is picked to use the distances that are furthest behind.
    """
    met = [0] * entrants
    for lap in count():
        base = [0]
        while len(base) < seats:
            free = [entrant for entrant in range(entrants) if entrant not in base]
            start = lap % len(free)
            base.append(min(free[start:] + free[:start], key=lambda e: _crowding(met, base, e)))
            for seated in base[:-1]:
                met[(base[-1] - seated) % entrants] += 1
                met[(seated - base[-1]) % entrants] += 1
        for shift in range(entrants):
            yield tuple((entrant + shift) % entrants for entrant in base)


def _crowding(met: list[int], base: list[int], newcomer: int) -> int:
    """What seating the newcomer adds to the sum of the squared counts of meetings."""
    added = Counter(sign * (newcomer - seated) % len(met) for seated in base for sign in (1, -1))
    return sum(more * (2 * met[distance] + more) for distance, more in added.items())
