"""`ErasePlayer`."""

from collections.abc import AsyncIterator

from azul.match import Erased, Joined, Match, Reassigned, managing
from azul.match.log import ANONYMOUS
from azul.service.access.keys import Caller
from azul.service.calls.managing.authority import event_of, manager_of
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.header import header_of, with_header
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.store import MatchDamaged, MatchSearch, tags
from azul.v1 import manage_pb2 as pb
from azul.v1.event_pb2 import Event


async def erase_player(
    lobby: Lobby, request: pb.ErasePlayerRequest, caller: Caller
) -> pb.ErasePlayerResponse:
    if not request.player_id and not (request.HasField("seat") and request.match_id):
        raise invalid("give `player_id`, or `match_id` and `seat`")
    if request.match_id:
        live = await lobby.find(request.match_id, caller)
        manager_of(lobby, live, request.creator_token, caller)
        live.match.require_seat(request.seat)
        changed = int(await _erase_from(lobby, live, request))
    else:
        changed = await _erase_everywhere(lobby, request, caller)
    await lobby.store.forget_removed_data()
    return pb.ErasePlayerResponse(matches=changed)


async def erase_seat(lobby: Lobby, match_id: str, seat: int) -> bool:
    """Erases every name and id that one seat has had. Returns whether any was left."""
    return await _erase_from(lobby, await lobby.find(match_id), pb.ErasePlayerRequest(seat=seat))


async def _erase_everywhere(lobby: Lobby, request: pb.ErasePlayerRequest, caller: Caller) -> int:
    if not lobby.keys.is_admin(caller):
        raise ApiError(
            "ADMIN_KEY_REQUIRED", "erasing a player from every match takes the admin key"
        )
    changed, damage = 0, None
    async for match_id in _matches_of(lobby, request.player_id):
        try:
            changed += await _erase_from(lobby, await lobby.find(match_id), request)
        except ApiError as error:
            if error.reason != "MATCH_NOT_FOUND":
                raise
        except MatchDamaged as error:  # it must not keep the name in all the others
            damage = error
    if damage is not None:
        raise damage
    return changed


async def _matches_of(lobby: Lobby, player_id: str) -> AsyncIterator[str]:
    for tag in (tags.player(player_id), tags.former_player(player_id)):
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
            named[number] = await event_of(live, number)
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
