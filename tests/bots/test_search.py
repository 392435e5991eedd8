import pytest
from librt.vecs import vec
from mypy_extensions import i64

from azul import Game, Move, Rules
from azul.rules import COMPILED
from azul_bots import Champion, Greedy
from azul_bots.moves import MOST_MOVES, distinct_moves
from tests.bots.games import choose, positions
from tests.rules.helpers import board, game_at

pytestmark = pytest.mark.skipif(not COMPILED, reason="too slow when interpreted")


def after(game, move):
    game = game.public_copy()
    game.play(move)
    return game


def solve(game, seat):
    """Plain minimax: whether `seat` wins and by how much, or None if the game can go on."""
    if game.is_over:
        wins = (seat in game.winners) - (1 - seat in game.winners)
        return wins, game.scores[seat] - game.scores[1 - seat]
    values = [solve(after(game, move), seat) for move in game.legal_moves()]
    if not values or None in values:
        return None
    return max(values) if game.to_move == seat else min(values)


@pytest.mark.parametrize("rules", ["official", "house"])
def test_an_endgame_is_solved_as_plain_minimax_solves_it(rules):
    champion, solved = Champion(), 0
    for seed in range(14):
        game = list(positions(Game(seed=seed, rules=Rules.parse(rules)), [Greedy()] * 2))[-5]
        truth = {move: solve(after(game, move), game.to_move) for move in game.legal_moves()}
        if None not in truth.values():
            solved += 1
            found = champion.analyze(game, nodes=10**7, count=300)
            assert [truth[it.move] for it in found] == sorted(
                (truth[it.move] for it in found), reverse=True
            )
            assert [(it.value, it.exact) for it in found] == [
                (truth[it.move][1], True) for it in found
            ]
            assert truth[choose(Champion(nodes=10**7), game)] == max(truth.values())
    assert solved >= 5


def test_a_sure_win_by_a_point_beats_the_hope_of_more():
    mine = board("- - - RRR WWWW", ".YRKW .BYR. .WBY. ..WB. ..K..", score=2)
    game = game_at(mine, board("", "BYRK. ..Y..", score=14), center="B*", round=5)
    best, second, *_ = Champion().analyze(game, nodes=1000, count=9)
    assert (str(best.move), best.value, after(game, "CB1").scores) == ("CB1", 1, [15, 14])
    assert second.value > best.value


def test_a_sure_loss_by_a_point_is_put_off_for_any_hope():
    theirs = board("- - - RRR WWWW", ".YRK. .BYR. .WBY. ..WB. ..K..", score=9)
    game = game_at(board("", ".YRKW", score=9), theirs, center="B*", round=5)
    best, *_, last = Champion().analyze(game, nodes=1000, count=9)
    assert (str(last.move), last.value, after(game, "CB1").scores) == ("CB1", -1, [15, 16])
    assert best.value < last.value


def test_of_factories_that_hold_the_same_tiles_one_is_searched():
    game = Game(manual_deals=True)
    game.deal(["BBYR", "KKWW", "BBYR", "KKWW", "BRKW"])
    distinct = {move for move in game.legal_moves() if move.factory not in (2, 3)}
    assert {it.move for it in Champion().analyze(game, nodes=500, count=300)} == distinct
    moves = vec[i64]([0] * MOST_MOVES)
    assert {Move.from_index(moves[at]) for at in range(distinct_moves(game, moves, 0))} == distinct


@pytest.mark.parametrize(("players", "rules"), [(2, "official"), (3, "gray"), (4, "house")])
def test_an_analysis_gives_lines_that_can_be_played_and_changes_nothing(players, rules):
    champion = Champion()
    for game in positions(Game(players, seed=3, rules=Rules.parse(rules)), [Greedy()] * players):
        before = game.position()
        found = champion.analyze(game, nodes=1500, count=3)
        assert game.position() == before
        assert 1 <= len({it.move for it in found}) == len(found) <= 3
        for candidate in found:
            assert candidate.line[0] == candidate.move
            played = game.public_copy()
            for move in candidate.line:
                played.play(move)


def test_a_search_learns_nothing_from_the_deals_to_come():
    for game in positions(Game(seed=4), [Greedy()] * 2):
        one, other = (Game.from_position(game.position(), seed=seed) for seed in (1, 2))
        assert Champion(nodes=400).analyze(one) == Champion(nodes=400).analyze(other)
