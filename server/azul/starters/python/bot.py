"""A bot for Azul Arena."""

import azul


class Bot:
    """Plays the move that looks best on its own."""

    def choose(self, turn: azul.Turn) -> azul.Answer:
        # turn.game is your own copy: copy() it and play() ahead. You have turn.seconds to answer.
        best = max(turn.game.legal_moves(), key=lambda move: worth(turn.game, move))
        # Only you see the note, and a value if you give one: try `azul match . greedy --verbose`.
        return azul.Answer(best, note=f"worth {worth(turn.game, best)}")


def worth(game: azul.Game, move: azul.Move) -> float:
    """IMPROVE ME. Ideas: effect.wall_points, the bonuses, what a move leaves for the next seat."""
    if move.kind != "take":  # in some variants: a choice of column, or of a neighbor
        return 0
    effect = game.preview(move)
    dropped = effect.taken - effect.to_line
    return 2 * effect.to_line - 3 * dropped + (3 if effect.fills_line else 0)


@azul.hookimpl
def azul_bots() -> dict[str, type[Bot]]:
    return {"starter-name": Bot}
