"""`ReassignSeat` and `LeaveMatch`."""

from azul.match import Joined, Left, Reassigned, managing
from azul.service import request_text as fields
from azul.service.access import keys as access
from azul.service.access.keys import Caller
from azul.service.calls.managing.authority import Once, event_of, manager_of
from azul.service.errors import invalid, wrong_token
from azul.service.live.draft import Draft
from azul.service.live.header import with_player_id
from azul.service.live.invitations import with_invitation
from azul.service.live.lobby import Lobby
from azul.v1 import manage_pb2 as pb


async def reassign_seat(
    lobby: Lobby, request: pb.ReassignSeatRequest, caller: Caller
) -> pb.ReassignSeatResponse:
    live = await lobby.find(request.match_id, caller)
    manager_of(lobby, live, request.creator_token, caller)
    seat, token, bot = request.seat, None, ""
    live.match.require_seat(seat)
    name = request.name and fields.name(request.name, "name")
    player_id = fields.player_id(request.player_id, "player_id")
    sets_id = request.HasField("player_id") or request.open
    if request.token:
        token = access.hash_of(access.token_for(request.token, "", "token"))
    elif request.bot:
        spec = fields.installed_bot(request.bot)
        await lobby.hosting.check(spec, caller.peer)
        bot = str(spec)
    elif not request.open:
        raise invalid("give `token`, `bot` or `open`")
    elif name:
        raise invalid("an open seat has no `name`: a player is named on joining")
    # An invitation is derived from a secret that a repeat of the request brings again.
    is_creator = access.hash_of(request.creator_token) == live.row.creator
    credential = request.creator_token if is_creator else caller.key

    def invitation(number: int) -> str:
        return access.invitation(credential, f"{live.row.id} after {number}", seat)

    def reassign(draft: Draft) -> None:
        match = draft.match
        if token in draft.tokens:
            if not request.request_id and draft.tokens[token] == match.seated_at[seat]:
                return
            raise invalid("this `token` was used in this match before: make a new one")
        last = len(match.log)
        default = "" if request.open else _default_name(match.seats[seat], seat, bot)
        managing.reassign(match, seat, name or default, bot)
        invited = access.hash_of(invitation(last + 1)) if request.open else None
        row = with_invitation(draft.row, seat, invited)
        draft.replace_row(with_player_id(row, seat, player_id, last) if sets_id else row)

    # The name and the id are left out, since no trace of them may outlive an erasure.
    once = Once(reassign, request.request_id, "reassign", seat, token, bot, token=token)

    def change(draft: Draft) -> int:
        number = once(draft)
        return draft.tokens[token] if token else number

    number = await lobby.change(live, change)
    response = pb.ReassignSeatResponse(event=await event_of(live, number))
    if request.open and live.row.invitations:
        response.invitation = invitation(number)
    return response


def _default_name(holder: Joined | None, seat: int, bot: str) -> str:
    if holder is not None and holder.name != fields.bot_name(holder.bot):
        return holder.name
    return fields.bot_name(bot) or f"Player {seat + 1}"


async def leave_match(
    lobby: Lobby, request: pb.LeaveMatchRequest, caller: Caller
) -> pb.LeaveMatchResponse:
    live = await lobby.find_as_seat(request.match_id, request.token, caller)
    token = access.hash_of(request.token)

    def leave(draft: Draft) -> None:
        match, seat = draft.match, draft.seat_of(token)
        if seat is None:
            if not _has_left(draft, token):
                raise wrong_token()
            return
        last = len(match.log)
        managing.leave(match, seat)
        if not draft.row.invitations:  # the next to join is somebody else
            draft.replace_row(with_player_id(draft.row, seat, "", last))

    await lobby.change(live, leave)
    return pb.LeaveMatchResponse()


def _has_left(draft: Draft, token: bytes) -> bool:
    """Whether the token lost its seat by leaving, rather than by a reassignment."""
    if token not in draft.tokens:
        return False
    log = draft.match.log[draft.tokens[token] - 1 :]
    taken, *later = (entry for entry in log if isinstance(entry, Joined | Reassigned | Left))
    return isinstance(next(entry for entry in later if entry.seat == taken.seat), Left)
