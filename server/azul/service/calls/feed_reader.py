"""A place in the feed, and the entries that follow it.

The store keeps a row for each commit, which names its events by spans, or the match that it
deleted. A cursor names a row, and says how many of that row's entries are read.
"""

import math
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple
from zlib import crc32

from azul.service.errors import ApiError
from azul.service.live.lobby import Lobby
from azul.store import EventRow, FeedRow, OpenTurn, Span
from azul.v1 import event_pb2, match_pb2
from azul.v1 import feed_pb2 as pb

_EVENT_KINDS = event_pb2.Event.DESCRIPTOR.oneofs_by_name["kind"].fields
KINDS = {"deleted", *(kind.name for kind in _EVENT_KINDS)}

_BATCH = 500  # entries; all that a slow reader holds
_PASSED_AT_ONCE = 50_000  # rows of deleted matches, in one query
_CURSOR = re.compile(r"([0-9a-f]+)-([0-9]{1,18})-([0-9]{1,9})")


class _Place(NamedTuple):
    name: str  # of its database and its row
    position: int  # of the row; 0 is before the first
    read: int

    def __str__(self) -> str:
        return f"{self.name}-{self.position}-{self.read}"


class _Step(NamedTuple):
    """What one entry tells of, and the place after it."""

    place: _Place
    key: int
    number: int  # of the event
    deleted: str | None


class FeedReader:
    def __init__(
        self, lobby: Lobby, peer: str, labels: Mapping[str, str], kinds: Collection[str]
    ) -> None:
        self._store, self._long_work, self._peer = lobby.store, lobby.long_work, peer
        self._labels, self._kinds = labels, kinds
        self._place = _Place(lobby.store.identity, 0, 0)
        self.is_at_end = False  # as of the last `read`

    @property
    def cursor(self) -> str:
        return str(self._place)

    async def go_to(self, cursor: str) -> None:
        parts = _CURSOR.fullmatch(cursor)
        if parts is None:
            raise ApiError("INVALID_CURSOR", "`after` is not a cursor of the feed")
        self._place = _Place(parts[1], int(parts[2]), int(parts[3]))
        rows = await self._rows_from_here(1)
        if self._place.position == 0 and rows and rows[0].position > 1:
            raise _lost_cursor()  # it is from before the first row, which is gone

    async def go_to_end(self) -> None:
        for row in await self._store.feed(await self._store.feed_end() - 1, 1):
            self._place = _Place(self._name_of(row), row.position, len(_events_in(row)))

    async def read(self) -> list[pb.FeedEntry]:
        """Moves on by a batch, and returns those of its entries that are wanted and still exist."""
        steps = await self._next_steps()
        self.is_at_end = len(steps) < _BATCH
        if not steps:
            return []
        heads = await self._store.heads({step.key for step in steps})
        headers = {head.key: (head.id, match_pb2.Match.FromString(head.header)) for head in heads}
        wanted = {key for key, (_, header) in headers.items() if self._has_labels(header)}
        events = await self._events_of([s for s in steps if s.key in wanted and not s.deleted])
        entries = []
        async for step in self._long_work.in_slices(steps, self._peer):
            if step.deleted:
                entry = pb.FeedEntry(match_id=step.deleted, deleted=True)
            elif event := events.get((step.key, step.number)):
                entry = _entry(event, *headers[step.key])
            else:
                continue
            if (entry.event.WhichOneof("kind") or "deleted") in self._kinds:
                entry.cursor = str(step.place)
                entries.append(entry)
        self._place = steps[-1].place
        if not (heads or entries or self.is_at_end):
            await self._pass_over_deleted_matches()
        return entries

    async def _next_steps(self) -> list[_Step]:
        """A row has from one entry to thousands, so it asks for more rows until it has enough."""
        for count in (8, 64, _BATCH + 1):
            rows, steps = await self._rows_from_here(count), list[_Step]()
            for row in rows:
                steps += self._unread_steps_in(row)
                if len(steps) >= _BATCH:
                    return steps[:_BATCH]
            if len(rows) < count:
                break
        return steps

    def _unread_steps_in(self, row: FeedRow) -> list[_Step]:
        name = self._name_of(row)
        read = self._place.read if row.position == self._place.position else 0
        unread = _events_in(row)[read : read + _BATCH]
        return [
            _Step(_Place(name, row.position, count), key, number, row.deleted)
            for count, (key, number) in enumerate(unread, read + 1)
        ]

    async def _rows_from_here(self, count: int) -> list[FeedRow]:
        """They begin with the cursor's own row, which shows that nothing after it is lost."""
        place = self._place
        rows = await self._store.feed(place.position - 1, count)
        if place.position == 0 and place.name == self._store.identity:
            return rows
        if rows and (rows[0].position, self._name_of(rows[0])) == (place.position, place.name):
            return rows
        raise _lost_cursor()

    async def _events_of(self, steps: list[_Step]) -> dict[tuple[int, int], EventRow]:
        """A match's steps have no gaps, so one span holds them."""
        first = {step.key: step.number for step in reversed(steps)}
        last = {step.key: step.number for step in steps}
        spans = [Span(key, first[key] - 1, last[key]) for key in last]
        events = await self._store.events(spans) if spans else []
        return {(event.key, event.number): event for event in events}

    async def _pass_over_deleted_matches(self) -> None:
        """The database finds the end of such a stretch far faster than reading it would."""
        start, end = self._place.position - 1, await self._store.feed_end()
        for after in range(start, end, _PASSED_AT_ONCE):
            if found := await self._store.next_in_feed(after, after + _PASSED_AT_ONCE):
                for row in await self._store.feed(found - 1, 1):
                    if row.position > self._place.position:
                        self._place = _Place(self._name_of(row), row.position, 0)
                return

    def _has_labels(self, header: match_pb2.Match) -> bool:
        return all(header.labels.get(key) == value for key, value in self._labels.items())

    def _name_of(self, row: FeedRow) -> str:
        """A restored database uses the positions of the lost rows again, but not their salts."""
        checksum = crc32(str(list(map(tuple, row.spans))).encode(), row.salt or 0)
        return f"{self._store.identity}{checksum:08x}"


def _lost_cursor() -> ApiError:
    return ApiError(
        "INVALID_CURSOR",
        "`after` is older than what the feed keeps, or is a cursor of another database, or of"
        " one that was restored since: start again with an empty one",
    )


def _events_in(row: FeedRow) -> list[tuple[int, int]]:
    """The key and the event's number for each of its entries. A deletion has the number 0."""
    if row.deleted:
        return [(row.spans[0].key, 0)]
    return [(key, n) for key, after, last in row.spans for n in range(after + 1, last + 1)]


def _entry(event: EventRow, match_id: str, header: match_pb2.Match) -> pb.FeedEntry:
    player_ids = [seat.player_id for seat in header.seats]
    entry = pb.FeedEntry(match_id=match_id, labels=header.labels, player_ids=player_ids)
    entry.event.ParseFromString(event.event)
    turn = OpenTurn.unpack(event.turn)
    entry.turn = turn.number
    if turn.seat is not None:
        entry.to_move, entry.player_id = turn.seat, player_ids[turn.seat]
    if turn.deadline < math.inf:
        entry.deadline.FromMilliseconds(int(turn.deadline * 1000))
    return entry
