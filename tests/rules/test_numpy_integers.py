"""A bot that computes with numpy hands the rules numpy's integers."""

import numpy as np
import pytest

from azul.rules import Game, Move, Rules, bot_seed, secret_from_seed

CALLS = {
    "from_index": lambda n: Move.from_index(n(17)),
    "take": lambda n: Move.take(n(1), n(2), n(3)),
    "place": lambda n: Move.place(n(1), n(2)),
    "Game": lambda n: Game(n(3), seed=n(7), first_player=n(2)),
    "Rules": lambda n: str(Rules(max_rounds=n(9))),
    "board": lambda n: Game(seed=7).board(n(1)),
    "playout": lambda n: Game(seed=7).playout(n(5)),
    "public_copy": lambda n: Game(manual_deals=True).public_copy(n(5)),
    "from_position": lambda n: Game.from_position(Game(manual_deals=True).position(), seed=n(5)),
    "sample_deal": lambda n: Game(seed=7).sample_deal(n(5)),
    "bot_seed": lambda n: bot_seed(secret_from_seed(n(7)), n(1)),
    "source_count": lambda n: Game(seed=7).source_count(n(0), n(0)),
}


@pytest.mark.parametrize("call", CALLS)
def test_a_numpy_integer_is_taken_as_that_number_and_a_float_is_not(call):
    for kind in (np.int64, np.int32, np.uint8):
        assert CALLS[call](kind) == CALLS[call](int)
    with pytest.raises((TypeError, ValueError)):
        CALLS[call](np.float64)
