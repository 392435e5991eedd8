"""`Rematch`. It takes three steps, and a repeat finishes whichever of them is missing."""

from dataclasses import replace
from hashlib import sha256

from azul.match import Match, managing
from azul.rules import new_secret
from azul.service.access.keys import Caller, hash_of
from azul.service.errors import ApiError
from azul.service.live import invitations
from azul.service.live.draft import Draft
from azul.service.live.header import header_of, new_row
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import manage_pb2 as pb
from azul.v1 import match_pb2


async def rematch(lobby: Lobby, request: pb.RematchRequest, caller: Caller) -> pb.RematchResponse:
    old = await lobby.find_as_seat(request.match_id, request.token, caller)
    seat, token = old.seat_of(request.token), hash_of(request.token)
    managing.require_rematch_possible(old.match)
    if old.match.rematch_id:
        new = await lobby.find(old.match.rematch_id, caller)
    else:
        new = await _create(lobby, old, caller)
        await lobby.change(old, lambda draft: managing.name_rematch(draft.match, new.row.id))
    name = old.match.names[seat]

    def claim(draft: Draft) -> None:
        if draft.seat_of(token) == seat:
            return
        if token in draft.tokens or invitations.invited_seat(draft.row, token) != seat:
            raise ApiError("WRONG_TOKEN", "this token's seat in the rematch was left or reassigned")
        number = len(draft.match.log) + 1
        draft.match.join(name, seat)
        draft.note(number, None, token)

    await lobby.change(new, claim)
    return pb.RematchResponse(match=new.snapshot(lobby.clock.now()), seat=seat)


async def _create(lobby: Lobby, old: LiveMatch, caller: Caller) -> LiveMatch:
    """The store takes only one row for a request, so all who ask at once get the same match."""
    settings, before = old.match.settings, header_of(old.row)
    first = (settings.first_player + 1) % settings.players
    match = Match(
        replace(settings, secret=new_secret(), first_player=first, position=None, deals=())
    )
    for holder in old.match.seats:
        if holder is not None and holder.bot:
            match.join(holder.name, holder.seat, holder.bot)
    if any(match.seats):
        lobby.hosting.admit(caller.peer, bots_alone=all(match.seats))
    header = match_pb2.Match(
        origin=match_pb2.ORIGIN_NEW_GAME,
        private=before.private,
        labels=before.labels,
        seats=[_seat_after(old.match, seat, place) for seat, place in enumerate(before.seats)],
        expire_seconds=before.expire_seconds if before.HasField("expire_seconds") else None,
        rematch_of=old.row.id,
    )
    row = new_row(match, header, old.row.creator)._replace(
        invitations=invitations.packed(old.token_hashes()),
        request=sha256(f"rematch of {old.row.id}".encode()).digest()[:16],
    )
    return await lobby.add(row, match, caller.peer)


def _seat_after(old: Match, seat: int, place: match_pb2.Seat) -> match_pb2.Seat:
    """A seat may still bear a former player's name, which an erasure must find here too."""
    last_join = len(old.seats)  # the rematch's log begins with a join for each seat
    formers = [
        match_pb2.FormerPlayer(player_id=former.player_id, last_event=last_join)
        for former in place.former_players
        if old.seated_at[seat] in managing.named_in(old, seat, former.last_event)
    ]
    return match_pb2.Seat(player_id=place.player_id, former_players=formers)
