"""`WatchFeed` and `PollFeed`: every event of every match, in the order of their commits."""

import asyncio
import math
import re
from collections.abc import AsyncGenerator
from contextlib import suppress
from zlib import crc32

from azul.service.access.keys import Caller
from azul.service.errors import ApiError, invalid
from azul.service.live.listener import Listener
from azul.service.live.lobby import Lobby
from azul.store import EventRow, FeedRow, OpenTurn, Span
from azul.v1 import feed_pb2 as pb
from azul.v1 import match_pb2

_BATCH = 500  # all that a slow reader holds
_ROWS = 100
_POLL_SECONDS, _LONGEST_POLL = 25.0, 60.0
_CURSOR = re.compile(r"[0-9a-f]+-([0-9]{1,18})-([0-9]{1,9})")


async def watch_feed(
    lobby: Lobby, request: pb.WatchFeedRequest, caller: Caller
) -> AsyncGenerator[pb.WatchFeedResponse]:
    reader = await _FeedReader.after(lobby, request.after, caller)
    with lobby.quotas.streams.holding(caller.peer):
        while True:
            for entry in await reader.next(math.inf):
                yield pb.WatchFeedResponse(entry=entry)


async def poll_feed(
    lobby: Lobby, request: pb.PollFeedRequest, caller: Caller
) -> pb.PollFeedResponse:
    reader = await _FeedReader.after(lobby, request.after, caller)
    seconds = request.wait_seconds if request.HasField("wait_seconds") else _POLL_SECONDS
    if not seconds >= 0:
        raise invalid("`wait_seconds` must be 0 or more")
    with lobby.quotas.streams.holding(caller.peer):
        return pb.PollFeedResponse(entries=await reader.next(min(seconds, _LONGEST_POLL)))


class _FeedReader:
    """A place in the feed: a row's position, and how many entries of that row are read."""

    def __init__(self, lobby: Lobby, peer: str, position: int, read: int) -> None:
        self._lobby, self._peer = lobby, peer
        self._position, self._read = position, read

    @staticmethod
    async def after(lobby: Lobby, cursor: str, caller: Caller) -> "_FeedReader":
        if not lobby.keys.is_admin(caller):
            raise ApiError("ADMIN_KEY_REQUIRED", "the feed takes the admin key")
        if not cursor:
            return _FeedReader(lobby, caller.peer, 1, 0)
        parts = _CURSOR.fullmatch(cursor)
        if parts is None:
            raise ApiError("INVALID_CURSOR", "`after` is not a cursor of the feed")
        rows = await lobby.store.feed(int(parts[1]) - 1, 1)
        if not rows or not cursor.startswith(_name_of(rows[0], lobby.store.identity)):
            cause = "`after` is a cursor of another database, or from before this one was restored"
            raise ApiError("INVALID_CURSOR", f"{cause}: start again with an empty one")
        return _FeedReader(lobby, caller.peer, int(parts[1]), int(parts[2]))

    async def next(self, seconds: float) -> list[pb.FeedEntry]:
        """Waits that long at most. What is there already is always returned."""
        loop, news = asyncio.get_running_loop(), asyncio.Event()
        give_up_at = loop.time() + seconds
        with self._lobby.feed_readers.listening(news.set) as listener:
            while True:
                news.clear()
                entries = await self._read_on(listener)
                if entries or loop.time() >= give_up_at:
                    return entries
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(give_up_at - loop.time(), _LONGEST_POLL)):
                        await news.wait()

    async def _read_on(self, listener: Listener) -> list[pb.FeedEntry]:
        """Passes over the events of deleted matches, until it has entries or is at the end."""
        while True:
            listener.check()
            self._lobby.require_open()
            await self._lobby.long_work.give_way()
            place = self._position, self._read
            entries = await self._read_batch()
            if entries or place == (self._position, self._read):
                return entries

    async def _read_batch(self) -> list[pb.FeedEntry]:
        store = self._lobby.store
        spans, cursors, deletion = await self._next_spans()
        events = await store.events(spans) if spans else []
        heads = await store.heads({event[0] for event in events}) if events else []
        headers = {head.key: (head.id, match_pb2.Match.FromString(head.header)) for head in heads}
        entries = [
            _entry(event, cursors[event[:2]], *headers[event[0]])
            async for event in self._lobby.long_work.in_slices(events, self._peer)
            if event[0] in headers
        ]
        return entries if deletion is None else [*entries, deletion]

    async def _next_spans(
        self,
    ) -> tuple[list[Span], dict[tuple[int, int], str], pb.FeedEntry | None]:
        """Moves on by up to a batch, or to a deletion. Each event's cursor is found by its match's
        key and its number."""
        store = self._lobby.store
        spans: list[Span] = []
        cursors: dict[tuple[int, int], str] = {}
        for row in await store.feed(self._position - 1, _ROWS):
            if row.position != self._position:
                self._position, self._read = row.position, 0
            name = _name_of(row, store.identity)
            if row.deleted and not self._read:
                self._read = 1
                return (
                    spans,
                    cursors,
                    pb.FeedEntry(cursor=f"{name}1", match_id=row.deleted, deleted=True),
                )
            skip = self._read
            for key, after, last in row.spans:
                after, skip = after + skip, max(0, skip - (last - after))
                last = min(last, after + _BATCH - 1 - len(cursors))
                if after < last:
                    spans.append((key, after, last))
                for number in range(after + 1, last + 1):
                    self._read += 1
                    cursors[key, number] = f"{name}{self._read}"
                if len(cursors) == _BATCH - 1:  # which leaves room for a deletion
                    return spans, cursors, None
        return spans, cursors, None


def _name_of(row: FeedRow, identity: str) -> str:
    """How a cursor in this row begins. It has a checksum, since a restored database uses the
    positions of the lost rows again."""
    checksum = crc32(str(list(map(tuple, row.spans))).encode(), row.salt or 0)
    return f"{identity}{checksum:08x}-{row.position}-"


def _entry(event: EventRow, cursor: str, match_id: str, header: match_pb2.Match) -> pb.FeedEntry:
    player_ids = [seat.player_id for seat in header.seats]
    entry = pb.FeedEntry(
        cursor=cursor, match_id=match_id, labels=header.labels, player_ids=player_ids
    )
    entry.event.ParseFromString(event[2])
    if event[5] is not None:  # the first schema kept no turn beside an event
        turn = OpenTurn.unpack(event[5])
        entry.turn = turn.number
        if turn.seat is not None:
            entry.to_move, entry.player_id = turn.seat, player_ids[turn.seat]
        if turn.deadline < math.inf:
            entry.deadline.FromMilliseconds(int(turn.deadline * 1000))
    return entry
