"""The calls that give a page the facts that it must not work out for itself."""

import random

import pytest

from azul.rules import Game, Move, Phase, WallTiled
from azul.v1 import bot_service_pb2
from tests.rules.helpers import board, position
from tests.service.support import refused

TWINS = "player: Zoë\nplayer: B\ndeal RRRB RRRB YYKW BYKW BYKW\n2R3 1R3\n"


def test_a_preview_counts_the_tile_that_a_full_line_above_lays_first(wire):
    start = position(board("B"), board(), factories="WWKK")
    table = wire.start(position=start)
    preview = wire.PreviewMove(match_id=table.id, notation="1W2")
    assert (preview.effect.wall_points, preview.tiling_points) == (1, 2)
    assert wire.PreviewMove(match_id=table.id, notation="1W3").tiling_points == 0


@pytest.mark.parametrize("players", [2, 4])
def test_the_last_take_of_a_round_scores_its_tiling_points(players):
    checked = 0
    for seed in range(60):
        game, rng = Game(players, seed=seed), random.Random(seed)
        while game.phase is Phase.DRAFT:
            move = rng.choice(game.legal_moves())
            promised, effect = game.tiling_points(move), game.preview(move)
            game.play(move)
            for step in effect.scoring if effect.fills_line else ():
                if isinstance(step, WallTiled) and (step.seat, step.line) == (
                    effect.seat,
                    move.line,
                ):
                    assert step.points == promised
                    checked += 1
    assert checked > 10


def test_a_take_from_either_of_two_like_factories_gets_the_same_review(wire):
    start = position(board(), board(), factories="RRRB RRRB YYKW BYKW BYKW")
    first, second = (
        wire.ReviewMove(position=start, notation=move, nodes=2000).review for move in ("1R3", "2R3")
    )
    assert first == second
    assert first.verdict != bot_service_pb2.VERDICT_UNSPECIFIED
    assert Move.parse(first.candidates[first.played].notation).line == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_file_of_records_is_read_as_the_command_line_reads_it(wire, encoding):
    reply = wire.ReadRecords(data=f"{TWINS}\n{TWINS}".replace("\n", "\r\n").encode(encoding))
    assert [list(game.players) for game in reply.games] == [["Zoë", "B"]] * 2
    assert not reply.problem


def test_a_mistake_in_a_file_comes_with_its_line_and_the_games_before_it(wire):
    reply = wire.ReadRecords(data=f"{TWINS}\n{TWINS.replace('1R3', '3R3')}".encode())
    assert (len(reply.games), reply.problem_line) == (1, 9)
    assert "3R3" in reply.text.splitlines()[reply.problem_line - 1]


def test_a_file_that_is_too_large_is_refused(wire):
    with refused("INVALID_RECORD"):
        wire.ReadRecords(data=b"#" * 500_001)
