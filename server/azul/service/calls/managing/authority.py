"""Who may manage a match, and how a repeated request is told from a new one."""

from collections.abc import Callable
from hashlib import sha256

from azul.service.access.keys import Caller, hash_of, request_hash
from azul.service.errors import ApiError
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1.event_pb2 import Event


def manager_of(lobby: Lobby, live: LiveMatch, creator_token: str, caller: Caller) -> str:
    """Who the caller is, in words. Refuses anyone but the creator and the admin."""
    if hash_of(creator_token) == live.row.creator:
        return "its creator"
    if lobby.keys.is_admin(caller):
        return "an admin"
    raise ApiError("WRONG_TOKEN", "this takes the creator's token or the admin key")


class Once:
    """Makes a manager's change at most once for its request id, which is stored with its event.

    `what` is all that the request asks. Its hash is stored after the id's, so that the same id
    with another request can be refused.
    """

    def __init__(self, request_id: str, *what: object) -> None:
        self._id = b"c" + request_hash("", request_id) if request_id else b""
        self.asked = self._id + sha256(repr(what).encode()).digest()[:8] if request_id else None

    def run(self, draft: Draft, act: Callable[[], None], token: bytes | None = None) -> int:
        """Returns the number of the event that `act` adds, or added the first time."""
        if self.asked in draft.requests:
            return draft.requests[self.asked]
        if self._id and any(earlier.startswith(self._id) for earlier in draft.requests):
            raise ApiError("REQUEST_ID_REUSED", "this request id was used for another change")
        number = len(draft.match.log) + 1
        act()
        if len(draft.match.log) >= number:
            draft.note(number, self.asked, token)
        return number


async def event_of(live: LiveMatch, number: int) -> Event:
    return Event.FromString((await live.events(number - 1, 1))[0])
