"""Rows as a match."""

from collections.abc import AsyncIterator, Iterable

from google.protobuf.message import DecodeError

from azul.match import Match, Settings
from azul.store.protocol import MatchDamaged, Store
from azul.store.rows import EventRow, MatchRow
from azul.v1 import event_pb2, match_pb2
from azul.wire.events import entry_from_proto
from azul.wire.settings import clock_from_proto, rules_from_proto

_DAMAGE = (DecodeError, LookupError, TypeError, ValueError)


async def all_ids(store: Store) -> AsyncIterator[str]:
    """Oldest first, and in short reads, which hold up no server."""
    key = 0
    while page := await store.ids(key, 1000):
        key = page[-1][0]
        for _, match_id in page:
            yield match_id


def settings_of(row: MatchRow) -> Settings:
    header = match_pb2.Match.FromString(row.header)
    rules, clock = rules_from_proto(header.rules), clock_from_proto(header.clock)
    deals = tuple(tuple(tiles.strip("-") for tiles in deal.split()) for deal in header.deals)
    players, first = len(header.seats), header.first_player
    leniency = header.warnings, header.policy.first_move_seconds
    return Settings(players, row.secret, rules, first, clock, row.position, deals, *leniency)


def stored_match(row: MatchRow, log: Iterable[EventRow]) -> Match:
    """Replays a log under the rules. Raises `MatchDamaged` if it could not have been played."""
    try:
        match = Match(settings_of(row))
    except _DAMAGE as error:
        raise _damaged(row.id, error) from error
    apply_events(match, row.id, log)
    return match


def apply_events(match: Match, match_id: str, events: Iterable[EventRow]) -> None:
    """Adds the events that follow the match's last."""
    try:
        for row in events:
            event = event_pb2.Event.FromString(row.event)
            if event.number != len(match.log) + 1:
                raise ValueError(f"event {len(match.log) + 1} is missing")
            match.apply(entry_from_proto(event))
    except _DAMAGE as error:
        raise _damaged(match_id, error) from error


def _damaged(match_id: str, error: Exception) -> MatchDamaged:
    return MatchDamaged(f"match {match_id} is damaged: {error}")
