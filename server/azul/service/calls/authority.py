"""Finds a match for a caller, as what the caller may be there: a seat, a reader or its manager."""

from azul.rules import Rules
from azul.service.access.keys import Caller, hash_of, key_required, lag_of
from azul.service.calls.view import View
from azul.service.errors import ApiError, wrong_token
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby


async def find_by_token(lobby: Lobby, match_id: str, token: str, caller: Caller) -> LiveMatch:
    """For a caller who has the API key, or else a token that this match has given out."""
    if lobby.keys.lets_in(caller):
        return await lobby.find(match_id, caller)
    if not match_id or not token:
        raise key_required(caller)
    try:
        live = await lobby.find(match_id, caller)
    except ApiError as error:  # a stranger must not learn which matches exist
        raise key_required(caller) if error.reason == "MATCH_NOT_FOUND" else error from None
    if not live.has_seated(token) and not _watches(live, token):
        raise key_required(caller)
    return live


async def seat_in(lobby: Lobby, match_id: str, token: str, caller: Caller) -> tuple[LiveMatch, int]:
    live = await find_by_token(lobby, match_id, token, caller)
    seat = live.seat_held_by(token)
    if seat is None:
        raise wrong_token()
    lobby.turns.seat_seen(live, seat)
    return live, seat


async def view_of(lobby: Lobby, match_id: str, token: str, caller: Caller) -> View:
    live = await find_by_token(lobby, match_id, token, caller)
    seat = live.seat_held_by(token)
    if seat is not None:
        lobby.turns.seat_seen(live, seat)
    elif not _watches(live, token):
        if not lobby.keys.lets_in(caller):  # a token that has lost its seat stands in for no key
            raise wrong_token()
        if live.row.private and not live.knows(token) and not lobby.keys.is_admin(caller):
            raise ApiError(
                "WRONG_TOKEN",
                "the match is private: give a seat's token, an invitation or the creator's token",
            )
    lag = lag_of(token, live.row.creator, live.row.id) or 0
    if lag:
        lobby.charge_replay(live, caller)
    return View(lobby, live, token, seat, is_manager(lobby, live, token, caller), lag)


async def managed(lobby: Lobby, match_id: str, creator_token: str, caller: Caller) -> LiveMatch:
    live = await lobby.find(match_id, caller)
    require_manager(lobby, live, creator_token, caller)
    return live


def is_manager(lobby: Lobby, live: LiveMatch, token: str, caller: Caller) -> bool:
    """Whether the caller is the match's creator, or the admin."""
    return lobby.keys.is_admin(caller) or hash_of(token) == live.row.creator


def require_manager(lobby: Lobby, live: LiveMatch, creator_token: str, caller: Caller) -> None:
    if not is_manager(lobby, live, creator_token, caller):
        raise ApiError("WRONG_TOKEN", "this takes the creator's token or the admin key")


def require_understood(rules: Rules, caller: Caller) -> None:
    """A client that does not know special factories would drop their moves in silence."""
    is_told = caller.understands == "*" or "special_factories" in caller.understands
    if not is_told and "special_factories" in rules.needs:
        message = (
            "this match has special factories: upgrade the client, or if it knows them,"
            " send the header `azul-understands: special_factories`"
        )
        raise ApiError("UNSUPPORTED_RULES", message)


def _watches(live: LiveMatch, token: str) -> bool:
    """Whether it is a watch token, or that of a player for whom a rematch keeps a seat."""
    if lag_of(token, live.row.creator, live.row.id) is not None:
        return True
    return bool(live.header.rematch_of) and live.invited_seat(token) is not None
