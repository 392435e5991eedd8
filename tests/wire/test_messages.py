import itertools
import random

import pytest

from azul import Game, MalformedMove, Rules
from azul.match import Forfeited, Match, Settings
from azul.rules import RULE_OPTIONS, Layout, secret_from_seed
from azul.rules._boards import BOARDS
from azul.v1 import event_pb2, game_pb2, play_pb2, rules_pb2
from azul.v1.event_pb2 import Frame
from azul.wire.events import entry_from_proto
from azul.wire.matches import frames_of
from azul.wire.moves import move_from_proto
from azul.wire.settings import rules_from_proto, rules_to_proto
from azul.wire.state import layout_to_proto
from azul.wire.views import turn_bytes

ALL_RULES = [
    Rules(*options)
    for options in itertools.product(
        ("lid", "bag"), ("keep", "return"), ("free", "forced"), ("colored", "gray")
    )
]


def letters(colors):
    return "".join(".BYRKW"[color] for color in colors)


def played(rules, seed):
    rng = random.Random(seed)
    match = Match(Settings(2 + seed % 3, secret_from_seed(seed), rules))
    for name in "ABCD"[: len(match.seats)]:
        match.join(name)
    if len(match.seats) == 4:
        match.forfeit(Forfeited(2, "crashed", "it ended"))
    while match.result is None:
        match.submit(match.game.to_move, rng.choice(match.game.legal_moves()), match.turn, 0.5)
    return match


@pytest.mark.parametrize("players", [2, 4])
def test_a_turn_tells_every_public_fact_and_every_legal_move(players):
    game, rng = Game(players, seed=1, rules=Rules(wall="gray")), random.Random(1)
    while not game.is_over:
        turn = play_pb2.PlayResponse.FromString(turn_bytes(game, 0, None)).turn
        state = turn.state
        assert [move_from_proto(move) for move in turn.legal_moves] == game.legal_moves()
        assert tuple(letters(factory.tiles) for factory in state.factories) == game.factories
        assert (letters(state.center), state.to_move) == (game.center, game.to_move)
        assert (state.bag.blue, state.lid.white) == (game.bag[0], game.lid[4])
        for told, board in zip(state.boards, game.boards, strict=True):
            assert tuple(letters([line.color] * line.count) for line in told.lines) == board.lines
            assert tuple(letters(row.spaces) for row in told.wall) == board.wall
            assert (letters(told.floor), told.score) == (board.floor, board.score)
        game.play(rng.choice(game.legal_moves()))


@pytest.mark.parametrize(("seed", "rules"), list(enumerate(ALL_RULES)))
def test_events_give_back_the_log_and_account_for_every_wall_tile_and_point(seed, rules):
    match = played(rules, seed)
    frames = list(map(Frame.FromString, frames_of(match)))
    stored = [event_pb2.Event.FromString(frame.event.SerializeToString()) for frame in frames]
    assert [entry_from_proto(event) for event in stored] == match.log
    assert [event.number for event in stored] == list(range(1, len(stored) + 1))

    scores = [0] * len(match.seats)
    walls = [[[0] * 5 for _ in range(5)] for _ in match.seats]
    for frame in frames:
        for step in frame.event.moved.effect.scoring:
            kind = step.WhichOneof("kind")
            it = getattr(step, kind)
            if kind == "wall_tiled":
                walls[it.seat][it.line - 1][it.column - 1] = it.color
            if kind in ("wall_tiled", "bonus_scored"):
                scores[it.seat] += it.points
            elif kind == "floor_scored":
                scores[it.seat] = max(0, scores[it.seat] - it.cost)
        assert scores == [board.score for board in frame.state.boards]
        assert walls == [[list(row.spaces) for row in board.wall] for board in frame.state.boards]
    assert scores == match.result.scores


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({}, "take"),
        ({"take": {"color": 1, "line": 1}}, "factory"),
        ({"take": {"center": False, "color": 1, "line": 1}}, "center"),
        ({"take": {"factory": 1, "line": 1}}, "color"),
        ({"take": {"factory": 1, "color": 6, "line": 1}}, "color"),
        ({"take": {"factory": 1, "color": 1}}, "line"),
        ({"place": {"line": 1}}, "column"),
    ],
)
def test_an_omitted_number_is_never_a_valid_part_of_a_move(fields, named):
    with pytest.raises(MalformedMove, match=named):
        move_from_proto(game_pb2.Move(**fields))


def test_a_new_board_needs_no_value_in_the_contract(monkeypatch):
    monkeypatch.setitem(BOARDS, "plaza", Layout(("B....", *["....."] * 4), bonuses=(4, 4, 4)))
    monkeypatch.setitem(RULE_OPTIONS, "wall", tuple(BOARDS))
    rules = Rules.parse("house plaza")
    message = rules_to_proto(rules)
    assert (message.wall, rules_from_proto(message)) == (rules_pb2.WALL_RULE_OTHER, rules)
    assert (layout_to_proto(rules).bonuses.row, rules.needs) == (4, ("layout",))
    game = Game(rules=rules, seed=1)
    game.playout(1)
    assert Game.from_position(game.position()).is_over


def test_rules_survive_the_wire_and_a_preset_fills_what_is_omitted():
    assert [rules_from_proto(rules_to_proto(rules)) for rules in ALL_RULES] == ALL_RULES
    assert rules_from_proto(rules_pb2.Rules()) == Rules()
    asked = rules_pb2.Rules(preset="PRESET_HOUSE", wall="WALL_RULE_GRAY")
    assert rules_from_proto(asked) == Rules.parse("house wall=gray")
    with pytest.raises(ValueError, match="wall"):
        rules_from_proto(rules_pb2.Rules(wall=6))
