import dataclasses
import json
import random
import re

import pytest
from google.protobuf.json_format import MessageToDict

from azul.rules import ALL_MOVES, Game, Rules
from azul.v1 import game_pb2
from azul.wire.effects import effect_to_proto
from azul.wire.moves import deal_from_proto, move_from_proto, move_to_proto
from azul.wire.state import state_to_proto
from azul.wire.views import turn_json
from azul.wire.writers import BinaryWriter, fields_of

SPECIAL = "mosaic1 factories=special floor_costs=9876543"


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", ["official", "house", "gray", "house wall=gray max_rounds=3", SPECIAL]
)
def test_a_state_in_either_form_agrees_with_the_kernel_in_every_phase(rules):
    rng = random.Random(rules)
    for seed in range(6):
        game = Game(2 + seed % 3, rules=Rules.parse(rules), manual_deals=True)
        while True:
            state = state_to_proto(game)
            canonical = MessageToDict(state, always_print_fields_with_no_presence=True)
            assert json.loads(turn_json(game, 0, None))["turn"]["state"] == canonical
            assert state.position == game.position()
            assert game_pb2.Phase.Name(state.phase) == f"PHASE_{game.phase.name}"
            assert (state.round, state.to_move) == (game.round, game.to_move)
            assert state.marker_in_center == game.marker_in_center
            for counts, told in ((game.bag, state.bag), (game.lid, state.lid)):
                assert (told.blue, told.yellow, told.red, told.black, told.white) == counts
            assert [(b.has_marker, b.floor_spaces, b.floor_cost) for b in state.boards] == [
                (b.has_marker, b.floor_spaces, b.floor_cost) for b in game.boards
            ]
            words = [word.rpartition(":") for word in deal_from_proto(state.factories)]
            assert [(kind or None, tiles.strip("-")) for kind, _, tiles in words] == list(
                zip(game.specials, game.factories, strict=True)
            )
            assert list(map(shield_on, state.boards)) == [b.shield for b in game.boards]
            if game.is_over:
                break
            if game.phase.name == "DEAL":
                game.deal(game.sample_deal(seed))
            else:
                game.play(rng.choice(game.legal_moves()))


def shield_on(board):
    caught = "*" if board.shield.marker else ".BYRKW"[board.shield.tile].strip(".")
    return caught if board.HasField("shield") else None


def test_every_move_comes_back_even_with_an_unknown_field():
    for move in ALL_MOVES:
        data = move_to_proto(move).SerializeToString()
        assert move_from_proto(game_pb2.Move.FromString(data)) is move
        assert move_from_proto(game_pb2.Move.FromString(data + b"\x7a\x03new")) is move


@pytest.mark.parametrize("length", [1, 63, 64, 127, 128, 8191, 8192, 16_384])
def test_a_submessage_is_framed_as_protobuf_frames_it(length):
    out = BinaryWriter()
    state = fields_of(game_pb2.GameState)
    board = out.begin_item(state["boards"])
    for _ in range(length):
        out.end(out.begin_item(fields_of(game_pb2.Board)["lines"]))
    out.end(board)
    out.text(state["position"], "x" * length)
    expected = game_pb2.GameState(boards=[{"lines": [{}] * length}], position="x" * length)
    assert out.finish() == expected.SerializeToString()


def as_on_the_wire(name, value):
    if name in ("line", "column", "color", "index"):
        return value + 1
    if name in ("to_center", "left_on_factory"):
        return [".BYRKW".index(letter) for letter in value]
    return list(value) if name == "scores" else value


def test_each_field_of_an_effect_and_of_every_kind_of_step_arrives_under_its_own_name():
    rng, kinds = random.Random(5), set()
    for seed in range(18):
        game = Game(
            2 + seed % 3, seed=seed, rules=Rules.parse(["house", "gray", SPECIAL][seed // 6])
        )
        while not game.is_over:
            effects = [game.preview(move) for move in game.legal_moves()]
            effect = max(effects, key=lambda it: it.to_line + rng.random())
            message = effect_to_proto(effect)
            pairs = [(effect, message, ("seat", "move", "scoring", "special"))]
            assert message.HasField("special") == (effect.special is not None)
            pairs += [(effect.special, message.special, ())] if effect.special else []
            for step, told in zip(effect.scoring, message.scoring, strict=True):
                kind = re.sub(r"\B([A-Z])", r"_\1", type(step).__name__).lower()
                kinds.add(kind)
                pairs.append((step, getattr(told, kind), ("kind",)))
            for view, told, skipped in pairs:
                for name in {field.name for field in dataclasses.fields(view)} - set(skipped):
                    sent = getattr(told, view.kind if name == "index" else name)
                    assert sent == as_on_the_wire(name, getattr(view, name))
            game.play(effect.move)
    assert len(kinds) == 6
