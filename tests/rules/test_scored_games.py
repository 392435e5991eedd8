"""Games that other people and programs scored, from a folder beside the repository."""

import json
from pathlib import Path

import pytest

from azul.rules import Game, LineDropped, Phase, RoundEnded, Rules

GAMES = Path(__file__).resolve().parents[3] / "shared" / "games"


# Only the `detailed` games of a file give their winners and their numbers of legal moves.
@pytest.mark.parametrize(
    ("name", "count", "detailed"),
    [("recorded", 32, 30), ("engine", 60, 48), ("gray", 30, 30), ("edge", 14, 13)],
)
def test_games_replay_to_the_same_scores_winners_and_move_counts(name, count, detailed):
    path = GAMES / f"{name}.jsonl"
    if not path.exists():
        pytest.skip(f"{path} is absent: these games are not ours to distribute")
    games = [json.loads(line) for line in path.read_text().splitlines()]
    assert (len(games), sum("winners" in given for given in games)) == (count, detailed)
    for given in games:
        rules, first = Rules(wall=given["wall"]), given["first_player"]
        game = Game(given["players"], rules=rules, first_player=first, manual_deals=True)
        counts = [play_round(game, round) for round in given["rounds"]]
        assert game.is_over
        assert game.scores == given["final_scores"]
        if "winners" in given:
            assert game.winners == given["winners"]
            assert counts == [round["legal_counts"] for round in given["rounds"]]


def play_round(game, given):
    """Returns the number of legal moves before each take."""
    steps, counts = [], []

    def play(move):
        steps.extend(game.preview(move).scoring)
        game.play(move)

    game.deal(given["factories"])
    for move in given["moves"]:
        counts.append(len(game.legal_moves()))
        play(move)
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
    return counts
