"""`ListMatches`."""

from azul.service import request_text as fields
from azul.service.access.keys import Caller, hash_of
from azul.service.errors import ApiError, invalid
from azul.service.live.describing import set_deadline
from azul.service.live.header import add_creators_facts, shows_secret
from azul.service.live.lobby import Lobby
from azul.store import Head, MatchSearch, OpenTurn, Span, tags
from azul.v1 import match_pb2
from azul.v1 import match_service_pb2 as pb
from azul.v1.event_pb2 import Event

_PAGE, _LARGEST_PAGE = 50, 200


async def list_matches(
    lobby: Lobby, request: pb.ListMatchesRequest, caller: Caller
) -> pb.ListMatchesResponse:
    if request.page_size < 0:
        raise invalid("`page_size` can't be negative")
    token = request.page_token
    if token and not (len(token) <= 18 and token.isascii() and token.isdigit() and int(token)):
        raise invalid("`page_token` is not one that a page gave")
    trusted = bool(request.creator_token) or lobby.keys.is_admin(caller)
    if not trusted and (request.labels or request.player_id or request.include_private):
        message = (
            "`labels`, `player_id` and `include_private` take the admin key or `creator_token`"
        )
        raise ApiError("ADMIN_KEY_REQUIRED", message)
    size = min(request.page_size or _PAGE, _LARGEST_PAGE)
    heads = await lobby.store.search(_search(request), int(token) if token else None, size + 1)
    lobby.quotas.rate.charge(caller.peer, len(heads) / 10)
    page = pb.ListMatchesResponse(next_page_token=str(heads[-2].key) if len(heads) > size else "")
    finished: dict[int, match_pb2.Match] = {}
    for head in heads[:size]:
        row = page.matches.add()
        row.ParseFromString(head.summary)
        _bring_up_to_date(lobby, row, head)
        if trusted:
            add_creators_facts(row, match_pb2.Match.FromString(head.header))
        if not shows_secret(row, to_manager=trusted):
            row.ClearField("secret")
        if row.HasField("result"):
            finished[head.key] = row
    await _add_end_times(lobby, finished)
    return page


async def _add_end_times(lobby: Lobby, rows: dict[int, match_pb2.Match]) -> None:
    """Reads back from each match's last event, which is nearly always the one that ended it."""
    unread, count = {key: row.last_event for key, row in rows.items()}, 1
    while unread:
        spans = [Span(key, max(0, last - count), last) for key, last in unread.items()]
        unread, count = {span.key: span.after for span in spans if span.after}, count * 8
        for stored in await lobby.store.events(spans):
            event = Event.FromString(stored.event)
            if event.HasField("ended"):
                rows[stored.key].end_time.CopyFrom(event.time)
                unread.pop(stored.key, None)


def _search(request: pb.ListMatchesRequest) -> MatchSearch:
    if request.status not in match_pb2.MatchStatus.values():
        raise invalid(f"`status` has no value {request.status}")
    wanted = tags.labels(fields.labels(request.labels))
    if player_id := fields.player_id(request.player_id, "player_id"):
        wanted.add(tags.to_move(player_id) if request.to_move else tags.player(player_id))
    elif request.to_move:
        raise invalid("`to_move` needs `player_id`")
    creator = hash_of(request.creator_token) if request.creator_token else None
    return MatchSearch(request.status, not request.include_private, creator, wanted)


def _bring_up_to_date(lobby: Lobby, row: match_pb2.Match, head: Head) -> None:
    """The summary is not stored anew for a move. What moves change is beside the last event."""
    if row.status != match_pb2.MATCH_STATUS_RUNNING or head.turn is None:
        return
    turn = OpenTurn.unpack(head.turn)
    row.turn, row.moves, row.last_event = turn.number, turn.moves, head.last_event or 0
    if turn.seat is None:
        row.ClearField("to_move")
    else:
        row.to_move = turn.seat
    for seat, reserve in zip(row.seats, turn.reserves, strict=False):
        seat.reserve_seconds = reserve
    live, clock = lobby.matches.by_key.get(head.key), lobby.clock
    if live is not None and live.last_event == head.last_event:
        set_deadline(row, live.deadline(clock.now()))  # which a test may have moved
    else:
        set_deadline(row, turn.began + turn.allowance + clock.forgiven)
