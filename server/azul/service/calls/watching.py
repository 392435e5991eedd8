"""The calls that read a match's log: `WatchMatch`, `PollEvents` and `Replay`."""

import asyncio
from collections.abc import AsyncGenerator, Iterable

from azul.match import Match, match_from_record
from azul.rules import Record
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.frames import Cursor
from azul.service.errors import invalid
from azul.service.live.lobby import Lobby
from azul.v1 import match_service_pb2 as pb
from azul.wire.matches import frames_of, replay_without_frames
from azul.wire.state import state_to_proto
from azul.wire.writers import BinaryWriter

_WATCH_BATCH = 16  # all that a slow watcher holds
_POLL_BATCH = 500
_POLL_SECONDS, _LONGEST_POLL = 25.0, 60.0
_FRAMES_A_REQUEST = 5  # what reading old events counts as, in the caller's rate
_OVER = pb.PollEventsResponse(over=True).SerializeToString()


async def watch_match(
    lobby: Lobby, request: pb.WatchMatchRequest, caller: Caller
) -> AsyncGenerator[bytes]:
    live = await lobby.readable(request.match_id, request.token, caller)
    cursor = Cursor(live, request.after, request.with_state, request.until_rematch)
    lobby.quotas.rate.charge(caller.peer, cursor.behind / _FRAMES_A_REQUEST)
    with lobby.quotas.streams.holding(caller.peer), live.listening(token=request.token) as listener:
        while not cursor.finished:
            listener.check()
            if not cursor.behind:
                await listener.wait()
                continue
            if cursor.behind > _WATCH_BATCH:
                await lobby.long_work.give_way()
            for event in await cursor.fetch(_WATCH_BATCH):
                yield cursor.frame(event)


async def poll_events(lobby: Lobby, request: pb.PollEventsRequest, caller: Caller) -> bytes:
    live = await lobby.readable(request.match_id, request.token, caller)
    cursor = Cursor(live, request.after, request.with_state, request.until_rematch)
    seconds = request.wait_seconds if request.HasField("wait_seconds") else _POLL_SECONDS
    if not seconds >= 0:
        raise invalid("`wait_seconds` must be 0 or more")
    if seconds and not cursor.behind and not cursor.finished:
        with (
            lobby.quotas.streams.holding(caller.peer),
            live.listening(token=request.token) as listener,
        ):
            timer = asyncio.get_running_loop().call_later(
                min(seconds, _LONGEST_POLL), listener.wake
            )
            try:
                await listener.wait()
            finally:
                timer.cancel()
            listener.check()
    events = await cursor.fetch(_POLL_BATCH)
    lobby.quotas.rate.charge(caller.peer, len(events) / 10)
    field = pb.PollEventsResponse.FRAMES_FIELD_NUMBER
    frames = await _as_field(lobby, field, map(cursor.frame, events), caller)
    return frames + _OVER if cursor.finished else frames


async def replay(lobby: Lobby, request: pb.ReplayRequest, caller: Caller) -> bytes:
    frames: Iterable[bytes]
    if request.WhichOneof("source") is None:
        lobby.keys.admit(caller)
        raise invalid("give `match_id` or `record`")
    if request.WhichOneof("source") == "record":
        lobby.keys.admit(caller)  # a seat's token stands in for the key only in its own match
        record, match = await lobby.long_work.in_thread(lambda: _read(request.record), caller.peer)
        response, frames = replay_without_frames(record, match), frames_of(match)
    else:
        live = await lobby.readable(request.match_id, request.token, caller)
        match, cursor = live.match, Cursor(live, 0, with_state=True)
        for_creator = lobby.is_manager(live, request.token, caller)
        response = pb.ReplayResponse(
            match=live.snapshot(lobby.clock.now(), for_creator=for_creator)
        )
        state_to_proto(match.settings.new_game(), response.start)
        frames = map(cursor.frame, await cursor.fetch(len(match.log)))
    # Before the work, so that an address can't have many long replays under way at once.
    lobby.quotas.rate.charge(caller.peer, len(match.log) / _FRAMES_A_REQUEST)
    field = pb.ReplayResponse.FRAMES_FIELD_NUMBER
    return response.SerializeToString() + await _as_field(lobby, field, frames, caller)


def _read(text: str) -> tuple[Record, Match]:
    record = fields.record(text)
    return record, match_from_record(record, record.secret or b"")


async def _as_field(lobby: Lobby, number: int, frames: Iterable[bytes], caller: Caller) -> bytes:
    """The frames as a repeated field. Added to a serialized message, it becomes a part of it."""
    out = BinaryWriter()
    async for frame in lobby.long_work.in_slices(frames, caller.peer):
        out.serialized(number, frame)
    return out.finish()
