import dataclasses
import json
import random
import re

import pytest
from google.protobuf.json_format import MessageToDict

from azul.rules import MOVE_COUNT, Game, Move, Rules
from azul.v1 import game_pb2
from azul.wire.effects import effect_to_proto
from azul.wire.moves import move_from_proto, move_to_proto
from azul.wire.state import state_json, state_to_proto
from azul.wire.writers import BinaryWriter


@pytest.mark.parametrize("rules", ["official", "house", "gray", "house wall=gray max_rounds=3"])
def test_a_state_in_either_form_agrees_with_the_kernel_in_every_phase(rules):
    rng = random.Random(rules)
    for seed in range(6):
        game = Game(2 + seed % 3, rules=Rules.parse(rules), manual_deals=True)
        while True:
            state = state_to_proto(game)
            canonical = MessageToDict(state, always_print_fields_with_no_presence=True)
            assert json.loads(state_json(game)) == canonical
            assert state.position == game.position()
            assert game_pb2.Phase.Name(state.phase) == f"PHASE_{game.phase.name}"
            assert (state.round, state.to_move) == (game.round, game.to_move)
            assert state.marker_in_center == game.marker_in_center
            for counts, told in ((game.bag, state.bag), (game.lid, state.lid)):
                assert (told.blue, told.yellow, told.red, told.black, told.white) == counts
            assert [(b.has_marker, b.floor_spaces, b.floor_cost) for b in state.boards] == [
                (b.has_marker, b.floor_spaces, b.floor_cost) for b in game.boards
            ]
            if game.is_over:
                break
            if game.phase.name == "DEAL":
                game.deal(game.sample_deal(seed))
            else:
                game.play(rng.choice(game.legal_moves()))


def test_every_move_comes_back_even_with_an_unknown_field():
    for move in map(Move.from_index, range(MOVE_COUNT)):
        data = move_to_proto(move).SerializeToString()
        assert move_from_proto(game_pb2.Move.FromString(data)) is move
        assert move_from_proto(game_pb2.Move.FromString(data + b"\x7a\x03new")) is move


@pytest.mark.parametrize("length", [1, 63, 64, 127, 128, 8191, 8192, 16_384])
def test_a_submessage_is_framed_as_protobuf_frames_it(length):
    out = BinaryWriter()
    board = out.begin(7, b"")
    for _ in range(length):
        out.end(out.begin(2, b""))
    out.end(board)
    out.text(10, b"position", "x" * length)
    expected = game_pb2.GameState(boards=[{"lines": [{}] * length}], position="x" * length)
    assert out.finish() == expected.SerializeToString()


def as_on_the_wire(name, value):
    if name in ("line", "column", "color", "index"):
        return value + 1
    if name == "to_center":
        return [".BYRKW".index(letter) for letter in value]
    return list(value) if name == "scores" else value


def test_each_field_of_an_effect_and_of_every_kind_of_step_arrives_under_its_own_name():
    rng, kinds = random.Random(5), set()
    for seed in range(12):
        game = Game(2 + seed % 3, seed=seed, rules=Rules.parse(["house", "gray"][seed % 2]))
        while not game.is_over:
            effects = [game.preview(move) for move in game.legal_moves()]
            effect = max(effects, key=lambda it: it.to_line + rng.random())
            message = effect_to_proto(effect)
            pairs = [(effect, message, ("seat", "move", "scoring"))]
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
