"""A selective alpha-beta search for two seats, to the end of the round.

A value is from the point of view of the seat to move. Depth is counted in fractions of a move, and
a move costs more of it the less it seems to matter. Enough depth pays for every move, so deepening
ends in a solved round.
"""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from azul.rules import Game
from azul_bots.budget import Budget
from azul_bots.champion import glances
from azul_bots.champion import transpositions as known
from azul_bots.champion.evaluation import Evaluator
from azul_bots.champion.network import POINT, Network
from azul_bots.champion.ordering import Ordering, index_of, no_guesses, rules_of_thumb
from azul_bots.champion.transpositions import AT_LEAST, AT_MOST, EXACT, MISSING, SOLVED
from azul_bots.moves import DEAL, LONGEST_ROUND, MOST_MOVES, OVER

# Either of these is added to the margin of a won game, and taken from that of a lost one. WIN is
# only for a search that solves the round: in any other, the loser flees into lines that it has not
# searched to their end, and every value near the end of the game becomes a guess.
TIE_BREAK: Final = 1
WIN: Final = 1 << 20
INFINITY: Final = 1 << 22
PLY: Final = 16
ESTIMATED: Final = 0  # the proof of a value that rests on a guess within the round

# What a move costs in depth, beyond its ply.
SHORTFALL_COST: Final = 20  # for each point by which it seems worse than the best so far
SURPLUS_COST: Final = 4  # for each point by which it seems better than the rival would allow
WIDEST_GAP: Final = 16 * POINT  # the most of either that counts
RANK_COST: Final = 7  # for each two moves tried before it
LAST_RANK: Final = 28
AT_THE_ROOT: Final = 10  # there a move pays only these sixteenths of its shortfall and rank
FEW_MOVES: Final = 16  # with no more than these to choose from, a move costs only SHORT_PLY
SHORT_PLY: Final = 6
NEAR_ENOUGH: Final = 5  # a value that is known from this much less depth is not searched again
# The best of many glances is partly luck, so a move that is not searched is worth this much less.
LUCK: Final = POINT // 4

# A move is skipped if it is guessed to be this much worse than the best, plus more with depth.
MARGIN: Final = 5 * POINT
MARGIN_A_DEPTH: Final = 4
HASTY_MARGIN: Final = POINT
HASTY_MARGIN_A_DEPTH: Final = 2


def margin_of(value: i64) -> i64:
    """A value without its reward for winning."""
    if value > WIN // 2:
        return value - WIN
    return value + WIN if value < -WIN // 2 else value


def outcome(game: Game, seat: i64, reward: i64) -> i64:
    """The value of a finished game."""
    margin = (game.score(seat) - game.score(1 - seat)) * POINT
    winners = game.winner_mask()
    if not winners >> seat & 1:
        return margin - reward
    return margin + reward if winners == 1 << seat else margin


def proof_in(phase: i64) -> i64:
    """How far the value at a glance of a position in this phase can be trusted."""
    if phase == OVER:
        return EXACT
    return i64(SOLVED) if phase == DEAL else i64(ESTIMATED)


@final
class Search:
    """A `hasty` search is for self-play. It skips more moves, some by rules of thumb alone."""

    def __init__(self, evaluator: Evaluator, hasty: bool = False) -> None:
        self.evaluator: Final = evaluator
        self.ordering: Final = Ordering(rules_of_thumb() if hasty else no_guesses())
        self.margin: Final[i64] = HASTY_MARGIN if hasty else MARGIN
        self.margin_a_depth: Final[i64] = HASTY_MARGIN_A_DEPTH if hasty else MARGIN_A_DEPTH
        self.table: Final = known.Transpositions()
        self.glances: Final = glances.Glances()
        self.games: Final = [Game(manual_deals=True) for _ in range(LONGEST_ROUND)]
        # For each ply: a move that `recall` has valued without playing it, and the last good move.
        self.unplayed: Final = vec[i64]([MISSING] * LONGEST_ROUND)
        self.killers: Final = vec[i64]([MISSING] * LONGEST_ROUND)
        self.budget = Budget(None, 1, None)
        # How far the value that was last returned can be trusted: ESTIMATED, SOLVED or EXACT.
        self.proof: i64 = ESTIMATED
        self.reward: i64 = TIE_BREAK
        self.saw_an_end = False  # of the game

    def begin(self, game: Game, network: Network, budget: Budget, reward: i64 = TIE_BREAK) -> None:
        self.evaluator.begin_round(game, network)
        self.ordering.forget()
        self.table.forget()
        self.glances.forget()
        for ply in range(i64(LONGEST_ROUND)):
            self.killers[ply] = MISSING
        self.games[0].copy_from(game)
        self.budget, self.reward, self.saw_an_end = budget, reward, False

    def advance(self, ply: i64, move: i64) -> Game:
        """Play a move into the next ply's game."""
        after = self.games[ply + 1]
        after.copy_from(self.games[ply])
        after.play_index(move, False)
        self.unplayed[ply] = MISSING
        self.budget.count_node()
        return after

    def step(self, ply: i64, move: i64) -> i64:
        """Advance, and return the move's value at a glance."""
        seat, after = i64(self.games[ply].to_move), self.advance(ply, move)
        self.proof = proof_in(after.phase_index())
        if self.proof != EXACT:
            return self.evaluator.lead(after, seat)
        self.saw_an_end = True
        return outcome(after, seat, self.reward)

    def recall(self, ply: i64, key: i64, move: i64) -> i64:
        """`step`, but a move whose value is known is played only once `follow` needs that."""
        entry = self.glances.find(key, move)
        if entry == glances.UNSEEN:
            value = self.step(ply, move)
            self.glances.store(key, move, value, self.games[ply + 1].phase_index())
            return value
        self.unplayed[ply] = move
        self.proof = proof_in(glances.phase_of(entry))
        return glances.value_of(entry)

    def follow(self, ply: i64, depth: i64, alpha: i64, beta: i64, glance: i64) -> i64:
        """The value of the move that was last made at `ply`, for the seat that made it."""
        if depth <= 0:
            self.proof = ESTIMATED
            return glance - LUCK
        if self.unplayed[ply] != MISSING:
            self.advance(ply, self.unplayed[ply])
        if self.games[ply].to_move == self.games[ply + 1].to_move:
            return self.search(ply + 1, depth, alpha, beta, glance)
        return -self.search(ply + 1, depth, -beta, -alpha, -glance)

    def try_move(self, ply: i64, depth: i64, alpha: i64, beta: i64, glance: i64, rank: i64) -> i64:
        """`follow`, but a move after the first must pass a cheaper test to get the full depth."""
        if glance > margin_of(beta):
            depth -= min(glance - margin_of(beta), i64(WIDEST_GAP)) * SURPLUS_COST // POINT
        if rank == 0:
            return self.follow(ply, depth, alpha, beta, glance)
        shortfall = max(i64(0), min(margin_of(alpha) - glance, i64(WIDEST_GAP)))
        cost = shortfall * SHORTFALL_COST // POINT + min(rank, i64(LAST_RANK)) * RANK_COST // 2
        reduced = depth - (cost if ply else cost * AT_THE_ROOT // 16)
        value = self.follow(ply, reduced, alpha, alpha + 1, glance)
        if value > alpha and reduced < depth and self.proof == ESTIMATED:
            value = self.follow(ply, depth, alpha, alpha + 1, glance)
        if alpha < value < beta:
            value = self.follow(ply, depth, alpha, beta, glance)
        return value

    def search(self, ply: i64, depth: i64, alpha: i64, beta: i64, standing: i64) -> i64:
        """The value of `games[ply]`, or a bound beyond the window. `standing` is its glance."""
        if self.budget.spent:
            return 0
        game, ordering = self.games[ply], self.ordering
        key = game.key()
        entry = self.table.find(key)
        favorite: i64 = MISSING
        if entry != MISSING:
            value, bound = known.value_of(entry), known.bound_of(entry)
            if known.depth_of(entry) + NEAR_ENOUGH >= depth and (
                bound == AT_LEAST | AT_MOST
                or (value >= beta if bound == AT_LEAST else value <= alpha)
            ):
                reached = known.depth_of(entry)
                self.proof = reached if reached >= SOLVED else i64(ESTIMATED)
                return value
            favorite = known.move_of(entry)

        # The last few moves of a round are cheap, and end the guessing.
        deeper = depth - (PLY if game.move_count() > FEW_MOVES else SHORT_PLY)
        best: i64 = -INFINITY
        best_move = favorite
        proof: i64 = EXACT
        floor = alpha
        rank: i64 = 0
        at = ply * MOST_MOVES
        end: i64 = MISSING  # the moves are listed only if the favorite settles nothing
        while at != end:
            if rank == 0 and favorite != MISSING:
                move = favorite
                value = self.recall(ply, key, move)
            else:
                if end == MISSING:
                    width = self.margin + depth * self.margin_a_depth
                    end = ordering.list_moves(game, at, width, self.killers[ply])
                    proof = i64(ESTIMATED) if ordering.pruned else proof
                listed = ordering.take_best(at, end)
                at += 1
                move = index_of(listed)
                if move == favorite:
                    continue
                value = self.recall(ply, key, move)
                if self.unplayed[ply] == MISSING:  # each glance is learned from once
                    ordering.learn(listed, margin_of(value) - standing)
            if self.proof == ESTIMATED:
                value = self.try_move(ply, deeper, floor, beta, value, rank)
            if self.budget.spent:
                return 0
            rank += 1
            proof = min(proof, self.proof)
            if value > best:
                best = value
                if value > floor or best_move == MISSING:
                    best_move = move
                floor = max(floor, value)
                if value >= beta:
                    proof = self.proof
                    break
        if best > alpha:
            self.killers[ply] = best_move
        bound = (AT_LEAST if best > alpha else 0) | (AT_MOST if best < beta else 0)
        self.table.store(key, known.pack(best_move, bound, max(depth, proof), best))
        self.proof = proof
        return best
