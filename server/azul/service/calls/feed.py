"""`WatchFeed` and `PollFeed`: every event of every match, in the order of their commits."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress

from azul.service import request_text
from azul.service.access.keys import Caller
from azul.service.calls.feed_reader import KINDS, FeedReader
from azul.service.calls.view import seconds_to_wait
from azul.service.errors import ApiError, invalid
from azul.service.live.lobby import Lobby
from azul.v1 import feed_pb2 as pb

_POLL_SECONDS = 25.0
_CURSOR_SECONDS = 60.0  # how often a watch that hears of no entry is told how far it has come


async def watch_feed(
    lobby: Lobby, request: pb.WatchFeedRequest, caller: Caller
) -> AsyncGenerator[pb.WatchFeedResponse]:
    reader = await _reader_for(lobby, request, caller)
    leaves_some_out = request.from_now or request.labels or request.kinds
    with lobby.quotas.streams.holding(caller.peer):
        entries: list[pb.FeedEntry] = []
        told = ""
        while True:
            if leaves_some_out and not entries and reader.cursor != told:
                yield pb.WatchFeedResponse(cursor=reader.cursor)
            told = reader.cursor
            entries = await _next_entries(lobby, reader, _CURSOR_SECONDS)
            for entry in entries:
                yield pb.WatchFeedResponse(entry=entry)


async def poll_feed(
    lobby: Lobby, request: pb.PollFeedRequest, caller: Caller
) -> pb.PollFeedResponse:
    reader = await _reader_for(lobby, request, caller)
    asked = request.wait_seconds if request.HasField("wait_seconds") else _POLL_SECONDS
    seconds = seconds_to_wait(asked)
    with lobby.quotas.streams.holding(caller.peer):
        entries = await _next_entries(lobby, reader, seconds)
    return pb.PollFeedResponse(entries=entries, cursor=reader.cursor)


async def _reader_for(
    lobby: Lobby, request: pb.WatchFeedRequest | pb.PollFeedRequest, caller: Caller
) -> FeedReader:
    is_open = lobby.config.test_mode and not lobby.config.admin_key
    if not (is_open or lobby.keys.is_admin(caller)):
        raise ApiError("ADMIN_KEY_REQUIRED", "the feed takes the admin key")
    if not KINDS.issuperset(request.kinds):
        raise invalid(f"each of `kinds` must be one of {', '.join(sorted(KINDS))}")
    labels = request_text.labels(request.labels)
    reader = FeedReader(lobby, caller.peer, labels, set(request.kinds) or KINDS)
    if request.after:
        await reader.go_to(request.after)
    elif request.from_now:
        await reader.go_to_end()
    return reader


async def _next_entries(lobby: Lobby, reader: FeedReader, seconds: float) -> list[pb.FeedEntry]:
    """Waits that long at most. What is there already is always returned."""
    loop, news = asyncio.get_running_loop(), asyncio.Event()
    give_up_at = loop.time() + seconds
    with lobby.feed_readers.listening(news.set) as listener:
        while True:
            listener.check()
            lobby.require_open()
            await lobby.long_work.give_way()
            news.clear()
            if entries := await reader.read():
                return entries
            if reader.is_at_end:
                if loop.time() >= give_up_at:
                    return []
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(give_up_at):
                        await news.wait()
