"""Finds positions of two seats in which few moves force a win, and plays their defense.

Nothing here asks a bot, so a seed gives the same puzzles whichever bots are installed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from azul.coach.proving import Prover, TooDeep, after, by_promise, may_end_this_round
from azul.rules import Game, Move, Rules

_MOST_POSITIONS = 60_000  # for all the proofs of one game
_MOST_SOLUTIONS = 3
_MOVES_A_SOLUTION = 6  # at least, so that guessing seldom works
_MOST_GAMES = 2_000  # a few are enough, unless the rules leave no puzzle to find
# The sampling player that measures difficulty tries each of these numbers of playouts a move.
_EFFORTS = (1, 2, 4, 8, 16) * 4


class NoPuzzle(ValueError):
    """These rules give no puzzles."""


@dataclass(frozen=True)
class Puzzle:
    position: str
    solutions: tuple[Move, ...]  # every move that forces the win
    legal_moves: int
    difficulty: float  # the share of its tries in which the sampling player misses


@dataclass(frozen=True)
class Attempt:
    """Where a solver's moves have led."""

    line: list[Move]  # the solver's moves, each with the defense's answer
    solved: bool
    failed: bool
    solutions: list[Move]  # the moves that win now, or that would have won in place of the last


def find_puzzle(seed: int, number: int, rules: Rules) -> Puzzle:
    """Each puzzle comes from a game of its own, so that results on them are independent."""
    rng = Random(f"puzzle {seed} {number}")
    for _ in range(_MOST_GAMES):
        if found := _earliest_puzzle(_last_round(rules, rng)):
            game, solutions = found
            misses = [_sampled_move(game, effort, rng) not in solutions for effort in _EFFORTS]
            difficulty = sum(misses) / len(misses)
            return Puzzle(game.position(), tuple(solutions), game.move_count(), difficulty)
    raise NoPuzzle(f"{_MOST_GAMES:,} games under the rules '{rules}' held no puzzle")


def attempt(puzzle: Puzzle, moves: Sequence[Move]) -> Attempt:
    """Plays the solver's moves against the defense, up to the first that lets the win go.

    Raises `IllegalMove`.
    """
    game = Game.from_position(puzzle.position)
    solver, line = game.to_move, []
    prover = Prover(solver, 100 * _MOST_POSITIONS)
    for move in moves:
        solutions = prover.winning_moves(game)
        game.play(move)
        line.append(move)
        while game.move_count() and game.to_move != solver:
            line.append(_defense(game, prover))
            game.play(line[-1])
        if move not in solutions:
            return Attempt(line, solved=False, failed=True, solutions=solutions)
    return Attempt(line, solved=game.is_over, failed=False, solutions=prover.winning_moves(game))


def _defense(game: Game, prover: Prover) -> Move:
    """A move that stops the win, or else one that leaves the solver the fewest ways to it."""

    def ways_to_win(later: Game) -> float:
        if not prover.wins(later):
            return 0.0
        if later.to_move == game.to_move or not later.move_count():
            return 1.0
        return len(prover.winning_moves(later)) / later.move_count()

    _, index, _ = min(by_promise(game), key=lambda option: ways_to_win(option[2]))
    return Move.from_index(index)


def _last_round(rules: Rules, rng: Random) -> list[Game]:
    """The positions of the last round of a new game between two plain players."""
    game = Game(2, rules=rules, manual_deals=True)
    positions: list[Game] = []
    while not game.is_over:
        if game.move_count():
            positions.append(game)
            game = after(game, max(game.legal_moves(), key=lambda it: _appeal(game, it, rng)))
        else:
            positions = []
            game.deal(game.sample_deal(rng.getrandbits(60)))
    return positions


def _appeal(game: Game, move: Move, rng: Random) -> float:
    effect = game.preview(move)
    return effect.wall_points - effect.floor_cost + 0.5 * effect.to_line + rng.random()


def _earliest_puzzle(positions: list[Game]) -> tuple[Game, list[Move]] | None:
    """Works back from the end of the game, until the proofs grow too long."""
    provers = [Prover(seat, _MOST_POSITIONS // 2) for seat in range(2)]
    found = None
    for game in filter(may_end_this_round, reversed(positions)):
        try:
            solutions = provers[game.to_move].winning_moves(game)
        except TooDeep:
            break
        if 0 < len(solutions) <= min(_MOST_SOLUTIONS, game.move_count() // _MOVES_A_SOLUTION):
            found = game, solutions
    return found


def _sampled_move(game: Game, playouts: int, rng: Random) -> Move:
    """The move after which random play wins most often."""

    def wins(move: Move) -> float:
        games = [after(game, move) for _ in range(playouts)]
        for later in games:
            later.playout(rng.getrandbits(60))
        return sum(later.winners == [game.to_move] for later in games) + rng.random()

    return max(game.legal_moves(), key=wins)
