"""Monte Carlo tree search over the moves of this round, with random games to the end.

Each simulation walks down the tree by the best upper confidence bound, adds one node, plays the
game out at random, and gives every node on its way the result for the seat that chose it.
"""

from math import log, sqrt
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from azul.rules import Game, Move
from azul_bots.budget import Budget
from azul_bots.moves import DEAL, MOST_MOVES, OVER, distinct_moves

EXPLORATION: Final = 0.25
# Random games are noisy, and the margin says more about a move than who happened to win.
MARGIN_SCALE: Final = 15.0
MOST_SIMULATIONS: Final = 2_000_000  # bounds the memory of the tree


@final
@mypyc_attr(acyclic=True)
class Node:
    def __init__(self, move: i64, seat: i64) -> None:
        self.move = move
        self.seat = seat  # who made the move
        self.visits: i64 = 0
        self.reward = 0.0
        self.children: list[Node] | None = None


def best_move(root_game: Game, budget: Budget, seed: int) -> Move:
    root = Node(0, 0)
    game = root_game.public_copy()
    scratch = vec[i64]([0] * MOST_MOVES)
    root.children = children_of(game, scratch)
    while len(root.children) > 1 and not budget.spent and root.visits < MOST_SIMULATIONS:
        game.copy_from(root_game)
        simulate(root, game, scratch, seed + int(root.visits))
        budget.count_node()
    best = root.children[0]
    for child in root.children:
        if child.visits > best.visits or (
            child.visits == best.visits and child.reward > best.reward
        ):
            best = child
    return Move.from_index(best.move)


def simulate(node: Node, game: Game, scratch: vec[i64], seed: int) -> None:
    """Leaves `game` played out."""
    # The tree stops at the deal, since nobody knows what follows it.
    is_open = game.phase_index() != DEAL and game.phase_index() != OVER
    if node.visits > 0 and is_open and node.children is None:
        node.children = children_of(game, scratch)
    if node.children is None:
        game.playout(seed)
    else:
        child = most_promising(node.children, node.visits)
        game.play_index(child.move, False)
        simulate(child, game, scratch, seed)
    node.visits += 1
    node.reward += reward(game, node.seat)


def children_of(game: Game, scratch: vec[i64]) -> list[Node]:
    return [Node(scratch[at], game.to_move) for at in range(distinct_moves(game, scratch, 0))]


def most_promising(children: list[Node], visits: i64) -> Node:
    if visits <= len(children):
        for child in children:
            if child.visits == 0:
                return child
    curiosity = EXPLORATION * sqrt(log(float(visits)))
    best, best_bound = children[0], -1.0
    for child in children:
        tries = float(child.visits)
        bound = child.reward / tries + curiosity / sqrt(tries)
        if bound > best_bound:
            best, best_bound = child, bound
    return best


def reward(game: Game, seat: i64) -> float:
    """From 0 to 1, rising with the seat's margin over its best rival."""
    best_rival: i64 = 0
    for rival in range(i64(game.players)):
        if rival != seat:
            best_rival = max(best_rival, game.score(rival))
    margin = float(game.score(seat) - best_rival)
    return 0.5 + 0.5 * margin / (abs(margin) + MARGIN_SCALE)
