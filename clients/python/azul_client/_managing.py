"""The calls of an app's backend: managing matches, and the feed."""

# Each method states its result's type; `_call` gives that result, or a coroutine for it.
# mypy: warn-return-any=False

import secrets
from collections.abc import Sequence

from azul.v1 import event_pb2, feed_pb2, match_pb2
from azul.v1 import manage_pb2 as pb2
from azul_client._either import Calling, either, nothing
from azul_client._errors import invalid


class ManagingCalls(Calling):
    """Each call that takes `creator_token` needs none with the admin key."""

    @either
    def take_back(
        self, match_id: str, creator_token: str = "", *, moves: int = 1, turn: int | None = None
    ) -> event_pb2.Event:
        """Undoes the last moves, exactly once. With `turn`, only if that turn is still open."""
        request = pb2.TakeBackRequest(
            match_id=match_id,
            creator_token=creator_token,
            moves=moves,
            turn=turn,
            request_id=secrets.token_hex(16),
        )
        return self._call(request, lambda reply: reply.event)

    @either
    def reassign_seat(
        self,
        match_id: str,
        creator_token: str = "",
        *,
        seat: int,
        token: str | None = None,
        bot: str | None = None,
        name: str = "",
        player_id: str | None = None,
    ) -> str:
        """Gives a seat a new token, which it returns; or hands it to `bot`, and returns ""."""
        if token is not None and bot is not None:
            raise invalid("a seat goes to a token or to a bot, not both")
        request = _reassignment(match_id, creator_token, seat, player_id)
        request.name = name
        if bot is None:
            request.token = token or secrets.token_hex(24)
        else:
            request.bot = bot
        return self._call(request, lambda reply: request.token)

    @either
    def open_seat(
        self, match_id: str, creator_token: str = "", *, seat: int, player_id: str | None = None
    ) -> str:
        """Opens a seat for `join`. Returns its new invitation if it needs one, or else ""."""
        request = _reassignment(match_id, creator_token, seat, player_id)
        request.open = True
        return self._call(request, lambda reply: reply.invitation)

    @either
    def pause_match(self, match_id: str, creator_token: str = "") -> None:
        """Stops play, the clock and the expiry."""
        request = pb2.PauseMatchRequest(
            match_id=match_id, creator_token=creator_token, request_id=secrets.token_hex(16)
        )
        return self._call(request, nothing)

    @either
    def resume_match(self, match_id: str, creator_token: str = "") -> None:
        """Lets a paused match go on."""
        request = pb2.ResumeMatchRequest(
            match_id=match_id, creator_token=creator_token, request_id=secrets.token_hex(16)
        )
        return self._call(request, nothing)

    @either
    def add_time(
        self, match_id: str, creator_token: str = "", *, seat: int, seconds: float
    ) -> event_pb2.Event:
        """Gives a seat more time, exactly once."""
        request = pb2.AddTimeRequest(
            match_id=match_id,
            creator_token=creator_token,
            seat=seat,
            seconds=seconds,
            request_id=secrets.token_hex(16),
        )
        return self._call(request, lambda reply: reply.event)

    @either
    def end_match(
        self, match_id: str, creator_token: str = "", *, winners: Sequence[int], reason: str = ""
    ) -> match_pb2.Result:
        """Ends a match with the winners that you name."""
        request = pb2.EndMatchRequest(
            match_id=match_id, creator_token=creator_token, winners=winners, reason=reason
        )
        return self._call(request, lambda reply: reply.result)

    @either
    def create_watch_token(
        self, match_id: str, creator_token: str = "", *, lag_moves: int = 0
    ) -> str:
        """A token that can only read the match, so many moves late, and needs no API key."""
        request = pb2.CreateWatchTokenRequest(
            match_id=match_id, creator_token=creator_token, lag_moves=lag_moves
        )
        return self._call(request, lambda reply: reply.token)

    @either
    def revoke_player(self, player_id: str) -> int:
        """Ends every token of a player. Returns how many matches it changed. For the admin."""
        request = pb2.RevokePlayerRequest(player_id=player_id, request_id=secrets.token_hex(16))
        return self._call(request, lambda reply: reply.matches, waits=120.0)

    @either
    def erase_player(
        self,
        match_id: str = "",
        creator_token: str = "",
        *,
        player_id: str | None = None,
        seat: int | None = None,
    ) -> int:
        """Removes a name and an id from one match, or from all. Returns how many it changed."""
        if (player_id is None) == (seat is None):
            raise invalid("erase_player takes either a player_id or a seat")
        request = pb2.ErasePlayerRequest(match_id=match_id, creator_token=creator_token)
        if seat is None:
            request.player_id = player_id or ""
        else:
            request.seat = seat
        return self._call(request, lambda reply: reply.matches, waits=120.0)

    @either
    def poll_feed(
        self, *, after: str = "", wait_seconds: float | None = None
    ) -> list[feed_pb2.FeedEntry]:
        """The feed's entries after a cursor, after a wait if there is none yet. For the admin."""
        request = feed_pb2.PollFeedRequest(after=after, wait_seconds=wait_seconds)
        return self._call(request, lambda reply: list(reply.entries), waits=60.0)


def _reassignment(
    match_id: str, creator_token: str, seat: int, player_id: str | None
) -> pb2.ReassignSeatRequest:
    return pb2.ReassignSeatRequest(
        match_id=match_id,
        creator_token=creator_token,
        seat=seat,
        player_id=player_id,
        request_id=secrets.token_hex(16),
    )
