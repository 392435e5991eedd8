"""Sorts the moves that cost a player points into kinds, and adds them up over many games."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from azul.players.plugins.bot import Candidate
from azul.players.plugins.review import Reviewed, moves_of
from azul.rules import Game, LineReturned, Move, Record

# A move is of the first kind that fits it.
KINDS = {
    "ending": "Ended the game while behind",
    "placing": "Chose the wrong column or neighbor",
    "floor": "Dropped tiles on the floor",
    "unfinished": "Fed a line that was never finished",
    "gift": "Left a gift for the next seat",
    "points": "Passed over points on the wall",
    "plan": "Built a weaker board for later rounds",
}
_TELLING = 2  # the points by which a move must differ from the best one, for that to explain it


class Loss(NamedTuple):
    game: int
    kind: str
    move: Reviewed


@dataclass
class Tally:
    moves: int = 0
    decisive: int = 0
    points: float = 0.0
    examples: list[Loss] = field(default_factory=list)  # the costliest first

    def add(self, loss: Loss, most_examples: int) -> None:
        self.moves += 1
        self.decisive += loss.move.verdict == "decisive"
        self.points += loss.move.loss or 0.0
        ranked = sorted([*self.examples, loss], key=lambda it: it.move.gravity, reverse=True)
        self.examples = ranked[:most_examples]


class Summary:
    """One player's losses. Its size does not grow with the number of games."""

    def __init__(self, player: str, most_examples: int) -> None:
        self.player, self.games, self.moves = player, 0, 0
        self._most_examples = most_examples
        self._rounds = defaultdict[int, Tally](Tally)
        self._kinds = defaultdict[str, Tally](Tally)

    def add(self, moves: int, losses: Iterable[Loss]) -> None:
        """Adds a game in which the player made this many moves."""
        self.games += 1
        self.moves += moves
        for loss in losses:
            self._rounds[loss.move.round].add(loss, 0)
            self._kinds[loss.kind].add(loss, self._most_examples)

    def by_round(self) -> list[tuple[int, Tally]]:
        return sorted(self._rounds.items())

    def by_kind(self) -> list[tuple[str, Tally]]:
        """The costliest first."""
        return sorted(self._kinds.items(), key=lambda item: -item[1].points)

    def headline(self) -> str:
        points = sum(tally.points for tally in self._kinds.values())
        moves = sum(tally.moves for tally in self._kinds.values())
        return (
            f"{self.player} gave up {points / self.games:.1f} points a game, in {moves:,} of"
            f" {self.moves:,} moves in {self.games:,} game{'s' * (self.games != 1)}."
        )


def losses_in(number: int, record: Record, moves: list[Reviewed]) -> list[Loss]:
    """The costly ones among some reviewed moves of the game with that number."""
    wasted = _on_lines_never_finished(record)
    return [Loss(number, _kind(it, it.number in wasted), it) for it in moves if it.costly]


def _kind(reviewed: Reviewed, is_wasted: bool) -> str:
    game, move, better = Game.from_position(reviewed.position), reviewed.move, reviewed.best.move
    played = reviewed.played
    assert played is not None  # or the move would have no verdict
    if played.value < 0 and _completes_a_row(game, move) and not _completes_a_row(game, better):
        return "ending"
    effect, best = game.preview(move), game.preview(better)
    if not effect.taken:
        return "placing"
    if effect.floor_cost - best.floor_cost >= min(_TELLING, max(1, (reviewed.loss or 0) / 2)):
        return "floor"
    if is_wasted:
        return "unfinished"
    # The play that the search expects after each of the two moves shows where the points go.
    after_played, after_best = _gains(game, played), _gains(game, reviewed.best)
    kind = max(after_best, key=lambda kind: after_best[kind] - after_played[kind])
    return kind if after_best[kind] - after_played[kind] >= _TELLING else "plan"


def _completes_a_row(game: Game, move: Move) -> bool:
    if move.line is None or not game.preview(move).fills_line:
        return False
    return game.board(game.to_move).wall[move.line].count(".") == 1


def _gains(start: Game, candidate: Candidate) -> dict[str, int]:
    """What the mover gains along the expected line of play, by the kind of loss that it avoids."""
    game, gains = start.copy(), {"floor": 0, "points": 0, "gift": 0}
    for move in candidate.line or [candidate.move]:
        if not game.move_count():  # a bot may look past the deal
            break
        effect = game.preview(move)
        wall_points = effect.wall_points if effect.taken else 0  # a take counts its placement
        if effect.seat == start.to_move:
            gains["floor"] -= effect.floor_cost
            gains["points"] += wall_points
        elif effect.seat == (start.to_move + 1) % start.players:
            gains["gift"] -= wall_points - effect.floor_cost
        game.play(move)
    return gains


def _on_lines_never_finished(record: Record) -> set[int]:
    """The numbers of the moves whose tiles stayed on a line to the end, or were taken off it."""
    waiting = defaultdict[tuple[int, int], list[int]](list)  # by seat and line
    wasted: set[int] = set()
    for number, game, move in moves_of(record):
        effect = game.preview(move)
        if move.line is not None and effect.fills_line:
            waiting.pop((effect.seat, move.line), None)
        elif move.line is not None and effect.to_line:
            waiting[effect.seat, move.line].append(number)
        for step in effect.scoring:
            if isinstance(step, LineReturned):
                wasted.update(waiting.pop((step.seat, step.line), []))
    # In a game that was cut short, the lines might still have been finished.
    return wasted.union(*waiting.values()) if record.replay().is_over else wasted
