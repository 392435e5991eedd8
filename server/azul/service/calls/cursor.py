"""A reader's way through a match's log, as frames: each event with the state just after it."""

from azul.match import Match
from azul.service.calls.view import View
from azul.service.errors import ApiError, invalid
from azul.v1.event_pb2 import Frame
from azul.wire.events import text_field
from azul.wire.state import state_bytes
from azul.wire.writers import BinaryWriter

_MOST_STATES = 4096  # about 2 MB

# The states that were last asked for, by match id and event number. A log only grows, so they
# never change, and a crowd of readers builds each of them once.
_states: dict[tuple[str, int], bytes] = {}


class Cursor:
    """A reader's place in a log. It reads by number, so it can't skip an event."""

    __slots__ = ("_after", "_replayed", "_view", "_with_state", "_with_text")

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

    @property
    def behind(self) -> int:
        """The number of events that are left to read."""
        return self._view.last_event - self._after

    async def fetch(self, count: int) -> list[bytes]:
        """The next events. Pass each of them to `event` or to `frame`, in order."""
        return await self._view.events(self._after, count)

    def event(self, event: bytes) -> bytes:
        """Moves on by this event, and returns it as the reader asked for it."""
        if self._with_text:
            event += text_field(self._match_so_far(), self._view.live.match.log[self._after])
        self._after += 1
        return event

    def frame(self, event: bytes) -> bytes:
        """`event`, as a serialized `Frame`, which is also a `WatchMatchResponse`."""
        out = BinaryWriter()
        out.serialized(Frame.EVENT_FIELD_NUMBER, self.event(event))
        if self._with_state:
            out.serialized(Frame.STATE_FIELD_NUMBER, self._state())
        return out.finish()

    def _state(self) -> bytes:
        key = (self._view.live.row.id, self._after)
        state = _states.get(key)
        if state is None:
            if len(_states) >= _MOST_STATES:
                _states.clear()
            state = _states[key] = state_bytes(self._match_so_far().game)
        return state

    def _match_so_far(self) -> Match:
        match = self._view.live.match
        if self._after == len(match.log):
            return match
        if self._replayed is None:
            self._replayed = Match(match.settings)
        for entry in match.log[len(self._replayed.log) : self._after]:
            self._replayed.apply(entry)
        return self._replayed
