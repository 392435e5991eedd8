"""Who sits where: `JoinMatch`, `ReassignSeat` and `LeaveMatch`."""

from azul.match import Joined, Left, managing
from azul.match.log import ANONYMOUS, Seating
from azul.service import request_text as fields
from azul.service.access import keys as access
from azul.service.access.keys import Caller
from azul.service.calls.authority import (
    find_by_token,
    is_manager,
    managed,
    require_manager,
    require_understood,
)
from azul.service.calls.bots import require_no_consulting
from azul.service.calls.managing import rematch
from azul.service.calls.once import Once
from azul.service.errors import ApiError, invalid, wrong_token
from azul.service.live.draft import Draft
from azul.service.live.header import header_of, takes_invitation, with_player_id
from azul.service.live.invitations import has_invitation, invited_seat, with_invitation
from azul.service.live.lobby import Lobby
from azul.v1 import manage_pb2 as pb
from azul.v1.match_service_pb2 import JoinMatchRequest, JoinMatchResponse


async def join_match(lobby: Lobby, request: JoinMatchRequest, caller: Caller) -> JoinMatchResponse:
    live = await lobby.find(request.match_id, caller)
    name = fields.name(request.name, "name")
    token = access.token_for(request.token, request.request_id, "token")
    token_hash, asked = access.hash_of(token), access.request_hash(token, request.request_id)
    seat = request.seat if request.HasField("seat") else None
    invitation = access.hash_of(request.invitation or request.token)  # the same in a rematch
    player_id = fields.player_id(request.player_id, "player_id")
    if player_id:
        require_manager(lobby, live, request.creator_token, caller)
    else:  # a backend that joins for a player need not know the rules
        require_understood(live.match.game.rules, caller)
    by_manager = is_manager(lobby, live, request.creator_token, caller)
    has_lapsed = live.match.result is None and live.is_called_off

    def join(draft: Draft) -> int:
        invited = invited_seat(draft.row, invitation)
        is_invited = invited is not None and seat in (None, invited)
        if token_hash in draft.tokens:
            return joined_before(draft, invited if is_invited else seat)
        wanted = invited if is_invited else _uninvited_seat(draft, seat, player_id, by_manager)
        if has_lapsed:
            raise ApiError("MATCH_OVER", "the rematch has lapsed: ask for another")
        last = len(draft.match.log)
        taken = draft.match.join(name, wanted)
        draft.note(last + 1, asked, token_hash)
        if player_id:
            row = draft.row if is_invited else with_invitation(draft.row, taken, None)
            draft.replace_row(with_player_id(row, taken, player_id, last))
        return taken

    def joined_before(draft: Draft, wanted: int | None) -> int:
        first = draft.match.log[draft.tokens[token_hash] - 1]
        if asked in draft.requests and isinstance(first, Joined):
            if first.name in (name, ANONYMOUS) and wanted in (None, first.seat):
                return first.seat
            if request.request_id:
                raise ApiError("REQUEST_ID_REUSED", "this request id was used for another join")
        raise invalid("this `token` holds a seat already: make a new one for each seat")

    return JoinMatchResponse(seat=await lobby.change(live, join), token=token)


def _uninvited_seat(draft: Draft, seat: int | None, player_id: str, by_manager: bool) -> int | None:
    """The seat for one who has no invitation. If it is not open, the referee will say so."""
    header = header_of(draft.row)
    if header.private or header.rematch_of:
        kind = "private" if header.private else "a rematch"
        message = f"the match is {kind}: joining takes the invitation for that seat"
        raise ApiError("INVITATION_REQUIRED", message)
    ids = {at: header.seats[at].player_id for at, it in enumerate(draft.match.seats) if it is None}
    if seat is None and ids and (player_id or not by_manager):  # its own, or else nobody's
        seat = min(ids, key=lambda at: (ids[at] != player_id, bool(ids[at])))
    if seat is not None and ids.get(seat) and not by_manager:
        message = "the seat is kept for a player: joining takes its invitation or `creator_token`"
        raise ApiError("INVITATION_REQUIRED", message)
    return seat


async def reassign_seat(
    lobby: Lobby, request: pb.ReassignSeatRequest, caller: Caller
) -> pb.ReassignSeatResponse:
    live = await managed(lobby, request.match_id, request.creator_token, caller)
    seat, token, bot = request.seat, None, ""
    live.match.require_seat(seat)
    name = request.name and fields.name(request.name, "name")
    player_id = fields.player_id(request.player_id, "player_id")
    sets_id = request.HasField("player_id") or request.open
    if request.token:
        token = access.hash_of(access.token_for(request.token, "", "token"))
    elif request.bot:
        spec = fields.installed_bot(request.bot)
        require_no_consulting(lobby, live.header, live.match, caller)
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
        row = with_player_id(draft.row, seat, player_id, last) if sets_id else draft.row
        invites = request.open and takes_invitation(header_of(row), seat)
        invited = access.hash_of(invitation(last + 1)) if invites else None
        draft.replace_row(with_invitation(row, seat, invited))

    # The name and the id are left out, since no trace of them may outlive an erasure.
    once = Once(reassign, request.request_id, "reassign", seat, token, bot, token=token)

    def change(draft: Draft) -> int:
        number = once(draft)
        return draft.tokens[token] if token else number

    number = await lobby.change(live, change)
    response = pb.ReassignSeatResponse(event=await live.event(number))
    if request.open and takes_invitation(live.header, seat):
        response.invitation = invitation(number)
    return response


def _default_name(holder: Joined | None, seat: int, bot: str) -> str:
    if holder is not None and holder.name != fields.bot_name(holder.bot):
        return holder.name
    return fields.bot_name(bot) or f"Player {seat + 1}"


async def leave_match(
    lobby: Lobby, request: pb.LeaveMatchRequest, caller: Caller
) -> pb.LeaveMatchResponse:
    live = await find_by_token(lobby, request.match_id, request.token, caller)
    token = access.hash_of(request.token)

    def leave(draft: Draft) -> None:
        match, seat = draft.match, draft.seat_of(token)
        if seat is None:
            if not _has_left(draft, token):
                raise wrong_token()
            return
        last = len(match.log)
        (rematch.withdraw if live.header.rematch_of else managing.leave)(match, seat)
        if not has_invitation(draft.row, seat) and not draft.row.private:  # anyone may come next
            draft.replace_row(with_player_id(draft.row, seat, "", last))

    await lobby.change(live, leave)
    return pb.LeaveMatchResponse()


def _has_left(draft: Draft, token: bytes) -> bool:
    """Whether the token lost its seat by leaving, rather than by a manager's act."""
    if token not in draft.tokens:
        return False
    log = draft.match.log[draft.tokens[token] - 1 :]
    taken, *later = (entry for entry in log if isinstance(entry, Seating))
    return isinstance(next(entry for entry in later if entry.seat == taken.seat), Left)
