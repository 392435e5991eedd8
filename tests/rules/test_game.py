"""Moves, refusals, rule sets, positions and copies."""

import copy
import pickle

import pytest

from azul.rules import (
    MOVE_COUNT,
    Color,
    Game,
    IllegalMove,
    MalformedMove,
    Move,
    Phase,
    Rules,
    render_text,
)
from tests.rules.helpers import ALL_RULES, board, game_at, position

DRAFT = position(board("B - BB", "..... ...R."), factories="RRBK")
TILING = position(board("R", "B.... .R..."), rules="gray", phase="tiling")


@pytest.mark.parametrize(
    ("text", "move", "reason", "message"),
    [
        (DRAFT, "6R1", "NO_SUCH_FACTORY", "there is no factory 6: this game has 5"),
        (DRAFT, "2R1", "SOURCE_EMPTY", "factory 2 has no tiles"),
        (DRAFT, "CR1", "SOURCE_EMPTY", "the center has no tiles"),
        (DRAFT, "1W4", "COLOR_NOT_IN_SOURCE", "factory 1 has no white tile"),
        (DRAFT, "1B1", "LINE_FULL", "line 1 is full"),
        (DRAFT, "1R3", "LINE_HOLDS_OTHER_COLOR", "line 3 already holds blue"),
        (DRAFT, "1R2", "WALL_ROW_HAS_COLOR", "row 2 of the wall already has red"),
        (DRAFT, "1@1", "TAKE_EXPECTED", "there are tiles left to take"),
        (DRAFT, "1X1", "MALFORMED_MOVE", "'1X1' is not a move"),
        (DRAFT.replace("official", "house"), "1RF", "FLOOR_NOT_ALLOWED", "line 4 takes red"),
        (TILING, "1R1", "PLACEMENT_EXPECTED", "with a move like 1@3"),
        (TILING, "2@3", "WRONG_LINE", "line 1 is the next to be tiled"),
        (TILING, "1@1", "WALL_SPACE_TAKEN", "row 1 already has a tile in column 1"),
        (TILING, "1@2", "WALL_COLUMN_HAS_COLOR", "column 2 already has red"),
        (position(phase="deal"), "1R1", "AWAITING_DEAL", "round 1 has not been dealt yet"),
        (position(phase="over", round=100), "1R1", "GAME_OVER", "the game is over"),
    ],
)
def test_a_refusal_has_a_reason_and_a_sentence(text, move, reason, message):
    game = Game.from_position(text)
    for attempt in (game.play, game.preview):
        with pytest.raises(IllegalMove, match=message) as refusal:
            attempt(move)
        error = pickle.loads(pickle.dumps(refusal.value))
        assert (type(error), error.reason) == (refusal.type, reason)
        assert error.message == str(refusal.value)


def test_every_move_is_one_object_however_it_is_made():
    for index in range(MOVE_COUNT):
        move = Move.from_index(index)
        if move.column is None:
            assert Move.take(move.factory, move.color, move.line) is move
        else:
            assert Move.place(move.line, move.column) is move
        assert move.index == index
        assert Move.parse(f" {str(move).lower()}\r\n") is move
        assert pickle.loads(pickle.dumps(move)) is copy.deepcopy(move) is move


def test_notation_counts_from_one_and_python_from_zero():
    assert Move.take(2, Color.RED, 1) is Move.parse("3R2") is Move.parse("３Ｒ２")
    assert (str(Move.take(None, Color.BLACK, None)), str(Move.place(1, 3))) == ("CKF", "2@4")


@pytest.mark.parametrize("numbers", [(9, 0, 0), (-1, 0, 0), (0, 5, 0), (0, 0, 5), (2**70, 0, 0)])
def test_numbers_out_of_range_are_no_move(numbers):
    with pytest.raises(MalformedMove):
        Move.take(*numbers)


def test_rules_read_back_from_their_text():
    for rules in [*ALL_RULES, Rules(max_rounds=7)]:
        assert Rules.parse(str(rules)) == rules
    assert (str(Rules()), str(Rules.house())) == ("official", "house")
    assert Rules.parse("Wall = GREY, house") == Rules("bag", "return", "forced", "gray")


@pytest.mark.parametrize(
    "text", ["", "hose", "wall=pink", "house official", "gray wall=colored", "max_rounds=0"]
)
def test_unknown_or_contradictory_rules_are_refused(text):
    with pytest.raises(ValueError, match=r"rules|wall|max_rounds"):
        Rules.parse(text)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"players": 5}, "2, 3 or 4 players"),
        ({"first_player": 2}, "first_player"),
        ({"seed": -1}, "seed"),
        ({"seed": 2**64}, "seed"),
        ({"secret": b"short"}, "32 bytes"),
        ({"seed": 1, "manual_deals": True}, "only one"),
    ],
)
def test_a_game_refuses_settings_that_make_no_sense(arguments, complaint):
    with pytest.raises(ValueError, match=complaint):
        Game(**arguments)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (position(factories="R", bag="20,20,20,20,20"), "21 red tiles"),
        (position(factories="R", bag="19,20,19,20,20"), "19 blue tiles"),
        (position(center="*" + "R" * 21), "21 red tiles"),
        (position(factories="RRRRR"), "more than 4"),
        (position(board("RR"), factories="R"), "too many tiles"),
        (position(board("- RB"), factories="R"), "more than one color"),
        (position(board("B", "B...."), factories="R"), "which its wall row has"),
        (position(board(wall="R...."), factories="R"), "does not belong"),
        (
            position(board(wall="R.... R...."), factories="R", rules="gray"),
            "column 1 has red twice",
        ),
        (position(board(wall="RR..."), factories="R", rules="gray"), "row 1 has red twice"),
        (position(board(wall="BYRKW"), factories="R"), "would have ended"),
        (position(board(floor="R" * 8), factories="R"), "more than 7"),
        (position(board(score=1), factories="R"), "more points"),
        (position(board(floor="*"), factories="R"), "one marker"),
        (position(center="R"), "one marker"),
        (position(board(floor="*"), center="R", starter=2), "next starter"),
        (position(factories="R", rules="house", lid="1,0,0,0,0"), "no lid"),
        (position(factories="R", round=101), "the round"),
        (position(factories="R", seat=3), "the player to move"),
        (position(), "a draft needs a tile"),
        (position(factories="R", phase="deal"), "only during the draft"),
        (position(board("R"), phase="deal"), "no line is full"),
        (position(board("R"), phase="tiling"), "only a gray wall"),
        (position(phase="tiling", rules="gray"), "open column"),
        (position(board("R"), board("R"), phase="tiling", rules="gray", seat=2), "in turn"),
        (position(phase="over"), "nothing in this position ends"),
        ("azul2" + DRAFT[5:], "starts with azul1"),
        (DRAFT * 100, "at most 2000"),
    ],
    ids=lambda text: text[-24:],
)
def test_an_impossible_position_is_refused_with_its_fault(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        Game.from_position(text)


def test_the_text_of_a_position_is_fixed():
    game = Game(seed=7)
    game.play("1B1")
    game.play("CY2")
    assert game.position() == (
        "azul1 official 1 draft 1 2 -/YYRW/BYRK/YYKW/BBRK W 15,14,17,17,17 0,0,0,0,0 "
        "0:B/-/-/-/-:...../...../...../...../.....:B 0:-/Y/-/-/-:...../...../...../...../.....:*"
    )
    assert Game.from_position(f"\ufeff {game.position().swapcase()}\r\n") == game


def test_a_game_prints_as_its_text():
    game = game_at(board("- R", "B....", "K", 1), factories="RRBK")
    assert str(game) == render_text(game)


def finish(game):
    while game.legal_moves():
        game.play(game.legal_moves()[0])
    return game


@pytest.mark.parametrize(
    "clone", [Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))]
)
def test_a_copy_is_independent_and_has_the_same_future(clone):
    for game in (Game(3), Game(4).public_copy(5)):
        before = game.position()
        twin = finish(clone(game))
        assert game.position() == before
        assert twin.is_over
        assert twin != game
        assert twin == finish(game)


def test_copy_from_takes_on_another_number_of_players_and_rules():
    game, other = Game(2), Game(4, rules=Rules.house())
    game.copy_from(other)
    assert finish(game) == finish(other)


def test_a_game_cannot_be_a_key_since_it_changes():
    with pytest.raises(TypeError):
        hash(Game())


def test_a_search_can_stop_before_the_deal():
    game = Game(seed=1)
    while game.phase is Phase.DRAFT:
        game.play_index(game.random_index(1), False)
    assert (game.phase, game.round, game.random_index(1)) == (Phase.DEAL, 2, -1)
    game.deal_random(1)
    assert [len(tiles) for tiles in game.factories] == [4] * 5
