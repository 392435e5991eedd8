"""Running totals of a tournament, from which its standings and its report are made."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import permutations

from azul.arena.results.stored_game import StoredGame
from azul.stats.set_results import SetResults

SAMPLE_GAMES = 12
FORFEITS_A_REASON = 3  # kept as examples, for each entrant
_KINDS_OF_SETS = 10_000  # sets with the same result are counted together, up to this many kinds


@dataclass(slots=True)
class Totals:
    """One entrant's. `scores` counts the final scores of its games in which nobody forfeited.

    `void` is the part of `points` that it took from rivals in games that both of them forfeited.
    `counts` sums what its bot counted, and its warnings.
    """

    games: int = 0
    wins: int = 0
    draws: int = 0
    points: float = 0.0
    void: float = 0.0
    moves: int = 0
    microseconds: int = 0
    longest: int = 0
    scores: Counter[int] = field(default_factory=Counter)
    forfeits: Counter[str] = field(default_factory=Counter)
    counts: Counter[str] = field(default_factory=Counter)


class Tally:
    """Takes games in scheduled order.

    `points[a][b]` is what a took from b. Two entrants that forfeit one game are level there. That
    counts as a tie for pairings and ratings, but gives neither of them a score, so `void[a, b]`
    has those points again.

    `first[n]` is the number of whole sets in which entrant 0 took n half points. `starter[n]` is
    the same for whoever had the first seat, and leaves out the sets with a forfeit.
    """

    def __init__(self, entrants: int, seats: int, planned: int) -> None:
        self.seats = seats
        self.games = 0
        self.last: StoredGame | None = None
        self.totals = [Totals() for _ in range(entrants)]
        self.points = [defaultdict[int, float](float) for _ in range(entrants)]
        self.void = defaultdict[tuple[int, int], float](float)
        self.first = [0] * (2 * seats * (seats - 1) + 1)
        self.starter = [0] * len(self.first)
        self.clean_games = 0
        self.repeats = 0
        self.tokens = 0
        self.seat_scores = [0] * seats
        self.seat_wins = [0.0] * seats
        self.samples: list[StoredGame] = []
        self.forfeited: list[StoredGame] = []
        # Odd, so that the samples show each rotation.
        self._sample_step = planned // SAMPLE_GAMES | 1
        self._set: dict[int, float] = {}  # each entrant's points in the set being played
        self._like_sets = Counter[tuple[tuple[int, float], ...]]()
        self._packed_sets = SetResults()
        self._starter = 0.0
        self._clean = True

    def add(self, played: StoredGame) -> None:
        entrants, ranks, points = played.entrants, played.ranks, played.points
        out = [forfeit["seat"] for forfeit in played.forfeits]
        winners = ranks.count(1)
        for seat, entrant in enumerate(entrants):
            totals, rank, row = self.totals[entrant], ranks[seat], self.points[entrant]
            totals.games += 1
            totals.points += points[seat]
            totals.moves += played.moves[seat]
            totals.microseconds += played.microseconds[seat]
            totals.longest = max(totals.longest, played.longest[seat])
            if rank == 1 and seat not in out:
                totals.wins += winners == 1
                totals.draws += winners > 1
            for other, other_rank in zip(entrants, ranks, strict=True):
                if rank <= other_rank and other != entrant:
                    row[other] += 1.0 if rank < other_rank else 0.5
            if not out:
                totals.scores[played.scores[seat]] += 1
                self.seat_scores[seat] += played.scores[seat]
                self.seat_wins[seat] += (rank == 1) / winners
            self._set[entrant] = self._set.get(entrant, 0.0) + points[seat]
        self._starter += points[0]
        self.repeats += played.repeats
        if played.counts or played.warnings:
            self._add_counts(played)
        if out:
            self._add_forfeits(played)
        else:
            self.clean_games += 1
            if self.games % self._sample_step == 0 and len(self.samples) < SAMPLE_GAMES:
                self.samples.append(played)
        self.games += 1
        self.last = played
        if self.games % self.seats == 0:
            self._close_set()

    def score(self, entrant: int) -> float:
        """The share of the points that it could have taken."""
        totals = self.totals[entrant]
        return self._share(totals.points - totals.void, totals.games)

    def best_first(self) -> list[int]:
        """Orders a Swiss: by share of points, and then by the shares of those that each has beaten.

        It uses no ratings, since another machine might round those differently.
        """
        shares = [self._share(totals.points, totals.games) for totals in self.totals]

        def merit(entrant: int) -> tuple[float, int]:
            beaten = self.points[entrant].items()
            return shares[entrant], sum(int(taken * shares[other] * 1e6) for other, taken in beaten)

        return sorted(range(len(shares)), key=merit, reverse=True)

    def set_results(self) -> SetResults:
        """All the games so far, for fitting ratings."""
        results = self._packed_sets.copy()
        self._pack_into(results)
        if self._set:
            results.add(list(self._set), list(self._set.values()), self.games % self.seats)
        return results

    def _share(self, points: float, games: int) -> float:
        return points / (games * (self.seats - 1)) if games else 0.5

    def _close_set(self) -> None:
        if 0 in self._set:
            self.first[int(2 * self._set[0])] += 1
        self.starter[int(2 * self._starter)] += self._clean
        self._like_sets[tuple(self._set.items())] += 1
        if len(self._like_sets) == _KINDS_OF_SETS:
            self._pack_into(self._packed_sets)
            self._like_sets.clear()
        self._set, self._starter, self._clean = {}, 0.0, True

    def _pack_into(self, results: SetResults) -> None:
        for kind, times in self._like_sets.items():
            players, points = zip(*kind, strict=True)
            results.add(players, points, times=times)

    def _add_counts(self, played: StoredGame) -> None:
        for entrant, counts in zip(played.entrants, played.counts, strict=False):
            self.totals[entrant].counts.update(counts)
            self.tokens += counts.get("tokens", 0)
        for warning in played.warnings:
            self.totals[played.entrants[warning["seat"]]].counts["warnings"] += 1

    def _add_forfeits(self, played: StoredGame) -> None:
        self._clean = keep = False
        for forfeit in played.forfeits:
            reasons = self.totals[played.entrants[forfeit["seat"]]].forfeits
            reasons[forfeit["reason"]] += 1
            keep = keep or reasons[forfeit["reason"]] <= FORFEITS_A_REASON
        out = [played.entrants[forfeit["seat"]] for forfeit in played.forfeits]
        for entrant, other in permutations(out, 2):
            self.totals[entrant].void += 0.5
            self.void[entrant, other] += 0.5
        if keep:
            self.forfeited.append(played)
