"""A reader's way through a match's log, as frames: each event with the state just after it."""

from collections.abc import Awaitable

from azul.match import Match
from azul.service.calls.view import View
from azul.service.errors import ApiError, invalid
from azul.v1.event_pb2 import Frame
from azul.v1.match_service_pb2 import PollEventsRequest, WatchMatchRequest
from azul.wire.events import text_field
from azul.wire.state import state_bytes
from azul.wire.writers import BinaryWriter

WatchRequest = WatchMatchRequest | PollEventsRequest

_MOST_FRAMES = 4096  # about 3 MB

# The frames that were last asked for, by all that they depend on, so that a crowd of readers builds
# each of them once.
_frames: dict[tuple[str, int, bytes, bool, bool], bytes] = {}


class Cursor:
    """A reader's place in a log. It reads by number, so it can't skip an event."""

    __slots__ = ("_after", "_replayed", "_revision", "_view", "_with_state", "_with_text")

    def __init__(
        self, view: View, after: int, *, with_state: bool = False, with_text: bool = False
    ) -> None:
        if after < 0:
            raise invalid("`after` can't be negative")
        if after > view.last_event:
            message = f"`after` is {after}, but the last event is {view.last_event}"
            raise ApiError("EVENT_OUT_OF_RANGE", message)
        self._view, self._after = view, after
        self._with_state, self._with_text = with_state, with_text
        self._replayed: Match | None = None
        self._revision = 0  # of the match when that was begun; an erasure since changes its names

    @property
    def behind(self) -> int:
        """The number of events that are left to read."""
        return self._view.last_event - self._after

    def fetch(self, count: int) -> Awaitable[list[bytes]]:
        """The next events. Pass each of them to `event` or to `frame`, in order."""
        return self._view.events(self._after, count)

    def event(self, event: bytes) -> bytes:
        """Moves on by this event, and returns it as the reader asked for it."""
        if self._with_text:
            event += text_field(self._match_so_far(), self._view.live.match.log[self._after])
        self._after += 1
        return event

    def frame(self, event: bytes) -> bytes:
        """`event`, as a serialized `Frame`, which is also a `WatchMatchResponse`."""
        live = self._view.live
        key = (live.row.id, live.revision, event, self._with_state, self._with_text)
        if frame := _frames.get(key):
            self._after += 1
            return frame
        out = BinaryWriter()
        out.serialized(Frame.EVENT_FIELD_NUMBER, self.event(event))
        if self._with_state:
            out.serialized(Frame.STATE_FIELD_NUMBER, state_bytes(self._match_so_far().game))
        if len(_frames) >= _MOST_FRAMES:
            _frames.clear()
        frame = _frames[key] = out.finish()
        return frame

    def _match_so_far(self) -> Match:
        match, revision = self._view.live.match, self._view.live.revision
        if self._after == len(match.log):
            return match
        if self._replayed is None or self._revision != revision:
            self._replayed, self._revision = Match(match.settings), revision
        for entry in match.log[len(self._replayed.log) : self._after]:
            self._replayed.apply(entry)
        return self._replayed


class Watch(Cursor):
    """A cursor that knows when its reader has had all that it asked for."""

    __slots__ = ("_not_this_rematch",)

    def __init__(self, view: View, request: WatchRequest, not_this_rematch: str | None) -> None:
        """It goes on until the match has another rematch than that one, unless that is None."""
        with_state, with_text = request.with_state, request.with_text
        super().__init__(view, request.after, with_state=with_state, with_text=with_text)
        self._not_this_rematch = not_this_rematch

    @property
    def finished(self) -> bool:
        match = self._view.live.match
        if match.result is None or self.behind:
            return False
        return not match.started or match.rematch_id != self._not_this_rematch
