"""The referee: seats, turns, clocks and the log. It does no I/O, and time is passed in."""

from azul.match.answers import Answer, SeatFailure, late, unready
from azul.match.clock import NO_CLOCK, Clock
from azul.match.fallback import fallback_move
from azul.match.log import (
    Dealt,
    Ended,
    Entry,
    Erased,
    Forfeited,
    Joined,
    Left,
    Offered,
    Paused,
    Reassigned,
    Rematched,
    Resumed,
    Revoked,
    Started,
    TakenBack,
    TimeAdded,
    Warned,
)
from azul.match.moved import Chooser, Moved
from azul.match.records import match_from_record, record_of, record_text
from azul.match.referee import Match
from azul.match.refused import Refused
from azul.match.result import Result
from azul.match.settings import Settings
from azul.match.settling import settle

__all__ = [
    "NO_CLOCK",
    "Answer",
    "Chooser",
    "Clock",
    "Dealt",
    "Ended",
    "Entry",
    "Erased",
    "Forfeited",
    "Joined",
    "Left",
    "Match",
    "Moved",
    "Offered",
    "Paused",
    "Reassigned",
    "Refused",
    "Rematched",
    "Result",
    "Resumed",
    "Revoked",
    "SeatFailure",
    "Settings",
    "Started",
    "TakenBack",
    "TimeAdded",
    "Warned",
    "fallback_move",
    "late",
    "match_from_record",
    "record_of",
    "record_text",
    "settle",
    "unready",
]
