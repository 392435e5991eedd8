"""Running totals of a tournament. Their size depends on the entrants, never on the games."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from azul.arena.results.stored_game import StoredGame

SAMPLE_GAMES = 12
FORFEITS_A_REASON = 3  # kept as examples, for each entrant


@dataclass(slots=True)
class Totals:
    """One entrant's. `scores` counts the final scores of its games in which nobody forfeited."""

    games: int = 0
    wins: int = 0
    draws: int = 0
    points: float = 0.0
    moves: int = 0
    microseconds: int = 0
    longest: int = 0
    scores: Counter[int] = field(default_factory=Counter)
    forfeits: Counter[str] = field(default_factory=Counter)


class Tally:
    """Takes games in scheduled order.

    `points[a][b]` is what a took from b. `first` and `starter` count whole sets by the half points
    of entrant 0 and of the first seat; the latter leaves out sets with a forfeit.
    """

    def __init__(self, entrants: int, seats: int, planned: int) -> None:
        self.seats = seats
        self.games = 0
        self.last: StoredGame | None = None
        self.totals = [Totals() for _ in range(entrants)]
        self.points = [[0.0] * entrants for _ in range(entrants)]
        self.first = [0] * (2 * seats * (seats - 1) + 1)
        self.starter = [0] * len(self.first)
        self.clean_games = 0
        self.seat_scores = [0] * seats
        self.seat_wins = [0.0] * seats
        self.samples: list[StoredGame] = []
        self.forfeited: list[StoredGame] = []
        # Odd, so that the samples show each rotation.
        self._sample_step = planned // SAMPLE_GAMES | 1
        self._first = self._starter = 0.0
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
            if entrant == 0:
                self._first += points[seat]
        self._starter += points[0]
        if out:
            self._add_forfeits(played)
        else:
            self.clean_games += 1
            if self.games % self._sample_step == 0 and len(self.samples) < SAMPLE_GAMES:
                self.samples.append(played)
        self.games += 1
        self.last = played
        if self.games % self.seats == 0:
            self.first[int(2 * self._first)] += 0 in entrants
            self.starter[int(2 * self._starter)] += self._clean
            self._first, self._starter, self._clean = 0.0, 0.0, True

    def score(self, entrant: int) -> float:
        """The share of the points that it could have taken."""
        totals = self.totals[entrant]
        return totals.points / (totals.games * (self.seats - 1)) if totals.games else 0.5

    def best_first(self) -> list[int]:
        """By score, then by the scores of those beaten. It uses no fit, so any machine agrees."""
        scores = [self.score(entrant) for entrant in range(len(self.totals))]

        def merit(entrant: int) -> tuple[float, int]:
            beaten = zip(self.points[entrant], scores, strict=True)
            return scores[entrant], sum(int(points * score * 1e6) for points, score in beaten)

        return sorted(range(len(scores)), key=merit, reverse=True)

    def _add_forfeits(self, played: StoredGame) -> None:
        self._clean = keep = False
        for forfeit in played.forfeits:
            reasons = self.totals[played.entrants[forfeit["seat"]]].forfeits
            reasons[forfeit["reason"]] += 1
            keep = keep or reasons[forfeit["reason"]] <= FORFEITS_A_REASON
        if keep:
            self.forfeited.append(played)


def sets_of(games: Iterable[StoredGame], seats: int) -> Iterator[tuple[list[int], list[float]]]:
    """Each whole set's entrants, and their points in it."""
    points: dict[int, float] = {}
    for played in games:
        for entrant, gained in zip(played.entrants, played.points, strict=True):
            points[entrant] = points.get(entrant, 0.0) + gained
        if played.game % seats == 0:
            yield list(points), list(points.values())
            points = {}
