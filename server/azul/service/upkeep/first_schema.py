"""The part of a migration that takes the rules of the game, and so can't be written in SQL.

The first schema kept no turn beside an event, and no summary of an unfinished match.
"""

import math
from contextlib import suppress
from typing import TYPE_CHECKING

from google.protobuf.message import DecodeError

from azul.match import Match
from azul.service.live.describing import listing_of, open_turn_of
from azul.service.live.header import header_of
from azul.store import EventRow, MatchDamaged, OpenTurn, StoredMatch, settings_of, stored_match
from azul.store.matches import apply_events
from azul.store.sqlite.store import SqliteStore
from azul.v1 import match_pb2

if TYPE_CHECKING:
    from azul.store.postgres.store import PostgresStore


async def complete_old_matches(store: "SqliteStore | PostgresStore") -> None:
    """If it is interrupted, the next call goes on."""
    while ids := await store.incomplete(100):
        loaded = [await store.load(match_id) for match_id in ids]
        await store.complete([_completed(stored) for stored in loaded if stored])


def with_turns(stored: StoredMatch) -> list[EventRow]:
    """The log of a match that is not damaged. Play time was 0 when the first schema ended."""
    if not stored.log or stored.log[0].turn:
        return stored.log
    match, log = Match(settings_of(stored.row)), []
    for event in stored.log:
        apply_events(match, stored.row.id, [event])
        turn = open_turn_of(match, 0.0, math.inf)  # nobody knows its deadline of that day
        log.append(event._replace(turn=event.turn or turn.pack()))
    return log


def _completed(stored: StoredMatch) -> tuple[StoredMatch, bytes]:
    try:
        summary = listing_of(stored.row, stored_match(stored.row, stored.log)).summary
    except MatchDamaged:  # it is listed by its id alone, so that the admin can delete it
        blank = OpenTurn(0, 0, None).pack()
        log = [event._replace(turn=blank) for event in stored.log]
        stub = match_pb2.Match(id=stored.row.id)
        with suppress(DecodeError):
            stub.seats.extend(match_pb2.Seat() for _ in header_of(stored.row).seats)
        return stored._replace(log=log), stub.SerializeToString()
    return stored._replace(log=with_turns(stored)), summary
