from statistics import fmean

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


@pytest.mark.slow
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
            assert [(it.value, it.exact, it.win_chance) for it in found] == [
                (truth[it.move][1], True, (truth[it.move][0] + 1) / 2) for it in found
            ]
            assert truth[choose(Champion(nodes=10**7), game)] == max(truth.values())
    assert solved >= 5


def solve_for_all(game):
    """Plain max-n: the final leads that can come about if each seat does its best, or None."""
    if game.is_over:
        rivals = [game.scores[:seat] + game.scores[seat + 1 :] for seat in range(game.players)]
        leads = [score - max(others) for score, others in zip(game.scores, rivals, strict=True)]
        return {tuple((lead, seat in game.winners) for seat, lead in enumerate(leads))}
    endings = [solve_for_all(after(game, move)) for move in game.legal_moves()]
    if not endings or None in endings:
        return None
    # A seat may not care which of two endings it gets, so each move can lead to several.
    assured = max(min(ending[game.to_move] for ending in each) for each in endings)
    return {ending for each in endings for ending in each if ending[game.to_move] >= assured}


@pytest.mark.parametrize("players", [3, 4])
def test_at_a_full_table_an_endgame_is_solved_with_each_seat_playing_for_itself(players):
    champion, solved = Champion(), 0
    for seed in range(10):
        game = list(positions(Game(players, seed=seed), [Greedy()] * players))[-4]
        if solve_for_all(game) is not None:
            solved += 1
            for it in champion.analyze(game, nodes=10**6, count=300):
                possible = {end[game.to_move] for end in solve_for_all(after(game, it.move))}
                assert it.exact
                assert (it.value, it.win_chance > 0) in possible
    assert solved >= 4


def test_on_the_gray_wall_the_search_sees_which_column_completes_a_bonus():
    mine = board("- - - - WWWWW", "..B.. ..Y.. ..R.. ..K.. .....")
    for others in ([board()], [board(), board()]):
        game = game_at(mine, *others, center="*", round=5, phase="tiling", rules="gray")
        assert str(Champion().analyze(game, nodes=100)[0].move) == "5@3"


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_chances_add_up_and_foretell_the_winner(players):
    champion, said, won = Champion(nodes=300), [], []
    for seed in range(48):
        game = Game(players, seed=seed)
        seen = list(positions(game, [champion] * players))
        for position in seen:
            [best] = champion.analyze(position, count=1)
            assert 0 < best.win_chance < 1 or best.exact
            said.append(best.win_chance)
            won.append((position.to_move in game.winners) / len(game.winners))
    assert fmean(said) == pytest.approx(1 / players, abs=0.05)
    blind = fmean((1 / players - result) ** 2 for result in won)
    assert fmean((a - b) ** 2 for a, b in zip(said, won, strict=True)) < 0.9 * blind


@pytest.mark.slow
def test_in_the_last_round_an_unfinished_search_is_near_the_solved_value():
    champion, errors = Champion(), []
    for seed in range(30):
        game = list(positions(Game(seed=seed), [Champion(nodes=100)] * 2))[-7]
        [solved] = champion.analyze(game, nodes=10**6, count=1)
        if solved.exact:
            errors.append(abs(champion.analyze(game, nodes=1000, count=1)[0].value - solved.value))
    assert len(errors) >= 15
    assert fmean(errors) < 1.5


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
