"""Playing a record's entries on a game, and writing them down with the scores they lead to."""

from collections.abc import Sequence
from typing import final

from azul.rules._game import Game
from azul.rules._move import Move
from azul.rules._state import DEAL, OVER
from azul.rules._values import Deal, Forfeit, Warned

Entry = Deal | Move | Forfeit | Warned


@final
class Replay:
    """A game that takes a record's entries one by one, and raises ValueError at a wrong one."""

    def __init__(self, game: Game, secret: bytes | None) -> None:
        self.game = game
        self.secret = secret
        self.forfeited: list[int] = []

    def enter(self, entry: Entry) -> None:
        if isinstance(entry, Move):
            self.game.play(entry)
        elif isinstance(entry, Forfeit):
            self._require_playing(entry.seat)
            self.forfeited.append(entry.seat)
        elif isinstance(entry, Warned):
            self._require_playing(entry.seat)
            if entry.seat != self.game.to_move or self.between_rounds():
                raise ValueError(f"player {entry.seat + 1} is warned, but is not to move")
        else:
            self.deal(entry)

    def deal(self, factories: Sequence[str]) -> Deal:
        if self.secret is None:
            return self.game.deal(factories)
        undealt = self.game.public_copy()
        given, expected = self.game.deal(factories), undealt.deal_from(self.secret)
        if given != expected:
            raise ValueError(f"the secret deals {deal_text(expected)}")
        return given

    def _require_playing(self, seat: int) -> None:
        if self.game.is_over:
            raise ValueError("the game is over")
        if not 0 <= seat < self.game.players:
            raise ValueError(f"there is no player {seat + 1}")
        if seat in self.forfeited:
            raise ValueError(f"player {seat + 1} has already forfeited")

    def between_rounds(self) -> bool:
        return self.game.phase_index() == DEAL or self.game.phase_index() == OVER

    def round_scores(self) -> list[int]:
        """The scores without the bonuses."""
        state = self.game._state
        if state.phase != OVER:
            return self.game.scores
        boards = [state.board(seat) for seat in range(state.players)]
        return [board.score - state.book.bonus(board) for board in boards]


def deal_text(factories: Sequence[str]) -> str:
    return " ".join([tiles or "-" for tiles in factories])


def numbers_text(numbers: list[int]) -> str:
    return " ".join([str(number) for number in numbers])


def write_entries(replay: Replay, entries: Sequence[Entry]) -> list[str]:
    """A record's lines below its header."""
    lines: list[str] = []
    moves: list[str] = []  # of the line being written
    for entry in entries:
        replay.enter(entry)
        if isinstance(entry, Move):
            moves.append(entry._text)
            if replay.between_rounds():
                _end_line(moves, lines)
                lines.append("scores " + numbers_text(replay.round_scores()))
        else:
            _end_line(moves, lines)
            if isinstance(entry, Forfeit):
                lines.append(f"forfeit {entry.seat + 1} {entry.reason}")
            elif isinstance(entry, Warned):
                lines.append(f"warning {entry.seat + 1} {entry.reason}")
            else:
                lines.append("deal " + deal_text(entry))
    _end_line(moves, lines)
    if replay.game.is_over:
        lines.append("final " + numbers_text(replay.game.scores))
    return lines


def _end_line(words: list[str], lines: list[str]) -> None:
    if words:
        lines.append(" ".join(words))
        words.clear()
