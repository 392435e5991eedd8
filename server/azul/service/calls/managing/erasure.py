"""`ErasePlayer`."""

from azul.match import Erased, Joined, Match, Reassigned, managing
from azul.match.log import ANONYMOUS
from azul.service.access.keys import Caller
from azul.service.calls.authority import managed
from azul.service.calls.managing.players import in_every_match
from azul.service.errors import invalid
from azul.service.live.draft import Draft
from azul.service.live.header import header_of, with_header
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.store import tags
from azul.v1 import manage_pb2 as pb
from azul.v1.event_pb2 import Event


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
        changed = await in_every_match(lobby, found_by, lambda it: _erase_from(lobby, it, request))
    await lobby.store.forget_removed_data()
    return pb.ErasePlayerResponse(matches=changed)


async def erase_seat(lobby: Lobby, match_id: str, seat: int) -> bool:
    """Erases every name and id that one seat has had. Returns whether any was left."""
    return await _erase_from(lobby, await lobby.find(match_id), pb.ErasePlayerRequest(seat=seat))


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
