"""The `mcts` bot. The search itself is in `tree`, which is compiled."""

from azul import Move, Turn
from azul_bots.budget import Budget, check_limits
from azul_bots.mcts.tree import best_move


class Mcts:
    """Monte Carlo tree search with random playouts; `nodes` counts the playouts."""

    def __init__(self, seconds: float | None = None, nodes: int | None = None) -> None:
        check_limits(seconds, nodes)
        self._seconds = seconds
        self._nodes = nodes

    def choose(self, turn: Turn) -> Move:
        budget = Budget(self._seconds, self._nodes, turn.seconds)
        return best_move(turn.game, budget, turn.rng.getrandbits(48))
