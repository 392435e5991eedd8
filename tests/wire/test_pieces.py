import random

import pytest

from azul.rules import MOVE_COUNT, Game, Move, Rules
from azul.v1 import game_pb2
from azul.wire.moves import move_from_proto, move_to_proto
from azul.wire.pieces import Pieces, field
from azul.wire.state import state_to_proto


@pytest.mark.parametrize("rules", ["official", "house", "gray", "house wall=gray max_rounds=3"])
def test_a_state_made_from_the_position_agrees_with_the_kernel_in_every_phase(rules):
    rng = random.Random(rules)
    for seed in range(6):
        game = Game(2 + seed % 3, rules=Rules.parse(rules), manual_deals=True)
        while True:
            state = state_to_proto(game)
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
        assert move_from_proto(game_pb2.Move.FromString(data + field(15, b"new"))) is move


@pytest.mark.parametrize("length", [1, 127, 128, 16_383, 16_384])
def test_a_field_is_framed_as_protobuf_frames_it(length):
    text = "x" * length
    assert field(10, text.encode()) == game_pb2.GameState(position=text).SerializeToString()


def test_a_cache_of_pieces_stays_within_its_size():
    pieces = Pieces(lambda number: bytes([number]), most=10)
    assert [pieces[number][0] for number in range(25)] == list(range(25))
    assert len(pieces) <= 10
