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
    games = games_in(name)
    assert (len(games), sum("winners" in given for given in games)) == (count, detailed)
    for given in games:
        game, counts = replay(given)
        if "winners" in given:
            assert game.winners == given["winners"]
            assert counts == [round["legal_counts"] for round in given["rounds"]]


def test_variants_replay_to_the_same_legal_moves_tables_and_scores():
    games = games_in("variants")
    assert len(games) == 30
    for given in games:
        game, counts = replay(given)
        assert counts == [round["legal_counts"] for round in given["rounds"]]
        assert game.winners == given.get("winners", game.winners)


def games_in(name):
    path = GAMES / f"{name}.jsonl"
    if not path.exists():
        pytest.skip(f"{path} is absent: these games are not ours to distribute")
    return [json.loads(line) for line in path.read_text().splitlines()]


def replay(given):
    factories = "special" if given.get("special_factories") else "plain"
    rules, first = Rules(wall=given["wall"], factories=factories), given["first_player"]
    game = Game(given["players"], rules=rules, first_player=first, manual_deals=True)
    counts = [play_round(game, round) for round in given["rounds"]]
    assert game.is_over
    assert game.scores == given["final_scores"]
    return game, counts


def deal(game, given):
    if "specials" not in given:
        game.deal(given["factories"])
        return
    extra = f"+{given['extra_tile']}" if given["extra_tile"] else ""
    game.deal(
        [
            f"{special}:{tiles}{extra * (special == 'extra')}" if special else tiles
            for special, tiles in zip(given["specials"], given["factories"], strict=True)
        ]
    )
    assert list(map(sorted, game.factories)) == list(map(sorted, given["factories_after"]))


def play_round(game, given):
    """Returns the number of legal moves before each take."""
    steps, counts = [], []

    def play(move):
        steps.extend(game.preview(move).scoring)
        game.play(move)

    deal(game, given)
    for at, move in enumerate(given["moves"]):
        counts.append(len(game.legal_moves()))
        play(move)
        while game.phase is Phase.SPLIT:
            color = game.legal_moves()[0].color.letter
            play(f"{color}>{given['splits'][at][color]}")
        if "tables" in given and game.phase is Phase.DRAFT:
            factories = "/".join(tiles or "-" for tiles in game.factories)
            assert f"{factories} {game.position().split()[7]}" == given["tables"][at]
    placements = given.get("placements", [])
    chosen = [[f"{line}@{column}" for line, column in seat if column] for seat in placements]
    options = [[it for it in seat if it] for seat in given.get("placement_options", [])]
    while game.phase is Phase.TILING:
        if options:
            assert [move.column + 1 for move in game.legal_moves()] == options[game.to_move].pop(0)
        play(chosen[game.to_move].pop(0))
    assert not any(chosen)
    assert {(step.seat, step.line + 1) for step in steps if isinstance(step, LineDropped)} == {
        (seat, line) for seat, own in enumerate(placements) for line, column in own if not column
    }
    assert [list(step.scores) for step in steps if isinstance(step, RoundEnded)] == [
        given["scores"]
    ]
    return counts
