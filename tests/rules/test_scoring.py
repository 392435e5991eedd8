"""Scoring, the marker and the end of the game, with the mistakes that engines commonly make."""

import pytest

from azul.rules import (
    BonusScored,
    Color,
    Ending,
    FloorScored,
    Game,
    LineDropped,
    LineReturned,
    Phase,
    RoundEnded,
    WallTiled,
)
from tests.rules.helpers import board, game_at

TWO_TILES = "..... ..... ..... ..... Y.K.."


def after(*moves, boards=(), **fields):
    game = game_at(*boards, **fields)
    for move in moves:
        game.play(move)
    return game


def last_take(move, *boards, **fields):
    """The game after seat 1 takes the table's only tile, from factory 1."""
    return after(move, boards=boards, factories=move[1], **fields)


@pytest.mark.parametrize(("tiles", "cost"), list(enumerate([1, 2, 4, 6, 8, 11, 14], 1)))
def test_the_floor_costs_the_sum_of_its_spaces(tiles, cost):
    game = last_take("1RF", board(wall=TWO_TILES, floor="R" * (tiles - 1) or "-", score=20))
    assert game.scores[0] == 20 - cost


def test_tiles_past_the_seventh_space_cost_nothing_and_reach_the_lid():
    game = game_at(board(wall=TWO_TILES, floor="BBBBBB", score=20), factories="RRRR")
    effect = game.preview("1RF")
    assert (effect.to_floor, effect.discarded, effect.floor_cost) == (1, 3, 3)
    game.play("1RF")
    assert (game.scores[0], game.lid) == (6, (6, 0, 4, 0, 0))


def test_the_last_round_pays_its_floor_and_then_its_bonuses():
    game = last_take("1W1", board(wall="BYRK.", floor="RRR", score=10))
    assert (game.ending, game.scores) == (Ending.ROW_COMPLETED, [10 + 5 - 4 + 2, 0])


def test_the_score_stops_at_zero_before_the_bonuses():
    assert last_take("1W1", board(wall="BYRK.", floor="RRRRRRR")).scores[0] == 2


def test_the_floor_is_paid_from_the_points_of_the_same_round():
    assert last_take("1R1", board(wall="BY...", floor="KK")).scores[0] == 1


def test_the_marker_costs_one_space_and_only_the_first_taker_gets_it():
    game = after("CR1", "CB1", center="*BRK", seat=2)
    assert [(b.has_marker, b.floor_spaces) for b in game.boards] == [(False, 0), (True, 1)]
    assert not game.marker_in_center
    game.play("CK2")
    assert (game.scores, game.to_move, game.marker_in_center) == ([1, 0], 1, True)


def test_the_marker_on_a_full_floor_is_free_and_its_taker_starts():
    boards = [board(), board(wall=TWO_TILES, floor="BBBBBBB", score=20)]
    game = after("CR2", boards=boards, center="*R", seat=2)
    assert (game.scores, game.to_move, game.lid[Color.BLUE]) == ([0, 6], 1, 7)


def test_the_marker_takes_its_space_before_the_tiles():
    effect = game_at(board(floor="BBBBBB"), center="*RRK").preview("CRF")
    assert (effect.takes_marker, effect.to_floor, effect.discarded) == (True, 0, 2)


def test_the_same_seat_starts_again_if_nobody_takes_from_the_center():
    assert after("1R4", "2B4", factories="RRRR BBBB", seat=2, starter=2).to_move == 1


@pytest.mark.parametrize(
    ("wall", "points"),
    [
        ("", 1),
        (".Y...", 2),
        ("..... ..Y..", 2),
        (".Y... ..Y..", 4),
        ("B...W ..... ..B..", 1),
        ("B..K. ..Y.. ..... ..W..", 4),
        ("BY.K. ..Y.. ..B..", 7),
        ("..... .B.R.", 1),
    ],
)
def test_a_tile_scores_its_unbroken_runs(wall, points):
    assert game_at(board(wall=wall), factories="R").preview("1R1").wall_points == points
    assert last_take("1R1", board(wall=wall)).scores[0] == points


def test_lines_are_tiled_and_scored_from_the_top():
    game = game_at(board("- WW"), factories="B")
    assert game.preview("1B1").scoring == (
        WallTiled(0, 0, 0, Color.BLUE, across=1, down=1, points=1, discarded=0, score=1),
        WallTiled(0, 1, 0, Color.WHITE, across=1, down=2, points=2, discarded=1, score=3),
        RoundEnded(1, (3, 0)),
    )


def test_each_row_column_and_color_pays_its_bonus_once():
    game = game_at(board(wall=".YRKW WB... K.B.. R..B. Y...B", floor="K"), factories="B")
    assert game.preview("1B1").scoring[1:] == (
        FloorScored(0, spaces=1, cost=1, score=9),
        RoundEnded(1, (9, 0)),
        BonusScored(0, "row", 0, points=2, score=11),
        BonusScored(0, "column", 0, points=7, score=18),
        BonusScored(0, "color", Color.BLUE, points=10, score=28),
    )
    game.play("1B1")
    assert game.scores == [28, 0]


def test_a_tie_goes_to_more_complete_rows():
    boards = board(wall=TWO_TILES, score=7), board(wall="BYRK.")
    game = last_take("1W1", *boards, seat=2)
    assert (game.scores, game.winners) == ([7, 7], [1])


def test_a_tie_with_equal_rows_is_shared():
    game = last_take("1W1", board(wall="BYRK."), board("W", wall="BYRK."))
    assert (game.scores, game.winners) == ([7, 7], [0, 1])


def test_a_game_of_floor_moves_ends_after_round_100():
    game = Game(seed=1)
    while not game.is_over:
        assert game.winners == []
        game.play(game.legal_moves()[-1])
    assert (game.round, game.ending, game.winners) == (100, Ending.ROUND_LIMIT, [0, 1])


def test_a_game_ends_when_a_color_is_locked_away_and_no_row_can_be_completed():
    stuck = [board("- B BB BBB BBBB")] * 2
    game = game_at(*stuck, phase="deal", rules="official,max_rounds=30")
    game.playout(1)
    assert (game.round, game.ending) == (30, Ending.ROUND_LIMIT)


def test_a_game_ends_with_bonuses_when_no_tile_is_left_to_deal():
    wall = "BYRK. .BYRK K.BYR RK.BY YRK.B"
    boards = [board("- - - - WWWW", wall)] + [board("- W WW - WW", wall)] * 3
    game = after("1W2", boards=boards, factories="W")
    assert (game.ending, game.scores) == (Ending.NO_TILES, [40] * 4)


def test_house_rules_empty_unfinished_lines_into_the_bag_at_no_cost():
    game = game_at(board("- - RR", floor="K"), factories="BB", rules="house")
    assert LineReturned(0, 2, Color.RED, 2) in game.preview("1B2").scoring
    game.play("1B2")
    assert (game.bag, game.lid) == ((19, 20, 20, 20, 20), (0,) * 5)
    assert game.board(0).lines == ("",) * 5


def test_a_forced_floor_is_open_only_to_a_color_that_no_line_takes():
    game = game_at(board("B BB BBB BBBB R"), factories="RK", rules="official,floor=forced")
    assert list(map(str, game.legal_moves())) == ["1R5", "1KF"]


def test_the_gray_wall_never_offers_a_column_that_has_the_color():
    game = last_take("1R1", board(wall="B.... .R... ...R."), rules="gray")
    assert list(map(str, game.legal_moves())) == ["1@3", "1@5"]


def test_a_line_with_no_open_column_goes_to_the_floor_without_a_move():
    game = game_at(board("- R", "....R BYKW.", score=9), factories="R", rules="gray")
    assert game.preview("1R2").scoring[0] == LineDropped(0, 1, Color.RED, 2, 0)
    game.play("1R2")
    assert (game.phase, game.scores[0]) == (Phase.DEAL, 7)


def test_seats_tile_the_gray_wall_from_the_next_starter_even_with_one_open_column():
    boards = board(), board("W", "BYRK.", floor="*")
    game = last_take("1R1", *boards, center="-", starter=2, rules="gray")
    assert (game.to_move, list(map(str, game.legal_moves()))) == (1, ["1@5"])
    game.play("1@5")
    assert (game.phase, game.to_move) == (Phase.TILING, 0)
