"""A tree search to the end of the round, in which each seat plays for itself.

Each visit walks down from the root, by the move that is most promising for the seat that makes it.
At a new position it evaluates the likeliest moves. The best one's scores, one for each seat, are
then averaged into every position on the way. So a rival is expected to make one of its own good
moves, and not the one that would hurt the searching seat most.
"""

from math import sqrt
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from azul.rules import ALL_MOVES, Game, Move
from azul_bots.budget import UNLIMITED, Budget
from azul_bots.champion.evaluation import Evaluator
from azul_bots.champion.judgment import Judgment
from azul_bots.champion.network import POINT, Network
from azul_bots.champion.node import ABSENT, Node
from azul_bots.champion.ordering import Ordering, guess_of, index_of, rules_of_thumb
from azul_bots.champion.search import ESTIMATED, INFINITY
from azul_bots.champion.transpositions import EXACT, SOLVED
from azul_bots.moves import DEAL, DRAFT, OVER

MOST_NODES: Final = 500_000  # the search ends here, when its tree takes about 80 MB

CURIOSITY: Final = 1.5  # the points that a move's doubt adds when choosing which to visit
HASTY_CURIOSITY: Final = 0.7
CAUTION: Final = 1.0  # the points that its doubt takes away when choosing which to play
WIN_REWARD: Final = 2.0  # the merit that a won game adds to its margin, and a lost one takes away
# In round 1 a seat cares about all rivals alike. By round 5, this share of its care is for the best
# rival alone. With much more, it gives up its own points to hold back whoever leads, and wins less.
LAST_FOCUS: Final = 0.4

# A new position gets up to FIRST_MOVES of its moves, those guessed within FIRST_WIDTH of the best.
# Both limits grow with its visits. A narrower tree gains much less from a large budget.
FIRST_MOVES: Final = 6
FIRST_WIDTH: Final = 5 * POINT // 4
HASTY_FIRST_WIDTH: Final = POINT // 2


@final
class Tree:
    """A `hasty` tree is for self-play, which has a few dozen positions for a move."""

    def __init__(self, evaluator: Evaluator, hasty: bool = False) -> None:
        self._curiosity: Final = HASTY_CURIOSITY if hasty else CURIOSITY
        self._width: Final[i64] = HASTY_FIRST_WIDTH if hasty else FIRST_WIDTH
        self._evaluator: Final = evaluator
        self._ordering: Final = Ordering(rules_of_thumb())
        self._game: Final = Game(manual_deals=True)  # the position that a visit has reached
        self._after: Final = Game(manual_deals=True)
        self._budget = Budget(None, 1, None)
        # The moves that `_widen` finds among a node's children carry the number of that call.
        self._tried: Final = vec[i64]([0] * len(ALL_MOVES))
        self._widenings: i64 = 0
        # A seat's merit is its score, less these shares of the best rival's and of each rival's.
        self._focus = 0.0
        self._spread = 0.0

    def rank(self, game: Game, network: Network, budget: Budget, count: int) -> list[Judgment]:
        """The best `count` moves that the budget finds, best first; at least one.

        A move that surely wins comes before any estimate.
        """
        root = self.grow(game, network, budget, INFINITY)
        sole_winner = 1 << game.to_move
        children = list(root.children)
        children.sort(key=lambda child: (child.winners != sole_winner, -cautious(child)))
        exact = root.proof == EXACT
        return [judgment(game, child, children[0], exact) for child in children[:count]]

    def grow(self, game: Game, network: Network, budget: Budget, width: i64) -> Node:
        """Search, and return the root. It starts with the moves within `width` of the likeliest."""
        self._evaluator.begin_round(game, network)
        self._ordering.forget()
        self._budget = budget
        self._focus = LAST_FOCUS * min(game.round - 1, 4) / 4
        self._spread = (1.0 - self._focus) / (game.players - 1)
        root = self._evaluate(game, 0, game.to_move)
        self._game.copy_from(game)
        self._widen(root, width, INFINITY)
        while root.proof == ESTIMATED and not budget.spent and budget.nodes < MOST_NODES:
            self._game.copy_from(game)
            self._visit(root)
            root.visits += 1
        return root

    def _merit(self, node: Node, seat: i64) -> float:
        # The scores add up to 0, so the rivals' sum is the opposite of the seat's own.
        margin = node.score(seat) * (1.0 + self._spread) - node.best_rival(seat) * self._focus
        return margin + reward(node, seat)

    def _evaluate(self, game: Game, move: i64, mover: i64) -> Node:
        """A new node for `game`, in which `mover` has just made `move`."""
        self._evaluator.evaluate(game)
        scores, players = self._evaluator.scores, i64(game.players)
        total: i64 = 0
        for seat in range(players):
            total += scores[seat]
        mean = float(total) / float(players)
        node = Node(move)
        node.set_scores(
            (float(scores[0]) - mean) / POINT,
            (float(scores[1]) - mean) / POINT,
            (float(scores[2]) - mean) / POINT if players > 2 else ABSENT,
            (float(scores[3]) - mean) / POINT if players > 3 else ABSENT,
        )
        phase = game.phase_index()
        if phase == OVER:
            node.prove(EXACT, game.winner_mask())
        elif phase == DEAL:
            node.prove(SOLVED, 0)
        node.merit = self._merit(node, mover)
        node.standing = self._merit(node, game.to_move)
        return node

    def _visit(self, node: Node) -> Node:
        """Learn more about `node`, which is `_game`. Returns the node whose scores were found."""
        seat = i64(self._game.to_move)
        found = node
        if node.widen_at == 0:
            self._widen(node, self._width, FIRST_MOVES)
        else:
            growth = sqrt(sqrt(float(node.visits)))
            if node.visits >= node.widen_at:
                width = self._width + i64(int(float(self._width) * growth))
                self._widen(node, width, FIRST_MOVES + node.visits)
            child = most_promising(node, self._curiosity * growth)
            if child is node:
                self._widen(node, INFINITY, INFINITY)
            else:
                self._game.play_index(child.move, False)
                found = self._visit(child)
                child.absorb(found, self._merit(found, seat))
                node.has_proven_child = node.has_proven_child or child.proof != ESTIMATED
                if not node.has_proven_child:
                    return found
        best = best_child(node)
        if best.proof != ESTIMATED and node.widen_at == UNLIMITED:
            weakest: i64 = EXACT
            for child in node.children:
                weakest = min(weakest, child.proof)
            if weakest == EXACT:
                # Every move's final scores are known, and only the lead decides who wins.
                for child in node.children:
                    child.merit = child.score(seat) - child.best_rival(seat) + reward(child, seat)
                best = best_child(node)
            if weakest != ESTIMATED:
                node.prove(weakest, best.winners)
        return best if found is node or best.proof != ESTIMATED else found

    def _widen(self, node: Node, width: i64, most: i64) -> None:
        """Add the moves that are guessed to be within `width` of the best, up to `most` in all."""
        game, ordering, tried = self._game, self._ordering, self._tried
        seat = i64(game.to_move)
        if game.phase_index() != DRAFT:
            width = INFINITY
        self._widenings += 1
        for child in node.children:
            tried[child.move] = self._widenings
        end = ordering.list_moves(game, 0, width + 2 * POINT)
        complete = not ordering.pruned
        best: i64 = -INFINITY
        for at in range(end):
            listed = ordering.take_best(at, end)
            move = index_of(listed)
            if tried[move] == self._widenings:
                best = max(best, guess_of(listed))
                continue
            if len(node.children) and (
                guess_of(listed) < best - width or len(node.children) >= most or self._budget.spent
            ):
                complete = False
                break
            self._after.copy_from(game)
            self._after.play_index(move, False)
            self._budget.count_node()
            child = self._evaluate(self._after, move, seat)
            node.children = append(node.children, child)
            node.has_proven_child = node.has_proven_child or child.proof != ESTIMATED
            gain = i64(int((child.merit - node.standing) * POINT))
            ordering.learn(listed, gain)
            best = max(best, gain)
        node.widen_at = i64(UNLIMITED) if complete else node.visits * 4


def judgment(game: Game, node: Node, best: Node, exact: bool) -> Judgment:
    """Of the move that leads to `node`, where the best move leads to `best`."""
    seat = game.to_move
    rival = node.best_rival(seat)
    gaps = [rival - node.score(other) for other in range(game.players) if other != seat]
    share: float | None = None
    if node.winners:
        lead = float(round(node.score(seat) - rival))
        share = int(node.winners >> seat & 1) / int(node.winners).bit_count()
    else:
        # Measured from the best move, so that the leads are in the order of the merits.
        lead = best.score(seat) - best.best_rival(seat) + cautious(node) - cautious(best)
    line = [Move.from_index(node.move)]
    while len(node.children):
        node = best_child(node)
        line.append(Move.from_index(node.move))
    return Judgment(line, lead, gaps, exact, share)


def reward(node: Node, seat: i64) -> float:
    if node.winners == 1 << seat:
        return WIN_REWARD
    if node.winners and not node.winners >> seat & 1:
        return -WIN_REWARD
    return 0.0


def cautious(node: Node) -> float:
    return node.merit - CAUTION * node.doubt


def best_child(node: Node) -> Node:
    best, most = node, ABSENT
    for child in node.children:
        if cautious(child) > most:
            best, most = child, cautious(child)
    return best


def most_promising(node: Node, reach: float) -> Node:
    """The unproven child with the best merit plus `reach` times its doubt, or else `node`."""
    best, most = node, ABSENT
    for child in node.children:
        promise = child.merit + reach * child.doubt
        if promise > most and child.proof == ESTIMATED:
            best, most = child, promise
    return best
