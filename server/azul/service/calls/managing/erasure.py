"""The calls that reach every match of a player: `ErasePlayer` and `RevokePlayer`."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from azul.match import Erased, Joined, Match, Reassigned, Revoked, managing
from azul.match.log import ANONYMOUS
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.authority import managed
from azul.service.calls.once import Once
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.header import header_of, with_header
from azul.service.live.invitations import has_invitation, with_invitation
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.store import MatchDamaged, MatchSearch, tags
from azul.v1 import manage_pb2 as pb
from azul.v1.event_pb2 import Event

_AT_ONCE = 16  # matches, whose changes then share a flush


async def erase_player(
    lobby: Lobby, request: pb.ErasePlayerRequest, caller: Caller
) -> pb.ErasePlayerResponse:
    if not request.player_id and not (request.HasField("seat") and request.match_id):
        raise invalid("give `player_id`, or `match_id` and `seat`")
    if request.match_id:
        live = await managed(lobby, request.match_id, request.creator_token, caller)
        live.match.require_seat(request.seat)
        changed = int(await _erase_from(lobby, live, request))
    else:
        lobby.keys.require_admin(caller, "erasing a player from every match")
        found_by = [tags.player(request.player_id), tags.former_player(request.player_id)]
        changed = await _in_every_match(lobby, found_by, lambda it: _erase_from(lobby, it, request))
    await lobby.store.forget_removed_data()
    return pb.ErasePlayerResponse(matches=changed)


async def erase_seat(lobby: Lobby, match_id: str, seat: int) -> bool:
    """Erases every name and id that one seat has had. Returns whether any was left."""
    return await _erase_from(lobby, await lobby.find(match_id), pb.ErasePlayerRequest(seat=seat))


async def revoke_player(
    lobby: Lobby, request: pb.RevokePlayerRequest, caller: Caller
) -> pb.RevokePlayerResponse:
    lobby.keys.require_admin(caller, "revoking a player's tokens")
    player_id = fields.player_id(request.player_id, "player_id")
    if not player_id:
        raise invalid("`player_id` is missing")

    def revoke(draft: Draft) -> None:
        for seat, place in enumerate(header_of(draft.row).seats):
            has_token = draft.match.seated_at[seat] in draft.tokens.values()
            if place.player_id == player_id and (has_token or has_invitation(draft.row, seat)):
                draft.match.apply(Revoked(seat))
                draft.replace_row(with_invitation(draft.row, seat, None))

    once = Once(revoke, request.request_id, by=f"revoke {player_id}")

    def change(draft: Draft) -> bool:
        last = len(draft.match.log)
        once(draft)
        return len(draft.match.log) > last

    found_by = [tags.player(player_id)]
    changed = await _in_every_match(lobby, found_by, lambda live: lobby.change(live, change))
    return pb.RevokePlayerResponse(matches=changed)


async def _in_every_match(
    lobby: Lobby, found_by: list[bytes], change: Callable[[LiveMatch], Awaitable[bool]]
) -> int:
    """Changes each match that has one of the tags, and returns how many it did change.

    It searches until it finds no new one, since a rematch may be created meanwhile. A damaged
    match is reported last, so that it keeps none of the others from being changed.
    """
    seen: set[str] = set()
    changed, damage = 0, None

    async def visit(match_id: str) -> bool:
        nonlocal damage
        try:
            return await change(await lobby.find(match_id))
        except ApiError as error:
            if error.reason != "MATCH_NOT_FOUND":
                raise
        except MatchDamaged as error:
            damage = error
        return False

    while new := [it async for it in _matches_of(lobby, found_by) if it not in seen]:
        new = list(dict.fromkeys(new))
        seen.update(new)
        for start in range(0, len(new), _AT_ONCE):
            changed += sum(await asyncio.gather(*map(visit, new[start : start + _AT_ONCE])))
    if damage is not None:
        raise damage
    return changed


async def _matches_of(lobby: Lobby, found_by: list[bytes]) -> AsyncIterator[str]:
    for tag in found_by:
        search, before = MatchSearch(public_only=False, tags=[tag]), None
        while page := await lobby.store.search(search, before, 100):
            before = page[-1].key
            for head in page:
                yield head.id


async def _erase_from(lobby: Lobby, live: LiveMatch, request: pb.ErasePlayerRequest) -> bool:
    """Returns whether anything was left to erase."""
    named: dict[int, Event] = {}  # the events that hold a name, by number

    def erase(draft: Draft) -> bool | None:
        if not named.keys() >= set(_naming_events(draft.match)):
            return None  # a seat was taken meanwhile, and its event has to be read too
        return _erase(draft, request, named)

    while True:
        for number in _naming_events(live.match):
            named[number] = await live.event(number)
        changed = await lobby.change(live, erase)
        if changed is not None:
            return changed


def _naming_events(match: Match) -> list[int]:
    return [n for n, entry in enumerate(match.log, 1) if isinstance(entry, Joined | Reassigned)]


def _erase(draft: Draft, request: pb.ErasePlayerRequest, named: dict[int, Event]) -> bool:
    match, header, length = draft.match, header_of(draft.row), len(draft.match.log)
    for seat, place in enumerate(header.seats):
        formers = [f for f in place.former_players if f.player_id == request.player_id]
        holds_it = (
            place.player_id == request.player_id if request.player_id else seat == request.seat
        )
        had_id = bool(formers) or (holds_it and bool(place.player_id or place.former_players))
        if holds_it:
            last = len(match.log)
            place.ClearField("player_id")
            if not request.player_id:
                place.ClearField("former_players")
        elif formers:
            last = formers[-1].last_event
        else:
            continue
        for former in formers:
            place.former_players.remove(former)
        numbers = managing.named_in(match, seat, last)
        if numbers or had_id:
            match.apply(Erased(seat, numbers))
        for number in numbers:
            event = named[number]
            (event.joined if event.HasField("joined") else event.reassigned).name = ANONYMOUS
            draft.rewrite(number, event.SerializeToString())
    if len(match.log) == length:
        return False
    draft.replace_row(with_header(draft.row, header))
    return True
