"""The calls that read a match's log: `WatchMatch`, `PollEvents` and `Replay`."""

from collections.abc import AsyncGenerator, Iterable
from contextlib import nullcontext

from azul.match import Match, match_from_record
from azul.rules import Record
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.authority import view_of
from azul.service.calls.cursor import Cursor, Watch, WatchRequest
from azul.service.calls.view import View, find_rematch, seconds_to_wait
from azul.service.errors import invalid
from azul.service.live.lobby import Lobby
from azul.v1 import match_service_pb2 as pb
from azul.wire.matches import frames_of, replay_without_frames
from azul.wire.state import state_to_proto
from azul.wire.writers import BinaryWriter

_WATCH_BATCH = 16  # all that a slow watcher holds
_POLL_BATCH = 500
_POLL_SECONDS = 25.0
_FRAMES_A_REQUEST = 5  # what reading old events counts as, in the caller's rate
_OVER = pb.PollEventsResponse(over=True).SerializeToString()


async def _begin(lobby: Lobby, request: WatchRequest, caller: Caller) -> tuple[View, Watch]:
    view = await view_of(lobby, request.match_id, request.token, caller)
    if request.with_text:
        lobby.charge_replay(view.live, caller)
    if not request.until_rematch:
        return view, Watch(view, request, None)
    latest = view.live.match.rematch_id
    rematch = await find_rematch(lobby, latest)
    return view, Watch(view, request, None if rematch and not rematch.is_called_off else latest)


async def watch_match(
    lobby: Lobby, request: pb.WatchMatchRequest, caller: Caller
) -> AsyncGenerator[bytes]:
    view, cursor = await _begin(lobby, request, caller)
    lobby.quotas.rate.charge(caller.peer, cursor.behind / _FRAMES_A_REQUEST)
    with lobby.quotas.streams.holding(caller.peer), view.listening() as listener:
        while not cursor.finished:
            listener.check()
            if not (behind := cursor.behind):
                await listener.wait()
                continue
            if behind > _WATCH_BATCH:
                await lobby.long_work.give_way()
            for event in await cursor.fetch(_WATCH_BATCH):
                yield cursor.frame(event)


async def poll_events(lobby: Lobby, request: pb.PollEventsRequest, caller: Caller) -> bytes:
    view, cursor = await _begin(lobby, request, caller)
    asked = request.wait_seconds if request.HasField("wait_seconds") else _POLL_SECONDS
    seconds = min(seconds_to_wait(asked), 0.0 if cursor.behind or cursor.finished else asked)
    with lobby.quotas.streams.holding(caller.peer) if seconds else nullcontext():
        await view.wait(lambda: cursor.behind > 0, seconds)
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
        response = replay_without_frames(record, match)
        frames = frames_of(match, with_text=request.with_text)
    else:
        view = await view_of(lobby, request.match_id, request.token, caller)
        described, match = await view.describe()
        cursor = Cursor(view, 0, with_state=True, with_text=request.with_text)
        response = pb.ReplayResponse()
        response.match.ParseFromString(described)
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
