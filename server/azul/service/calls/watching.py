"""`WatchMatch` and `PollEvents`. Both read the stored log by number, so neither can skip."""

import asyncio
from collections.abc import AsyncGenerator

from azul.match import Match
from azul.service.access.keys import Caller
from azul.service.errors import ApiError, invalid
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import event_pb2
from azul.v1 import match_service_pb2 as pb
from azul.wire.state import state_to_proto

_WATCH_BATCH = 32  # all that a slow watcher holds
_POLL_BATCH = 500
_POLL_SECONDS, _LONGEST_POLL = 25.0, 60.0


class _Cursor:
    """A reader's place in a log."""

    def __init__(self, live: LiveMatch, after: int, with_state: bool) -> None:
        if after < 0:
            raise invalid("`after` can't be negative")
        if after > live.last_event:
            message = f"`after` is {after}, but the last event is {live.last_event}"
            raise ApiError("EVENT_OUT_OF_RANGE", message)
        self._live, self._after = live, after
        self._told = Match(live.match.settings) if with_state else None

    @property
    def behind(self) -> bool:
        return self._after < self._live.last_event

    @property
    def finished(self) -> bool:
        return not self.behind and self._live.match.result is not None

    async def fetch(self, count: int) -> list[bytes]:
        """The next events. Pass each to `fill`."""
        return await self._live.events(self._after, count)

    def fill(self, frame: event_pb2.Frame | pb.WatchMatchResponse, event: bytes) -> None:
        self._after += 1
        frame.event.ParseFromString(event)
        if told := self._told:
            for entry in self._live.match.log[len(told.log) : self._after]:
                told.apply(entry)
            state_to_proto(told.game, frame.state)


async def watch_match(
    lobby: Lobby, request: pb.WatchMatchRequest, caller: Caller
) -> AsyncGenerator[pb.WatchMatchResponse]:
    live = await lobby.readable(request.match_id, request.token, caller)
    cursor = _Cursor(live, request.after, request.with_state)
    lobby.quotas.rate.charge(caller.peer, (live.last_event - request.after) / 5)
    with lobby.quotas.streams.holding(caller.peer), live.listening() as listener:
        while not cursor.finished:
            listener.check()
            if not cursor.behind:
                await listener.wait()
                continue
            for event in await cursor.fetch(_WATCH_BATCH):
                response = pb.WatchMatchResponse()
                cursor.fill(response, event)
                yield response


async def poll_events(
    lobby: Lobby, request: pb.PollEventsRequest, caller: Caller
) -> pb.PollEventsResponse:
    live = await lobby.readable(request.match_id, request.token, caller)
    cursor = _Cursor(live, request.after, request.with_state)
    seconds = request.wait_seconds if request.HasField("wait_seconds") else _POLL_SECONDS
    if not seconds >= 0:
        raise invalid("`wait_seconds` must be 0 or more")
    if seconds and not cursor.behind and not cursor.finished:
        with lobby.quotas.streams.holding(caller.peer), live.listening() as listener:
            timer = asyncio.get_running_loop().call_later(
                min(seconds, _LONGEST_POLL), listener.wake
            )
            try:
                await listener.wait()
            finally:
                timer.cancel()
            listener.check()
    response = pb.PollEventsResponse()
    for event in await cursor.fetch(_POLL_BATCH) if cursor.behind else ():
        cursor.fill(response.frames.add(), event)
    lobby.quotas.rate.charge(caller.peer, len(response.frames) / 10)
    response.over = cursor.finished
    return response
