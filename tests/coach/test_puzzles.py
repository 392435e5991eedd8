import json

import pytest
from scipy.stats import binomtest

from azul import Game, IllegalMove, Move, Rules
from azul.coach.puzzles import attempt, find_puzzle


def forces_a_win(game, seat):
    """Every line is tried, with no table and no ordering."""
    if not game.legal_moves():
        return game.winners == [seat]
    results = (forces_a_win(played(game, move), seat) for move in game.legal_moves())
    return any(results) if game.to_move == seat else all(results)


def played(game, move):
    later = game.copy()
    later.play(move)
    return later


@pytest.mark.parametrize(("rules", "number"), [("official", 1), ("official", 3), ("house", 1)])
def test_the_solutions_are_all_the_moves_that_force_a_win_and_are_few(rules, number):
    puzzle = find_puzzle(1, number, Rules.parse(rules))
    game = Game.from_position(puzzle.position)
    moves = game.legal_moves()
    winning = [move for move in moves if forces_a_win(played(game, move), game.to_move)]
    assert list(puzzle.solutions) == winning
    assert 1 <= len(winning) <= min(3, len(moves) / 6)


def test_following_the_solutions_wins_against_the_defense():
    puzzle, moves = find_puzzle(2, 1, Rules()), []
    while not (tried := attempt(puzzle, moves)).solved:
        assert not tried.failed
        moves.append(tried.solutions[-1])
    game = Game.from_position(puzzle.position)
    solver = game.to_move
    for move in tried.line:
        game.play(move)
    assert game.winners == [solver]


def test_the_defense_refutes_every_other_move():
    puzzle = find_puzzle(1, 1, Rules())
    start = Game.from_position(puzzle.position)
    for move in set(start.legal_moves()) - set(puzzle.solutions):
        tried, game = attempt(puzzle, [move, move]), start.copy()
        for step in tried.line:
            game.play(step)
        assert tried.failed
        assert tried.solutions == list(puzzle.solutions)
        assert not forces_a_win(game, start.to_move)


def test_an_illegal_move_is_refused():
    with pytest.raises(IllegalMove):
        attempt(find_puzzle(1, 1, Rules()), [Move.parse("2B1")])


def test_a_bot_is_scored_on_the_puzzles_of_a_seed_with_an_interval(run_azul):
    command = "puzzles", "--count", 4, "--seed", 1, "--json"
    *tried, score = map(json.loads, run_azul(*command, "--bot", "greedy").stdout.splitlines())
    assert tried[0]["position"] == find_puzzle(1, 1, Rules()).position
    assert len({puzzle["position"] for puzzle in tried}) == 4
    solved = sum(puzzle["answer"] in puzzle["solutions"] for puzzle in tried)
    interval = binomtest(solved, 4).proportion_ci(method="wilson")
    assert score["solved"] == solved
    assert (score["low"], score["high"]) == pytest.approx(interval, abs=1e-4)
