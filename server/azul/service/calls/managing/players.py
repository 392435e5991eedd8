"""Reaches every match of a player, as `RevokePlayer` and `ErasePlayer` do."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from azul.match import Revoked
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.once import Once
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.header import header_of
from azul.service.live.invitations import has_invitation, with_invitation
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.store import MatchDamaged, MatchSearch, tags
from azul.v1 import manage_pb2 as pb

_AT_ONCE = 16  # matches, whose changes then share a flush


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
    changed = await in_every_match(lobby, found_by, lambda live: lobby.change(live, change))
    return pb.RevokePlayerResponse(matches=changed)


async def in_every_match(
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
