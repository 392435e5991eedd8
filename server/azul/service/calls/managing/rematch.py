"""A rematch is a new match that waits for its players. While it waits, it is an offer.

Asking takes three steps: creating it, naming it in the old match, and taking the seat. A repeat
finishes whichever of them is missing.
"""

import asyncio
from dataclasses import replace
from hashlib import sha256

from azul.match import Joined, Match, Offered, Reassigned, Rematched, managing
from azul.match.log import OfferAction
from azul.rules import new_secret
from azul.service import request_text as fields
from azul.service.access.keys import Caller, hash_of, request_hash
from azul.service.calls.authority import seat_in
from azul.service.calls.view import View, find_rematch
from azul.service.errors import ApiError
from azul.service.live import invitations
from azul.service.live.draft import Draft
from azul.service.live.header import new_row
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import manage_pb2 as pb
from azul.v1 import match_pb2


async def rematch(lobby: Lobby, request: pb.RematchRequest, caller: Caller) -> pb.RematchResponse:
    old, seat = await seat_in(lobby, request.match_id, request.token, caller)
    new = await ask(lobby, old, request.token, request.request_id, caller)
    view = View(lobby, new, request.token, seat, lobby.keys.is_admin(caller))
    return pb.RematchResponse(match=await view.message(), seat=seat)


async def ask(
    lobby: Lobby, old: LiveMatch, token: str, request_id: str, caller: Caller
) -> LiveMatch:
    """Seats a player of a finished match in its rematch, and returns that."""
    managing.require_rematch_possible(old.match)
    _require_allowed(old.header, has_key=lobby.keys.lets_in(caller))
    asked = b"r" + request_hash(token, request_id) if request_id else None
    if earlier := await _changed_by(lobby, old, asked):
        return earlier
    while True:
        seat, latest = old.seat_of(token), old.match.rematch_id
        new = await find_rematch(lobby, latest)
        if new is not None and new.is_called_off:
            await lobby.change(new, _let_lapse)  # unless its last player came just in time
        if new is None or new.is_called_off:
            await asyncio.shield(_offer_another(lobby, old, latest, caller))
        elif await _take_seat(lobby, new, old.match.names[seat], seat, hash_of(token), asked):
            return new


async def refuse(
    lobby: Lobby, old: LiveMatch, token: str, action: OfferAction, request_id: str
) -> None:
    """Declines the rematch that waits, or withdraws from it."""
    managing.require_rematch_possible(old.match)
    seat, asked = old.seat_of(token), b"n" + request_hash(token, request_id) if request_id else None
    new = await find_rematch(lobby, old.match.rematch_id)
    if new is None or new.is_called_off or await _changed_by(lobby, old, asked):
        return

    def answer(draft: Draft) -> None:
        match = draft.match
        if match.started or match.result is not None or asked in draft.requests:
            return
        last = len(match.log)
        if action == "decline":
            match.apply(Offered(seat, "rematch", "decline"))
            match.call_off("aborted", "a player declined the rematch")
        elif draft.seat_of(hash_of(token)) == seat:
            withdraw(match, seat)
        if len(match.log) > last:
            draft.note(last + 1, asked)

    await lobby.change(new, answer)


def withdraw(rematch: Match, seat: int) -> None:
    """Gives up a seat. With nobody left who asks for it, the rematch is called off."""
    managing.leave(rematch, seat)
    if not any(holder and not holder.bot for holder in rematch.seats):
        rematch.call_off("aborted", "the rematch was withdrawn")


def _require_allowed(header: match_pb2.Match, *, has_key: bool) -> None:
    if header.policy.HasField("rematch"):
        if not header.policy.rematch:
            raise ApiError("NOT_ALLOWED", "this match's policy allows no rematch")
    elif not has_key and (header.labels or any(seat.player_id for seat in header.seats)):
        message = "a rematch with labels or player ids takes the API key, or `policy.rematch`"
        raise ApiError("NOT_ALLOWED", message)


async def _changed_by(lobby: Lobby, old: LiveMatch, asked: bytes | None) -> LiveMatch | None:
    """The rematch on which this request has had its effect already."""
    for entry in reversed(old.match.log) if asked else ():
        if isinstance(entry, Rematched):
            earlier = await find_rematch(lobby, entry.match_id)
            if earlier is not None and asked in earlier.requests:
                return earlier
    return None


def _let_lapse(draft: Draft) -> None:
    if draft.match.result is None and not draft.match.started:
        draft.match.call_off("expired", "the rematch lapsed")


async def _take_seat(
    lobby: Lobby, new: LiveMatch, name: str, seat: int, token: bytes, asked: bytes | None
) -> bool:
    """Returns False if the rematch has been called off meanwhile."""

    def take(draft: Draft) -> bool:
        if draft.seat_of(token) == seat or asked in draft.requests:
            return True
        if draft.match.result is not None and draft.match.result.is_called_off:
            return False
        if invitations.invited_seat(draft.row, token) != seat:
            raise ApiError("WRONG_TOKEN", "this token's seat in the rematch was reassigned")
        number = len(draft.match.log) + 1
        draft.match.join(name, seat)
        draft.note(number, asked, token)
        return True

    return await lobby.change(new, take)


async def _offer_another(lobby: Lobby, old: LiveMatch, latest: str, caller: Caller) -> None:
    """Creates the rematch that follows `latest`. All who ask at once get the same one, since the
    store takes only one row for a request."""
    managing.require_room_for_rematch(old.match)
    match, header = _next_match(lobby, old)
    if any(match.seats):
        lobby.hosting.admit(caller.peer, bots_alone=all(match.seats))
    request = f"rematch of {old.row.id}" + (latest and f" after {latest}")
    row = new_row(match, header, old.row.creator)._replace(
        invitations=invitations.packed(old.token_hashes()),
        request=sha256(request.encode()).digest()[:16],
    )
    new = await lobby.add(row, match, caller.peer)
    await lobby.change(old, lambda draft: managing.name_rematch(draft.match, new.row.id, latest))
    # If a token was revoked meanwhile, `RevokePlayer` may have missed the rematch that invites it.
    if row.invitations != invitations.packed(old.token_hashes()):
        await lobby.change(new, _let_lapse)


def _next_match(lobby: Lobby, old: LiveMatch) -> tuple[Match, match_pb2.Match]:
    settings, before = old.match.settings, old.header
    first = (settings.first_player + 1) % settings.players
    match = Match(
        replace(settings, secret=new_secret(), first_player=first, position=None, deals=())
    )
    header = match_pb2.Match(
        origin=match_pb2.ORIGIN_NEW_GAME,
        private=before.private,
        labels=before.labels,
        policy=before.policy if before.HasField("policy") else None,
        expire_seconds=before.expire_seconds if before.HasField("expire_seconds") else None,
        rematch_of=old.row.id,
    )
    if lobby.on_new_match is not None:
        lobby.on_new_match(match, header.labels)
    for seat, (holder, place) in enumerate(zip(old.match.seats, before.seats, strict=True)):
        if holder and holder.bot and _had_a_person(old.match, seat):
            match.join(fields.bot_name(holder.bot), seat, holder.bot)
            header.seats.add()
            continue
        if holder and holder.bot:
            match.join(holder.name, seat, holder.bot)
        header.seats.append(_seat_after(old.match, seat, place))
    return match, header


def _had_a_person(match: Match, seat: int) -> bool:
    holders = (entry for entry in match.log if isinstance(entry, Joined | Reassigned))
    return any(holder.seat == seat and holder.name and not holder.bot for holder in holders)


def _seat_after(old: Match, seat: int, place: match_pb2.Seat) -> match_pb2.Seat:
    """A seat may still bear a former player's name, which an erasure must find here too."""
    last_join = len(old.seats)  # the rematch's log begins with a join for each seat
    formers = [
        match_pb2.FormerPlayer(player_id=former.player_id, last_event=last_join)
        for former in place.former_players
        if old.seated_at[seat] in managing.named_in(old, seat, former.last_event)
    ]
    return match_pb2.Seat(player_id=place.player_id, former_players=formers)
