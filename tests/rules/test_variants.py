"""Special factories, the mosaics and boards of one's own, case by case."""

import itertools
from collections import Counter
from hashlib import sha256

import pytest

from azul.rules import (
    RULE_OPTIONS,
    Game,
    IllegalMove,
    LineDropped,
    Move,
    Phase,
    Record,
    RecordError,
    Rules,
    SpecialEffect,
    Warned,
    secret_from_seed,
)
from tests.rules.helpers import board, game_at, played_record
from tests.rules.test_properties import assert_agrees_with_plain_rules

SPECIAL = "factories=special"


def dealt(deal, players=2):
    game = Game(players, rules=Rules.parse(SPECIAL), manual_deals=True)
    game.deal(deal)
    return game


def play(game, moves):
    for move in moves.split():
        game.play(move)
    return game


def refusal(game, move):
    with pytest.raises(IllegalMove) as caught:
        game.play(move)
    return caught.value.reason


@pytest.mark.slow
def test_the_kernel_agrees_with_the_plain_rules_in_every_combination():
    own = [None, (0, 9, 1, 2, 1, 0, 3)], [None, (99, 0, 1)]
    names = [*RULE_OPTIONS, "floor_costs", "bonuses"]
    for seed, values in enumerate(itertools.product(*RULE_OPTIONS.values(), *own)):
        rules = Rules(**dict(zip(names, values, strict=True)))
        for players in (2, 3, 4):
            assert_agrees_with_plain_rules(played_record(players, rules, seed))


@pytest.mark.parametrize("wall", RULE_OPTIONS["wall"])
def test_every_board_is_well_formed(wall):
    layout = Rules(wall=wall).layout
    assert [len(row) for row in (*layout.wall, *layout.multipliers)] == [5] * 10
    for line in [*layout.wall, *zip(*layout.wall, strict=True)]:
        printed = "".join(line).replace(".", "")
        assert len(set(printed) & set("BYRKW")) == len(printed)
    assert all(1 <= factor <= 9 for row in layout.multipliers for factor in row)
    assert Rules(floor_costs=layout.floor_costs, bonuses=layout.bonuses, wall=wall).layout == layout


def test_the_taker_of_split_sends_each_color_in_order_and_then_the_turn_passes():
    game = dealt(["pull_Y:BYYW", "BYRW", "BRRR", "YRRW", "split:RKKW"])
    assert game.factories == ("BYYYW", "BRW", "BRRR", "YRRW", "RKKW")
    assert game.preview("5K2").special == SpecialEffect(left_on_factory="RW")
    game.play("5K2")
    assert (game.phase, game.to_move) == (Phase.SPLIT, 0)
    assert list(map(str, game.legal_moves())) == ["R>1", "R>4"]
    reasons = [refusal(game, move) for move in ("1B1", "1@1", "W>1", "R>2")]
    assert reasons == ["SEND_EXPECTED", "SEND_EXPECTED", "WRONG_COLOR", "NOT_A_NEIGHBOR"]
    play(game, "R>1 W>4")
    assert (game.factories, game.center) == (("BYYYRW", "BRW", "BRRR", "YRRWW", ""), "")
    assert (game.phase, game.to_move, refusal(game, "R>1")) == (Phase.DRAFT, 1, "TAKE_EXPECTED")


@pytest.mark.parametrize(
    ("deal", "moves", "sends"),
    [
        ("BBBB split:RKKW shield:YYYY BBBB BBBB", "3Y4 2K2", ["R>1", "R>4"]),
        ("shield:YYYY split:RKKW BBBB BBBB BBBB", "1Y4 2K2", ["R>3", "R>5"]),
        ("shield:YYYY BBBB BBBB BBBB split:RKKW", "1Y4 5K2", ["R>2", "R>4"]),
        ("shield:YYYY BBBB BBBB BBBB split:RKKW", "5K2", ["R>1", "R>4"]),
    ],
)
def test_split_reaches_past_a_shield_only_once_that_is_taken(deal, moves, sends):
    assert list(map(str, play(dealt(deal), moves).legal_moves())) == sends


def test_a_factory_can_hold_nine_tiles_of_a_color():
    game = dealt("RBBB pull_R:RRRR shield:RYYY split:RRRK WWWW WWWW KKKK", players=3)
    play(game, "3Y3 4K1 R>2")
    assert game.factories[1] == "R" * 9
    assert Game.from_position(game.position()).preview("2R5").taken == 9
    for seed in range(20):
        played = Game.from_position(game.position())
        played.playout(seed)
        assert Game.from_position(played.position()).is_over  # which counts the tiles


def test_set_up_effects_act_in_the_order_of_the_factories():
    assert dealt("extra:YYYY+K pull_K:BBBB RRRR RRRR WWWW").factories[:2] == ("YYYY", "BBBBK")
    assert dealt("pull_K:BBBB extra:YYYY+K RRRR RRRR WWWW").factories[:2] == ("BBBB", "YYYYK")


def test_keep_holds_its_leftovers_after_every_take():
    game = play(dealt("keep:BYRK pull_W:BBBB RRRR RRRR YYYY"), "1B1 1Y1")
    assert (game.factories[0], game.center) == ("RK", "")


def test_the_shield_catches_one_piece_and_gives_it_up_after_scoring():
    game = game_at(factories="shield:BBBY R", rules=SPECIAL)
    assert game.preview("1B1").special == SpecialEffect(takes_shield=True, to_shield=1)
    game.play("1B1")
    assert (game.board(0).shield, game.board(0).floor, game.center) == ("B", "B", "Y")
    play(game, "2R1 CYF")
    assert (game.board(0).shield, game.lid, game.scores) == (None, (2, 1, 0, 0, 0), [0, 1])


def test_a_marker_on_the_shield_is_free_and_still_starts_the_next_round():
    holder = board(shield="-", floor="K")
    game = game_at(board(), holder, factories="shield:- R", center="*Y", rules=SPECIAL, seat=2)
    assert game.preview("CY1").floor_cost == 0
    game.play("CY1")
    assert game.position().endswith(":K:shield=*")
    assert (game.board(1).has_marker, game.board(1).floor_spaces, game.next_starter) == (True, 1, 1)


def test_the_shield_catches_a_tile_of_a_line_that_fits_nowhere():
    holder = board("- RR", "R.... .BYKW", score=9, shield="-")
    game = game_at(holder, factories="shield:- B", rules=f"gray,{SPECIAL}", seat=2)
    assert game.projection(0)[1] == 8
    assert game.preview("2B5").scoring[0] == LineDropped(0, 1, 2, 1, 0, to_shield=1)
    assert play(game, "2B5").scores[0] == 8


def test_mosaic1_doubles_a_tile_on_a_printed_space_and_not_its_neighbors():
    game = game_at(board("K R", "..B.. ...Y."), rules="mosaic1", phase="tiling")
    assert game.preview("1@4").wall_points == 8
    game = game_at(board("R", "...K."), rules="mosaic1", phase="tiling")
    assert game.preview("1@3").wall_points == 2


def test_a_printed_space_takes_only_its_color_and_reserves_nothing():
    game = game_at(board("B"), rules="mosaic1", phase="tiling")
    assert refusal(game, "1@4") == "WALL_SPACE_HAS_OTHER_COLOR"
    assert Move.parse("1@5") in game.legal_moves()  # though row 4 has blue printed in column 5
    assert len(game_at(board("K"), rules="mosaic1", phase="tiling").legal_moves()) == 5


@pytest.mark.parametrize(
    ("rules", "score"),
    [("mosaic2", 5 - 2 + 3), ("mosaic2,floor_costs=0100000,bonuses=99/0/0", 5 - 1 + 99)],
)
def test_a_board_brings_its_numbers_unless_they_are_overridden(rules, score):
    game = game_at(board("W", "BYRK.", floor="KK"), rules=rules, phase="tiling")
    assert play(game, "1@5").scores[0] == score


def test_rules_have_one_text_however_they_are_typed():
    text = "house wall=mosaic1 factories=special floor_costs=1012123 bonuses=3/10/12 max_rounds=9"
    typed = (
        "Max-Rounds=9, bonuses = 3 / 10 / 12, floor-costs=1/0/1/2/1/2/3 Mosaic1 house " + SPECIAL
    )
    assert str(Rules.parse(typed)) == text
    assert str(Record.parse(f"player: A\nplayer: B\nrules: {typed}").rules) == text
    assert Rules.parse("mosaic2 bonuses=3/10/12 floor_costs=1122233") == Rules(wall="mosaic2")


@pytest.mark.parametrize(
    "text",
    [
        "floor_costs=101212",
        "floor_costs=10121x3",
        "bonuses=3/10",
        "bonuses=1/2/100",
        "bonuses=3,1,2",
    ],
)
def test_wrong_numbers_are_refused_with_an_example(text):
    with pytest.raises(ValueError, match=r"must be \d numbers from 0 to 9+, as in "):
        Rules.parse(text)


def test_rules_that_differ_have_other_keys_and_positions():
    texts = [f"{SPECIAL} max_rounds=2", "max_rounds=2", "max_rounds=3", "bonuses=1/1/1", "mosaic1"]
    games = [Game(rules=Rules.parse(text), manual_deals=True) for text in texts]
    assert len({game.key() for game in games}) == len({game.position() for game in games}) == 5


@pytest.mark.parametrize(
    ("deal", "complaint"),
    [
        ("BBBB YYYY RRRR KKKK keep:WWWW", "has 2 special factories"),
        ("keep:BBBB YYYY RRRR KKKK keep:WWWW", "only one keep"),
        ("extra:BBBB YYYY RRRR KKKK keep:WWWW", "must get 1 extra tile"),
        ("extra:BBBB+YY YYYY RRRR KKKK keep:WWWW", "one more tile"),
        ("extra:BBBBY YYYY RRRR KKKK keep:WWWW", "at most 4 tiles"),
        ("spilt:BBBB YYYY RRRR KKKK keep:WWWW", "'spilt' is no special factory"),
        ("pull:BBBB YYYY RRRR KKKK keep:WWWW", "'pull' is no special factory"),
    ],
)
def test_a_wrong_deal_is_refused_with_its_cause(deal, complaint):
    with pytest.raises(ValueError, match=complaint):
        dealt(deal)


def test_a_deal_has_one_form_however_it_is_typed():
    game = Game(rules=Rules.parse(SPECIAL), manual_deals=True)
    words = ("pull_Y:BYYW", "BYRW", "BRRR", "extra:YRRK+K", "RKKW")
    assert game.parse_deal("Pull_y: wyyb, byrw | RRRB; EXTRA : yrrk + k / RKKW") == words
    assert game.deal(list(words)) == words
    with pytest.raises(ValueError, match="need the rule factories=special"):
        Game().parse_deal(words)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"factories": "BBBBB"}, "factory 1 holds more than 4"),
        ({"factories": "split:- BBBBBB BBBBBB"}, "factory 3 holds more than 5"),
        ({"factories": "split:- B", "phase": "split"}, "needs 1 to 3 tiles"),
        ({"factories": "keep:B split:B shield:B"}, "one special factory for each player"),
        ({"factories": "keep:-", "phase": "deal"}, "no factory is special"),
        ({"factories": "keep:B", "rules": "official"}, "need the rule"),
    ],
)
def test_a_position_that_no_special_factory_explains_is_refused(fields, complaint):
    with pytest.raises(ValueError, match=complaint):
        game_at(**{"rules": SPECIAL} | fields)


def test_special_factories_follow_from_the_secret_as_the_manual_says():
    secret = secret_from_seed(7)
    block = sha256(b"azul/special" + secret + (1).to_bytes(4, "big") + bytes(4)).digest()
    words = (int.from_bytes(block[at : at + 4], "big") for at in range(0, 32, 4))
    kinds = ["extra", *(f"pull_{color}" for color in "BYRKW"), "keep", "split", "shield"]
    free, expected = list(range(9)), [None] * 9
    for _ in range(4):
        kind = kinds.pop(next(words) % len(kinds))
        expected[free.pop(next(words) % len(free))] = kind
    assert Game(4, secret=secret, rules=Rules.parse(SPECIAL)).specials == tuple(expected)


def test_the_extra_tile_is_the_next_draw_of_the_deals_own_stream():
    secret = next(
        secret
        for secret in map(secret_from_seed, itertools.count())
        if "extra" in Game(secret=secret, rules=Rules.parse(SPECIAL)).specials
    )
    deal = Game(rules=Rules.parse(SPECIAL), manual_deals=True).deal_from(secret)
    plain = Game(secret=secret)
    assert tuple(word.rpartition(":")[2][:4] for word in deal) == plain.factories
    block = sha256(b"azul/deal" + secret + (1).to_bytes(4, "big") + (2).to_bytes(4, "big")).digest()
    bag = "".join(letter * count for letter, count in zip("BYRKW", plain.bag, strict=True))
    assert f"+{bag[int.from_bytes(block[16:20], 'big') % 80]}" in " ".join(deal)  # the 21st word


def test_games_with_one_secret_share_their_special_factories_whatever_is_played():
    def specials(rules):
        deals = [it for it in played_record(3, rules, seed=5).entries if isinstance(it, tuple)]
        return [[word.rpartition(":")[0] for word in deal] for deal in deals[:5]]

    assert specials(Rules.parse(SPECIAL)) == specials(Rules.parse(f"house gray {SPECIAL}"))


@pytest.mark.parametrize("from_secret", [True, False])
def test_each_special_factory_is_as_likely_on_each_place(from_secret):
    rules, counts = Rules.parse(SPECIAL), Counter()
    start = Game(rules=rules, manual_deals=True)
    for seed in range(4500):
        game = Game(rules=rules, seed=seed) if from_secret else start.public_copy(seed)
        counts.update(pair for pair in enumerate(game.specials) if pair[1])
    assert len(counts) == 45
    assert sum((count - 200) ** 2 / 200 for count in counts.values()) < 80  # 44 degrees of freedom


def test_a_record_keeps_a_warning_of_the_seat_to_move():
    start = "player: A\nplayer: B\ndeal BBYW YYRW BYRK YYKW BBRK\n1B2\n"
    record = Record.parse(start + "Warning: 2, Timeout\n2Y2")
    assert record.entries[2:] == [Warned(1, "timeout"), Move.parse("2Y2")]
    assert str(record).endswith("1B2\nwarning 2 timeout\n2Y2\n")
    with pytest.raises(RecordError, match="line 5: player 1 is warned, but is not to move"):
        Record.parse(start + "warning 1 timeout")
