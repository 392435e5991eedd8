"""Goes through a record with a bot that analyzes, and finds what each move cost."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from azul.players.plugins.bot import Candidate
from azul.rules import Forfeit, Game, Move, Record

Analyze = Callable[[Game, int], list[Candidate]]  # a position, and how many moves to return
_LIKELY = 3  # most moves that people play are among the best few, which cost less to search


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


def review(record: Record, analyze: Analyze) -> Iterator[Reviewed]:
    game, number = record.start(), 0
    for entry in record.entries:
        if isinstance(entry, Move):
            number += 1
            candidates = analyze(game.public_copy(), _LIKELY)
            if _among(candidates, entry, game) is None:
                # Both values come from one search, so that they can be compared.
                candidates = analyze(game.public_copy(), len(game.legal_moves()))
            played = _among(candidates, entry, game)
            kept = [it for at, it in enumerate(candidates) if at < _LIKELY or it is played]
            yield Reviewed(number, game.round, game.to_move, game.position(), entry, kept, played)
            game.play(entry)
        elif not isinstance(entry, Forfeit):
            game.deal(entry)


def _among(candidates: list[Candidate], move: Move, game: Game) -> Candidate | None:
    """A search lists one of the moves that differ only in which of two like factories they use."""

    def meaning(move: Move) -> object:
        if move.factory is None:
            return move
        return game.factories[move.factory], move.color, move.line

    return next((it for it in candidates if meaning(it.move) == meaning(move)), None)
