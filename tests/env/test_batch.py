"""`Batch`, which steps many games in one call."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

from azul.env import Batch, observe
from azul.rules import IllegalMove, Move, Phase


def random_actions(seen, rng):
    return (rng.random(seen.action_mask.shape) + seen.action_mask).argmax(axis=1)


def trace(batch, seen, steps=80):
    rng = np.random.default_rng(1)
    views = [seen := batch.step(random_actions(seen, rng)) for _ in range(steps)]
    return b"".join(array.tobytes() for view in views for array in view)


def described(game):
    """The documented observation of the seat to move, from the game's public views."""
    sources = [*game.factories, *[""] * (9 - len(game.factories)), game.center]
    row = [tiles.count(color) for tiles in sources for color in "BYRKW"]
    row += [*game.bag, *game.lid, game.marker_in_center, game.round, game.phase is Phase.TILING]
    for turn in range(game.players):
        seat = (game.to_move + turn) % game.players
        board = game.board(seat)
        row += [line.count(color) for line in board.lines for color in "BYRKW"]
        row += [tile == color for color in "BYRKW" for tile in "".join(board.wall)]
        row += [board.floor_spaces, seat == game.next_starter, turn == 0, board.score]
    return row + (described_specials(game) if game.rules.factories == "special" else [])


def described_specials(game):
    kinds = ["extra", *(f"pull_{color}" for color in "BYRKW"), "keep", "split", "shield"]
    specials = [*game.specials, *[None] * (9 - len(game.factories))]
    row = [special == kind for special in specials for kind in kinds]
    row.append(game.phase is Phase.SPLIT)
    for turn in range(game.players):
        shield = game.board((game.to_move + turn) % game.players).shield
        row += [shield is not None, bool(shield)]
    return row


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, "official"), (3, "house"), (4, "gray"), (3, "mosaic1 factories=special")],
)
def test_each_row_follows_its_own_game_to_the_end_and_into_the_next(players, rules):
    batch, rng, ended = Batch(3, players, seed=7, rules=rules), np.random.default_rng(0), 0
    seen = batch.reset()
    while ended < 4:
        games, actions = [batch.game(row) for row in range(3)], random_actions(seen, rng)
        for row, game in enumerate(games):
            alone = observe(game, game.to_move)
            assert seen.to_move[row] == game.to_move
            assert list(seen.observation[row]) == list(alone["observation"]) == described(game)
            assert (seen.action_mask[row] == alone["action_mask"]).all()
            legal = [move.index for move in game.legal_moves()]
            assert list(np.flatnonzero(seen.action_mask[row])) == legal
            game.play(Move.from_index(actions[row]))
        seen = batch.step(actions)
        for row, game in enumerate(games):
            assert (seen.done[row], list(seen.scores[row])) == (game.is_over, game.scores)
            if game.is_over:
                ended += 1
                shares = [(seat in game.winners) / len(game.winners) for seat in range(players)]
                rewards = [(players * share - 1) / (players - 1) for share in shares]
                assert list(seen.rewards[row]) == pytest.approx(rewards)
                assert (batch.game(row).round, batch.game(row).scores) == (1, [0] * players)
            else:
                assert not seen.rewards[row].any()
                assert batch.game(row).boards == game.boards


def test_every_row_of_a_large_batch_is_its_own_game_s_and_stays_as_it_was():
    batch, rng = Batch(300, 3, seed=7, first_player=None), np.random.default_rng(0)
    seen = batch.step(random_actions(batch.reset(), rng))
    games = [batch.game(row) for row in range(300)]
    batch.step(random_actions(seen, rng))
    for row, game in enumerate(games):
        assert (seen.to_move[row], list(seen.observation[row])) == (game.to_move, described(game))
        assert list(np.flatnonzero(seen.action_mask[row])) == [m.index for m in game.legal_moves()]


def test_a_seed_repeats_and_so_does_a_copy():
    batch, other = Batch(8, seed=7), Batch(8, seed=8)
    seen = batch.reset()
    assert len({batch.game(row).factories for row in range(8)}) == 8
    twins = copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))
    expected = trace(batch, seen)
    assert [trace(twin, seen) for twin in twins] == [expected] * 2
    assert trace(other, other.reset()) != expected == trace(other, other.reset(seed=7))


def test_the_first_player_can_be_drawn():
    assert set(Batch(64, 3, seed=1, first_player=None).reset().to_move) == {0, 1, 2}
    assert set(Batch(64, 3, seed=1, first_player=2).reset().to_move) == {2}


def test_a_game_s_copy_does_not_know_the_deals():
    batch = Batch(1, seed=1)
    batch.reset()
    game = batch.game(0)
    while game.legal_moves():
        game.play(game.legal_moves()[0])
    assert (game.phase, batch.game(0).round) == (Phase.DEAL, 1)


@pytest.mark.parametrize("wrong", [-1, 299, 324, 325, 2**40])
def test_an_illegal_action_names_its_game_and_changes_nothing(wrong):
    batch, fresh = Batch(5, seed=7), Batch(5, seed=7)
    seen = batch.reset()
    actions = seen.action_mask.argmax(axis=1)
    actions[3] = wrong
    with pytest.raises(IllegalMove, match=f"game 3, action {wrong}: "):
        batch.step(actions)
    assert trace(batch, seen) == trace(fresh, fresh.reset())


def test_actions_of_another_shape_or_kind_are_refused():
    batch = Batch(2)
    with pytest.raises(RuntimeError, match="reset"):
        batch.step([0, 0])
    actions = batch.reset().action_mask.argmax(axis=1)
    with pytest.raises(ValueError, match="shape"):
        batch.step(actions[:1])
    with pytest.raises(TypeError, match="integers"):
        batch.step(actions / 1)
    assert list(batch.step(actions.astype(np.uint16)).to_move) == [1, 1]


def test_it_needs_only_numpy():
    program = """if True:
        import sys
        sys.modules.update(gymnasium=None, pettingzoo=None)
        from azul.env import Batch, observe
        print(Batch(2).reset().observation.shape)
        from azul.env import env
    """
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == "(2, 371)\n"
    assert 'pip install "azul-arena[env]"' in done.stderr
