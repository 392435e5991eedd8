"""The rules of Azul: games, moves, deals and records. See docs/reference/python.md."""

from azul.rules import _game
from azul.rules._chance import bot_seed, new_secret, secret_from_seed, secret_hash
from azul.rules._game import Game
from azul.rules._move import MOVE_COUNT, Move
from azul.rules._options import RULE_OPTIONS as RULE_OPTIONS
from azul.rules._options import Rules
from azul.rules._record import Record, read_records
from azul.rules._values import (
    FLOOR_COSTS,
    WALL_PATTERN,
    Board,
    BonusScored,
    Color,
    Effect,
    Ending,
    FloorScored,
    Forfeit,
    IllegalMove,
    LineDropped,
    LineReturned,
    MalformedMove,
    Phase,
    RecordError,
    RoundEnded,
    Step,
    WallTiled,
)

COMPILED: bool = not _game.__file__.endswith((".py", ".pyc"))

__all__ = [
    "COMPILED",
    "FLOOR_COSTS",
    "MOVE_COUNT",
    "WALL_PATTERN",
    "Board",
    "BonusScored",
    "Color",
    "Effect",
    "Ending",
    "FloorScored",
    "Forfeit",
    "Game",
    "IllegalMove",
    "LineDropped",
    "LineReturned",
    "MalformedMove",
    "Move",
    "Phase",
    "Record",
    "RecordError",
    "RoundEnded",
    "Rules",
    "Step",
    "WallTiled",
    "bot_seed",
    "new_secret",
    "read_records",
    "secret_from_seed",
    "secret_hash",
]
