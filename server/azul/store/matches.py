"""Rows as a match."""

from collections.abc import Iterable

from google.protobuf.message import DecodeError

from azul.match import Match, Settings
from azul.store.database import EventRow, MatchRow
from azul.store.files import StoreError
from azul.v1 import event_pb2, match_pb2
from azul.wire.events import entry_from_proto
from azul.wire.settings import clock_from_proto, rules_from_proto


def settings_of(row: MatchRow) -> Settings:
    header = match_pb2.Match.FromString(row.header)
    rules, clock = rules_from_proto(header.rules), clock_from_proto(header.clock)
    deals = tuple(tuple(tiles.strip("-") for tiles in deal.split()) for deal in header.deals)
    players, first = len(header.seats), header.first_player
    return Settings(players, row.secret, rules, first, clock, row.position, deals)


def stored_match(row: MatchRow, log: Iterable[EventRow]) -> Match:
    """Replays a log under the rules. Raises `StoreError` if it could not have been played."""
    try:
        match = Match(settings_of(row))
        for number, (_, _, data, _, _) in enumerate(log, 1):
            event = event_pb2.Event.FromString(data)
            if event.number != number:
                raise ValueError(f"event {number} is missing")
            match.apply(entry_from_proto(event))
    except (DecodeError, LookupError, TypeError, ValueError) as error:
        raise StoreError(f"match {row.id} is damaged: {error}") from error
    return match
