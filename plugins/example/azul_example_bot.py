"""An example of a bot in a package of its own."""

from collections.abc import Callable

import azul


class Tidy:
    """Fills its lines, and keeps its floor clean."""

    # Keyword parameters are the bot's options: `tidy:care=3`.
    def __init__(self, care: float = 1.5) -> None:
        self.care = care

    def choose(self, turn: azul.Turn) -> azul.Move:
        def worth(move: azul.Move) -> float:
            effect = turn.game.preview(move)
            return effect.to_line + effect.wall_points - self.care * effect.floor_cost

        return max(turn.game.legal_moves(), key=worth)


@azul.hookimpl
def azul_bots() -> dict[str, Callable[..., azul.Bot]]:
    return {"tidy": Tidy}
