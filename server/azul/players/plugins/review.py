"""Goes through a record with a bot that analyzes, and finds what each move cost."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Literal

from azul.players.plugins.bot import Candidate
from azul.rules import Game, Move, Record

Analyze = Callable[[Game, int], list[Candidate]]  # a position, and how many moves to return
Verdict = Literal["best", "good", "inaccurate", "mistake", "decisive"]

_LIKELY = 3  # most moves that people play are among the best few, which cost less to search
_NOTICEABLE = 0.5  # points; a smaller loss is within the error of a search
_MISTAKE = 3.0  # points
# How many positions a search looks at, unless told otherwise. A time would not repeat.
REVIEW_NODES = 20_000
# A loss that such a search finds is surely a mistake only if it is larger by this many points.
# bench/verdicts.py measures how often the verdict then holds.
_DOUBT = 3.0


@dataclass(frozen=True)
class Reviewed:
    """A move that was played. `played` is None if the bot gave it no value."""

    number: int  # from 1
    round: int
    seat: int
    position: str
    move: Move
    candidates: list[Candidate]  # the best few, then the one played if it is not among them
    played: Candidate | None
    doubt: float  # the points by which the search may have overstated the loss

    @property
    def best(self) -> Candidate:
        return self.candidates[0]

    @property
    def loss(self) -> float | None:
        return None if self.played is None else max(0.0, self.best.value - self.played.value)

    @property
    def verdict(self) -> Verdict | None:
        """The one judgment of a move, which the command line, the API and the viewer all show."""
        if self.played is None or self.loss is None:
            return None
        if self.played is self.best:
            return "best"
        # A sure result outranks any number of points, so such a move's loss may even be 0.
        best, played = self.best.win_chance, self.played.win_chance
        if played != best and (best == 1 or played == 0):
            return "decisive"
        if self.loss < _NOTICEABLE:
            return "good"
        return "inaccurate" if self.loss < _MISTAKE + self.doubt else "mistake"

    @property
    def costly(self) -> bool:
        return self.verdict in ("inaccurate", "mistake", "decisive")

    @property
    def gravity(self) -> tuple[bool, bool, float]:
        """Sorts moves by the harm that they did. A sure harm outranks one that is in doubt."""
        return self.verdict == "decisive", self.verdict == "mistake", self.loss or 0.0


def moves_of(record: Record) -> Iterator[tuple[int, Game, Move]]:
    """Each move with its number from 1, and the game before it, which is changed afterward."""
    game, number = record.start(), 0
    for entry in record.entries:
        if isinstance(entry, Move):
            number += 1
            yield number, game, entry
            game.play(entry)
        elif isinstance(entry, tuple):
            game.deal(entry)


def review(
    record: Record, analyze: Analyze, nodes: int | None, seats: Container[int] = range(4)
) -> Iterator[Reviewed]:
    """The moves of these seats. `nodes` is the limit that `analyze` works under, if it has one."""
    for number, game, move in moves_of(record):
        if game.to_move in seats:
            for count in counts_to_search(game):
                reviewed = judge(game, move, analyze(game.public_copy(), count), nodes, number)
                if reviewed.played:
                    break
            yield reviewed


def counts_to_search(game: Game) -> tuple[int, ...]:
    """How many moves to ask a bot for, in turn, until the move that was played is among them.

    The second search ranks the best move anew, since only values from one search can be compared.
    """
    moves = len(game.legal_moves())
    return (_LIKELY, moves) if moves > _LIKELY else (moves,)


def judge(
    game: Game, move: Move, candidates: list[Candidate], nodes: int | None, number: int = 1
) -> Reviewed:
    """Sets a move beside the candidates that one search found."""
    [played] = candidates_for([move], candidates, game)
    kept = [it for at, it in enumerate(candidates) if at < _LIKELY or it is played]
    doubt = _doubt(candidates[0], played, nodes) if played else 0.0
    return Reviewed(number, game.round, game.to_move, game.position(), move, kept, played, doubt)


def _doubt(best: Candidate, played: Candidate, nodes: int | None) -> float:
    if best.exact and played.exact:
        return 0.0
    return _DOUBT * sqrt(REVIEW_NODES / max(nodes or 0, REVIEW_NODES))


def candidates_for(
    moves: list[Move], candidates: list[Candidate], game: Game
) -> list[Candidate | None]:
    """A search lists one of the moves that differ only in which of two like factories they use."""
    factories = game.factories

    def meaning(move: Move) -> object:
        if move.factory is None or game.has_specials():  # then no two factories are alike
            return move
        return factories[move.factory], move.color, move.line

    alike = {meaning(it.move): it for it in reversed(candidates)}
    same = {it.move: it for it in candidates}
    return [same.get(move) or alike.get(meaning(move)) for move in moves]
