"""The ratings: one fit over all rated sets, made again as more come in."""

import asyncio
from collections.abc import AsyncIterable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from azul.league.ladder.matchmaking import Floats, Matchmaker, Meetings, RatedSet, chance_better
from azul.stats.ratings import SetResults, fit


@dataclass(frozen=True)
class RatingTable:
    """The result of one fit, by the versions' ids. A newer version is missing from it."""

    elos: Floats = field(default_factory=lambda: np.zeros(0))
    margins: Floats = field(default_factory=lambda: np.zeros(0))
    information: Floats = field(default_factory=lambda: np.zeros(0))
    played: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))

    def games(self, version: int) -> int:
        return int(self.played[version]) if version < len(self.played) else 0

    def rating(self, version: int) -> float:
        return round(float(self.elos[version]), 1) + 0.0 if self.games(version) else 0.0

    def margin(self, version: int) -> float:
        return round(float(self.margins[version]), 1) if self.games(version) else 0.0

    def chance_better(self, version: int, other: int) -> float:
        lead = float(self.elos[version] - self.elos[other])
        return chance_better(lead, self.information[version], self.information[other])


class LadderRatings:
    """Holds the results, the latest fit of them, and the matchmaker that follows both."""

    def __init__(self, seats: int, margin: float, anchor: int, seed: int | None = None) -> None:
        self.table = RatingTable()
        self.matchmaker = Matchmaker(seats, margin, anchor, seed)
        self._seats = seats
        self._anchor = anchor
        self._size = anchor + 1
        self._results = SetResults()
        self._meetings = Meetings(seats)
        self._unfitted: list[RatedSet] = []
        self._fitting = asyncio.Lock()

    @property
    def stale(self) -> bool:
        return bool(self._unfitted)

    async def load(self, batches: AsyncIterable[Iterable[RatedSet]]) -> None:
        """Replaces all results with these. Nothing may be added meanwhile."""
        results, meetings = SetResults(), Meetings(self._seats)
        async for batch in batches:
            for versions, points in batch:
                results.add(versions, points)
                meetings.add(versions)
                self._size = max(self._size, max(versions) + 1)
        async with self._fitting:
            self._results, self._meetings, self._unfitted = results, meetings, []
        await self.refit()

    def add(self, versions: Sequence[int], points: Sequence[float]) -> None:
        self._results.add(versions, points)
        self._meetings.add(versions)
        self._size = max(self._size, max(versions) + 1)
        self._unfitted.append((versions, points))
        self.matchmaker.count(versions, points)

    async def refit(self) -> None:
        """Fits in a thread, from a copy, so that calls and results go on meanwhile."""
        async with self._fitting:
            included = len(self._unfitted)
            copies = self._results.copy(), self._meetings.copy(), self._size
            self.table = table = await asyncio.to_thread(self._fit, *copies)
            del self._unfitted[:included]
            self.matchmaker.adopt(table.elos, table.information, table.played)
            for versions, points in self._unfitted:
                self.matchmaker.count(versions, points)

    def _fit(self, results: SetResults, meetings: Meetings, size: int) -> RatingTable:
        fitted = fit(results, size, anchor=self._anchor, start=self.table.elos)
        elos = np.asarray(fitted.elos)
        margins = np.asarray(fitted.margins)
        return RatingTable(elos, margins, meetings.information(elos), meetings.games(size))
