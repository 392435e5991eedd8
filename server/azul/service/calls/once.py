"""How a repeated request is told from a new one."""

from collections.abc import Callable
from hashlib import sha256

from azul.service.access.keys import request_hash
from azul.service.errors import ApiError
from azul.service.live.draft import Draft


class Once:
    """A change that is made at most once for a request id, which is stored with its event.

    `what` is all that the request asks. Its hash is stored after the id's, so that the same id
    with another request can be refused. `token` is the hash of a token that the event gives a seat.
    Request ids are the managers', unless `by` names another, such as by a seat's token.
    """

    def __init__(
        self,
        change: Callable[[Draft], None],
        request_id: str,
        *what: object,
        token: bytes | None = None,
        by: str = "",
    ) -> None:
        self._change, self._token = change, token
        self._id = b"c" + request_hash(by, request_id) if request_id else b""
        self._asked = self._id and self._id + sha256(repr(what).encode()).digest()[:8]

    def __call__(self, draft: Draft) -> int:
        """Returns the number of the event that the change adds, or added the first time."""
        if self._asked in draft.requests:
            return draft.requests[self._asked]
        if self._id and any(earlier.startswith(self._id) for earlier in draft.requests):
            raise ApiError("REQUEST_ID_REUSED", "this request id was used for another change")
        number = len(draft.match.log) + 1
        self._change(draft)
        if len(draft.match.log) >= number:
            draft.note(number, self._asked or None, self._token)
        return number
