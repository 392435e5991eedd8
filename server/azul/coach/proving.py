"""Proves whether one of two seats can force an outright win before another deal."""

from typing import Final, final

from azul.rules import Game, Move, Phase


class TooDeep(Exception):
    """The proof needs more positions than it was allowed."""


@final
class Prover:
    """A shared win, and a round that ends with the game still going, count as no win."""

    def __init__(self, seat: int, most_positions: int) -> None:
        self._seat: Final = seat
        self._left = most_positions
        self._known: Final[dict[int, bool]] = {}

    def wins(self, game: Game) -> bool:
        """Whether the seat wins from here, whatever its rival does."""
        if not game.move_count():
            return game.winner_mask() == 1 << self._seat
        key = int(game.key())
        if key not in self._known:
            self._known[key] = self._search(game)
        return self._known[key]

    def winning_moves(self, game: Game) -> list[Move]:
        return [move for move in game.legal_moves() if self.wins(after(game, move))]

    def _search(self, game: Game) -> bool:
        """The seat needs one move that wins, and its rival one that stops the win."""
        self._left -= int(game.move_count())
        if self._left < 0:
            raise TooDeep
        wanted = game.to_move == self._seat
        for _, _, later in by_promise(game):
            if self.wins(later) == wanted:
                return wanted
        return not wanted


def after(game: Game, move: Move) -> Game:
    later = game.copy()
    later.play_index(move.index, False)
    return later


def by_promise(game: Game) -> list[tuple[int, int, Game]]:
    """For each move, best first: the rival's lead after it, its index, and the game after it."""
    mover = game.to_move
    ranked: list[tuple[int, int, Game]] = []
    for move in game.legal_moves():
        later = after(game, move)
        ranked.append((_points(later, 1 - mover) - _points(later, mover), move.index, later))
    ranked.sort()
    return ranked


def may_end_this_round(game: Game) -> bool:
    """A quick test that spares most proofs: a row can be completed only if it lacks one tile."""
    rows = [row for board in game.boards for row in board.wall]
    return game.phase is not Phase.OVER and any(row.count(".") <= 1 for row in rows)


def _points(game: Game, seat: int) -> int:
    """The seat's score, with its bonuses, if the game ended now."""
    _, score, bonus = game.projection(seat)
    return int(score + bonus)
