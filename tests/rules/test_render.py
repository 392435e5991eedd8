"""A position, a move and the rules in words, and a position as a picture."""

import re
from collections import Counter
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from azul.cli import main
from azul.drawing import render_svg
from azul.rules import (
    Game,
    IllegalMove,
    Move,
    Rules,
    describe_deal,
    describe_effect,
    describe_move,
    describe_rules,
    render_text,
)
from tests.rules.helpers import board, game_at, played_record, positions

SVG = "{http://www.w3.org/2000/svg}"
SPECIAL = "factories=special"


def test_the_text_names_every_fact_in_words():
    own = board("- RR Y", "B.... .B...", "KK", score=3, shield="-")
    game = game_at(own, factories="keep:BBW shield:-", center="*R", rules=SPECIAL, lid="0,2,0,0,0")
    lines = render_text(game, players=["Ada", "Grace"]).splitlines()
    assert lines[0] == "Round 1. To move: Ada, who must take tiles."
    assert {
        "Factory 1 (keep: the tiles that a take leaves stay on it): 2 blue, 1 white",
        "Factory 2: the shield, which Ada has taken out of the ring",
        "Center: 1 red, and the first-player marker",
        "Lid (discarded tiles): 2 yellow",
        "Ada has 3 points.",
        "Line 1: empty, has room for 1, takes yellow, red, black or white",
        "Line 2: full with 2 red",
        "Line 3: 1 yellow, needs 2 more",
        "Floor: 2 black; 2 of 7 spaces, which will cost 2 points",
        "Shield: empty, so the next floor piece is free",
    } <= set(lines)


def test_a_move_is_told_with_all_that_it_sets_off():
    game = game_at(board("- R", "BYRK.", score=4), board("W"), center="*WW")
    assert describe_effect(game, "CW1", ["Ada", "Grace"]) == [
        "Ada takes 2 white from the center to line 1, which fills it; takes the first-player "
        "marker; drops 1 tile on the floor; adds 2 points to the floor's cost.",
        "Ada places white in row 1, column 5 of the wall for 5 points.",
        "Grace places white in row 1, column 5 of the wall for 1 point.",
        "Ada pays 2 points for the floor, and has 7.",
        "After round 1: Ada 7, Grace 1.",
        "Ada earns 2 points for completing row 1.",
    ]


def test_special_factories_are_told():
    game = Game(rules=Rules.parse(SPECIAL), manual_deals=True)
    told = describe_deal(game.deal("extra:BBBB+Y RRRR RRRR WWWW split:RKKW"))
    assert told.startswith("factory 1 (extra): 4 blue, 1 yellow; factory 2: 4 red;")
    assert describe_move(game, "5K2").endswith("; leaves 1 red, 1 white on the factory")
    game.play("5K2")
    assert describe_move(game, "R>1") == "sends 1 red on to factory 1"


def test_the_rules_text_tells_only_the_rules_in_play():
    usual = describe_rules(Rules())
    variant = describe_rules(Rules.parse(f"house mosaic1 {SPECIAL} floor_costs=1012123"))
    for phrase in ("COLOR>FACTORY", "LINE@COLUMN", "multiplied by 2", "1, 0, 1, 2, 1, 2 and 3"):
        assert (phrase in usual, phrase in variant) == (False, True)
    assert ("only if no line" in variant, "to the lid" in variant) == (True, False)


@pytest.mark.parametrize(("players", "rules"), [(2, "house"), (4, f"mosaic1 {SPECIAL}")])
def test_positions_differ_in_both_forms_and_the_picture_has_every_tile_in_sight(players, rules):
    record = played_record(players, Rules.parse(rules))
    games, texts = list(positions(record)), set()
    for game, entry in list(zip(games, record.entries, strict=False))[::3]:
        texts.add(render_text(game))
        uses = ElementTree.fromstring(render_svg(game)).findall(f"{SVG}use")
        solid = Counter(it.get("href")[-1] for it in uses if it.get("opacity") == "1.0")
        # Beside the tiles on the table, there is one of each color for the bag and for the lid.
        keys = 1 + (game.rules.discards == "lid")
        unseen = [in_bag + in_lid for in_bag, in_lid in zip(game.bag, game.lid, strict=True)]
        assert [solid[color] for color in "BYRKW"] == [20 - it + keys for it in unseen]
        if isinstance(entry, Move):
            marked = ElementTree.fromstring(render_svg(game, entry))
            assert any(it.get("stroke") == "#12b886" for it in marked)
    assert len(texts) == len(games[:-1][::3])


def test_a_picture_needs_no_other_file_and_a_name_stays_text():
    name = '</text><script>alert("&")</script>\uffff'
    svg = render_svg(Game(seed=1), players=[name, "שרה"])
    root = ElementTree.fromstring(svg)
    assert root.find(f".//{SVG}script") is None
    assert name[:-1] in root.findtext(f"{SVG}title")
    ids = re.findall(r' id="([^"]+)"', svg)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()([^")]+)', svg)) <= {f"#{it}" for it in ids}


@pytest.mark.parametrize("render", [render_text, render_svg])
def test_an_illegal_move_or_wrong_names_are_refused(render):
    with pytest.raises(IllegalMove, match="no factory 9"):
        render(Game(seed=7), "9B1")
    with pytest.raises(ValueError, match="needs 2 names"):
        render(Game(seed=7), players=["Ada"])


def test_the_command_draws_a_position_or_where_a_record_stops(tmp_path):
    def azul(*words):
        return CliRunner().invoke(main, ["render", *map(str, words)])

    game, record, picture = Game(seed=7), tmp_path / "game.txt", tmp_path / "game.SVG"
    assert azul(*game.position().split(), "--move", "1b2").stdout == render_text(game, "1B2") + "\n"
    record.write_text(f"player: Ada\nplayer: Grace\ndeal {' '.join(game.factories)}\n")
    assert azul(record, "--out", picture).exit_code == 0
    assert picture.read_text("utf-8") == render_svg(game, players=["Ada", "Grace"]) + "\n"
    assert "overwrite" in azul(record, "--out", record).stderr
    assert "factory 2 has no blue tile" in azul(record, "--move", "2B1").stderr
