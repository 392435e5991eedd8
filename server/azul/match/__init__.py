"""The referee: seats, turns, clocks and the log. It does no I/O, and time is passed in."""

from azul.match.clock import NO_CLOCK, Clock
from azul.match.fallback import fallback_move
from azul.match.log import Chooser, Dealt, Ended, Entry, Forfeited, Joined, Moved, Started
from azul.match.records import match_from_record, record_of
from azul.match.referee import Match, Refused, Settings
from azul.match.result import Result

__all__ = [
    "NO_CLOCK",
    "Chooser",
    "Clock",
    "Dealt",
    "Ended",
    "Entry",
    "Forfeited",
    "Joined",
    "Match",
    "Moved",
    "Refused",
    "Result",
    "Settings",
    "Started",
    "fallback_move",
    "match_from_record",
    "record_of",
]
