"""What passes between processes at every game is pickled by hand, and must lose no field."""

import pickle
from dataclasses import MISSING, fields

import pytest

from azul.games.outcome import ForfeitReport, Outcome, Pairing
from azul.games.thoughts import Thought
from azul.match import Clock, Moved, Result, Settings
from azul.players.entrants.entrant import Entrant
from azul.rules import Game, Move, Rules, secret_from_seed

DEALS = (("BBYR", "KKWW", "RRRB", "YYWK", "BRKW"),)
SETTINGS = Settings(
    2, secret_from_seed(1), Rules.house(), 1, Clock(2, 30), Game().position(), DEALS, 2, 60.0
)
PAIRING = Pairing(
    (Entrant.parse("random"), Entrant.parse("greedy")), SETTINGS, (0.0, 9.0), 3, "set/2"
)
RESULT = Result("forfeit", [3, 4], [0], [1, 2], {1: "timeout"})
REPORT = ForfeitReport(1, "greedy", "timeout", "late", 7, "position", "stderr", "replay", "retry")
THOUGHT = Thought(0, 3, 1.5, "note", "stderr")
OUTCOME = Outcome(
    "record",
    RESULT,
    [0.5, 0.25],
    [0.2, 0.1],
    [4, 3],
    [REPORT],
    [THOUGHT],
    [REPORT],
    [{"tokens": 3}, {}],
    SETTINGS,
    [Moved(0, Move.parse("1B1"), 0.5)],
)


@pytest.mark.parametrize("value", [SETTINGS, PAIRING, OUTCOME], ids=lambda v: type(v).__name__)
def test_every_field_survives(value):
    for field in fields(value):
        default = field.default if field.default_factory is MISSING else field.default_factory()
        assert getattr(value, field.name) != default, "a lost field would not show"
    assert pickle.loads(pickle.dumps(value)) == value
