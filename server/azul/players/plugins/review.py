"""Goes through a record with a bot that analyzes, and finds what each move cost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from azul.players.plugins.bot import Candidate
from azul.rules import Forfeit, Game, Move, Record

Analyze = Callable[[Game, int], list[Candidate]]  # a position, and how many moves to return
Verdict = Literal["best", "good", "inaccurate", "mistake", "decisive"]

_LIKELY = 3  # most moves that people play are among the best few, which cost less to search
_NOTICEABLE = 0.5  # points; a smaller loss is within the error of a search
_MISTAKE = 3.0  # points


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
        return "inaccurate" if self.loss < _MISTAKE else "mistake"

    @property
    def costly(self) -> bool:
        return self.verdict in ("inaccurate", "mistake", "decisive")


def review(record: Record, analyze: Analyze) -> Iterator[Reviewed]:
    game, number = record.start(), 0
    for entry in record.entries:
        if isinstance(entry, Move):
            number += 1
            for count in counts_to_search(game):
                reviewed = judge(game, entry, analyze(game.public_copy(), count), number)
                if reviewed.played:
                    break
            yield reviewed
            game.play(entry)
        elif not isinstance(entry, Forfeit):
            game.deal(entry)


def counts_to_search(game: Game) -> tuple[int, ...]:
    """How many moves to ask a bot for, in turn, until the move that was played is among them.

    The second search ranks the best move anew, since only values from one search can be compared.
    """
    moves = len(game.legal_moves())
    return (_LIKELY, moves) if moves > _LIKELY else (moves,)


def judge(game: Game, move: Move, candidates: list[Candidate], number: int = 1) -> Reviewed:
    """Sets a move beside the candidates that one search found."""
    played = _among(candidates, move, game)
    kept = [it for at, it in enumerate(candidates) if at < _LIKELY or it is played]
    return Reviewed(number, game.round, game.to_move, game.position(), move, kept, played)


def _among(candidates: list[Candidate], move: Move, game: Game) -> Candidate | None:
    """A search lists one of the moves that differ only in which of two like factories they use."""

    def meaning(move: Move) -> object:
        if move.factory is None:
            return move
        return game.factories[move.factory], move.color, move.line

    return next((it for it in candidates if meaning(it.move) == meaning(move)), None)
