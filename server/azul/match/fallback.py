"""The referee's move for a seat that is late or has forfeited."""

from azul.rules import Game, Move


def fallback_move(game: Game) -> Move:
    """The first of the legal moves that drop the fewest tiles."""

    def dropped(move: Move) -> int:
        effect = game.preview(move)
        return effect.taken - effect.to_line

    return min(game.legal_moves(), key=dropped)
