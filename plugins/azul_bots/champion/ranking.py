"""Ranks the moves of a position with two seats by searching them deeper and deeper."""

from typing import Final, final

from mypy_extensions import i64

from azul.rules import Game, Move
from azul_bots.budget import Budget
from azul_bots.champion import transpositions as known
from azul_bots.champion.judgment import Judgment
from azul_bots.champion.network import POINT, Network
from azul_bots.champion.ordering import index_of
from azul_bots.champion.search import ESTIMATED, INFINITY, PLY, WIN, Search, margin_of
from azul_bots.champion.transpositions import EXACT, MISSING, SOLVED

DEEPEST: Final = SOLVED - 2 * PLY
WINDOW: Final = POINT // 2  # a deeper search mostly finds a value this near to the last one


@final
class Ranked:
    def __init__(self, index: i64, glance: i64, proof: i64) -> None:
        self.index: Final = index
        self.glance: Final = glance
        self.ends_round: Final = proof != ESTIMATED
        self.value = glance
        self.proof = proof
        self.line = [Move.from_index(index)]

    def judgment(self, exact: bool) -> Judgment:
        lead = int(margin_of(self.value)) / POINT
        if not exact and margin_of(self.value) == self.value:
            return Judgment(self.line, lead, [0.0], False, None)
        share = 1.0 if self.value > 0 else 0.0 if self.value < 0 else 0.5
        return Judgment(self.line, float(round(lead)), [0.0], exact, share)


def rank(
    search: Search, game: Game, network: Network, budget: Budget, count: int
) -> list[Judgment]:
    """The best `count` moves that the budget finds, best first; at least one.

    It searches for points. If that solves a round after which the game may or may not be over, it
    solves the round again, and this time a sure win comes before any lead.
    """
    search.begin(game, network, budget)
    for_points, proof = deepen_to_the_end(search, count)
    if proof != SOLVED or not search.saw_an_end:
        return for_points
    search.begin(game, network, budget, WIN)
    for_a_win, proof = deepen_to_the_end(search, count)
    return for_points if proof == ESTIMATED else for_a_win


def deepen_to_the_end(search: Search, count: int) -> tuple[list[Judgment], i64]:
    """Until the round is solved or the budget is spent. Also returns the weakest proof."""
    moves = glance_at_moves(search)
    count = min(count, len(moves))
    depth: i64 = 0
    proof: i64 = ESTIMATED
    while proof == ESTIMATED and depth < DEEPEST and not search.budget.spent:
        depth += PLY
        proof = deepen(search, moves, count, depth)
    # A move is only certainly the best, second best and so on if no other rests on a guess.
    return [move.judgment(min(move.proof, proof) == EXACT) for move in moves[:count]], proof


def glance_at_moves(search: Search) -> list[Ranked]:
    game, ordering = search.games[0], search.ordering
    standing = search.evaluator.lead(game, game.to_move)
    moves: list[Ranked] = []
    for at in range(ordering.list_moves(game, 0, INFINITY)):
        listed = ordering.moves[at]
        glance = search.step(0, index_of(listed))
        ordering.learn(listed, margin_of(glance) - standing)
        moves.append(Ranked(index_of(listed), glance, search.proof))
        promote(moves, len(moves) - 1, len(moves))
        if search.budget.spent:
            break
    return moves


def deepen(search: Search, moves: list[Ranked], count: int, depth: i64) -> i64:
    """Search every move once more, keeping the best `count` in order. Returns the weakest proof."""
    proof: i64 = EXACT
    for at in range(len(moves)):
        move = moves[at]
        alpha = moves[count - 1].value if at >= count else i64(-INFINITY)
        if not move.ends_round:
            search.advance(0, move.index)
            if at < count:
                value = value_again(search, move, depth)
            else:
                value = search.try_move(0, depth, alpha, INFINITY, move.glance, at)
            if search.budget.spent:
                return ESTIMATED
            move.value, move.proof = value, search.proof
            if value > alpha:
                move.line = line_after(search, move.index)
        proof = min(proof, move.proof)
        if move.value > alpha:
            promote(moves, at, count)
    return proof


def value_again(search: Search, move: Ranked, depth: i64) -> i64:
    """The value of the move that was just made. A narrow window costs less, so it comes first."""
    if depth > 2 * PLY:
        low, high = move.value - WINDOW, move.value + WINDOW
        value = search.follow(0, depth, low, high, move.glance)
        if low < value < high:
            return value
    return search.follow(0, depth, -INFINITY, INFINITY, move.glance)


def promote(moves: list[Ranked], at: int, count: int) -> None:
    """Move `moves[at]` to its place among the first `count`, which are in order."""
    move = moves.pop(at)
    place = min(at, count)
    while place > 0 and moves[place - 1].value < move.value:
        place -= 1
    moves.insert(place, move)


def line_after(search: Search, index: i64) -> list[Move]:
    """The play that the search expects, as far as it remembers it."""
    game = search.games[1]
    game.copy_from(search.games[0])
    line: list[Move] = []
    while True:
        line.append(Move.from_index(index))
        game.play_index(index, False)
        entry = search.table.find(game.key())
        if entry == MISSING:
            return line
        index = known.move_of(entry)
