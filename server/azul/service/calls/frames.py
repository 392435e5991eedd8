"""A reader's way through a match's log, as frames: each event with the state just after it."""

from azul.match import Match
from azul.service.errors import ApiError, invalid
from azul.service.live.live_match import LiveMatch
from azul.v1.event_pb2 import Frame
from azul.wire.state import state_bytes
from azul.wire.writers import BinaryWriter

_MOST_STATES = 4096  # about 2 MB

# The states that were last asked for, by match id and event number. A log only grows, so they
# never change, and a crowd of readers builds each of them once.
_states: dict[tuple[str, int], bytes] = {}


class Cursor:
    """A reader's place in a log. It reads by number, so it can't skip an event."""

    def __init__(
        self, live: LiveMatch, after: int, with_state: bool, until_rematch: bool = False
    ) -> None:
        if after < 0:
            raise invalid("`after` can't be negative")
        if after > live.last_event:
            message = f"`after` is {after}, but the last event is {live.last_event}"
            raise ApiError("EVENT_OUT_OF_RANGE", message)
        self._live, self._after, self._with_state = live, after, with_state
        self._until_rematch = until_rematch
        self._replayed: Match | None = None

    @property
    def behind(self) -> int:
        """The number of events that are left to read."""
        return self._live.last_event - self._after

    @property
    def finished(self) -> bool:
        match = self._live.match
        if self._until_rematch and match.started and not match.rematch_id:
            return False
        return not self.behind and match.result is not None

    async def fetch(self, count: int) -> list[bytes]:
        """The next events. Pass each of them to `frame`, in order."""
        return await self._live.events(self._after, count) if self.behind else []

    def frame(self, event: bytes) -> bytes:
        """A serialized `Frame`, which is also a `WatchMatchResponse`."""
        self._after += 1
        out = BinaryWriter()
        out.serialized(Frame.EVENT_FIELD_NUMBER, event)
        if self._with_state:
            out.serialized(Frame.STATE_FIELD_NUMBER, self._state())
        return out.finish()

    def _state(self) -> bytes:
        key = (self._live.row.id, self._after)
        state = _states.get(key)
        if state is None:
            if len(_states) >= _MOST_STATES:
                _states.clear()
            state = _states[key] = state_bytes(self._match_so_far().game)
        return state

    def _match_so_far(self) -> Match:
        match = self._live.match
        if not self.behind:
            return match
        if self._replayed is None:
            self._replayed = Match(match.settings)
        for entry in match.log[len(self._replayed.log) : self._after]:
            self._replayed.apply(entry)
        return self._replayed
