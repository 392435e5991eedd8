"""Games that other people and programs scored, from a folder beside the repository."""

import json
from pathlib import Path

import pytest

from azul.rules import Game, LineDropped, Phase, RoundEnded, Rules

GAMES = Path(__file__).resolve().parents[3] / "shared" / "games"


@pytest.mark.parametrize(
    ("name", "count"), [("recorded", 32), ("engine", 60), ("gray", 30), ("edge", 14)]
)
def test_games_replay_to_the_same_scores_winners_and_move_counts(name, count):
    path = GAMES / f"{name}.jsonl"
    if not path.exists():
        pytest.skip(f"{path} is absent: these games are not ours to distribute")
    games = [json.loads(line) for line in path.read_text().splitlines()]
    assert len(games) == count
    for given in games:
        rules, first = Rules(wall=given["wall"]), given["first_player"]
        game = Game(given["players"], rules=rules, first_player=first, manual_deals=True)
        for round in given["rounds"]:
            play_round(game, round)
        assert game.is_over
        assert game.scores == given["final_scores"]
        assert game.winners == given.get("winners", game.winners)


def play_round(game, given):
    steps, counts = [], []

    def play(move):
        steps.extend(game.preview(move).scoring)
        game.play(move)

    game.deal(given["factories"])
    for move in given["moves"]:
        counts.append(len(game.legal_moves()))
        play(move)
    assert counts == given.get("legal_counts", counts)
    placements = given.get("placements", [])
    chosen = [[f"{line}@{column}" for line, column in seat if column] for seat in placements]
    while game.phase is Phase.TILING:
        play(chosen[game.to_move].pop(0))
    assert not any(chosen)
    assert {(step.seat, step.line + 1) for step in steps if isinstance(step, LineDropped)} == {
        (seat, line) for seat, own in enumerate(placements) for line, column in own if not column
    }
    assert [list(step.scores) for step in steps if isinstance(step, RoundEnded)] == [
        given["scores"]
    ]
