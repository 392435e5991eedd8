"""The rules of Azul: games, moves, deals and records. See docs/reference/python.md."""

from azul.rules import _game
from azul.rules._boards import FLOOR_COSTS, WALL_PATTERN, Layout
from azul.rules._chance import bot_seed, new_secret, secret_from_seed, secret_hash
from azul.rules._game import Game
from azul.rules._move import ALL_MOVES, MOVE_COUNT, Move
from azul.rules._options import RULE_OPTIONS as RULE_OPTIONS
from azul.rules._options import Rules
from azul.rules._record import Record, read_records
from azul.rules._sentences import describe_deal, describe_effect, describe_move, describe_rules
from azul.rules._text import render_text
from azul.rules._values import (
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
    SpecialEffect,
    Step,
    WallTiled,
    Warned,
)

COMPILED: bool = not _game.__file__.endswith((".py", ".pyc"))

__all__ = [
    "ALL_MOVES",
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
    "Layout",
    "LineDropped",
    "LineReturned",
    "MalformedMove",
    "Move",
    "Phase",
    "Record",
    "RecordError",
    "RoundEnded",
    "Rules",
    "SpecialEffect",
    "Step",
    "WallTiled",
    "Warned",
    "bot_seed",
    "describe_deal",
    "describe_effect",
    "describe_move",
    "describe_rules",
    "new_secret",
    "read_records",
    "render_text",
    "secret_from_seed",
    "secret_hash",
]
