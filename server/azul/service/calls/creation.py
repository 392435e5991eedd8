"""`CreateMatch`."""

from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256

from azul.match import Clock, Match, Settings, match_from_record
from azul.rules import Rules, new_secret, secret_from_seed
from azul.service import request_text as fields
from azul.service.access import keys as access
from azul.service.access.keys import Caller
from azul.service.calls.deals import checked_deals, factories_in
from azul.service.config import MAX_EXPIRE_SECONDS
from azul.service.errors import ApiError, invalid
from azul.service.live import invitations
from azul.service.live.describing import snapshot_of
from azul.service.live.header import add_creators_facts, new_row
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import match_pb2
from azul.v1.match_service_pb2 import CreateMatchRequest, CreateMatchResponse
from azul.wire.settings import clock_from_proto, rules_from_proto

_ORIGINS = {
    None: match_pb2.ORIGIN_NEW_GAME,
    "position": match_pb2.ORIGIN_POSITION,
    "record": match_pb2.ORIGIN_RECORD,
}


async def create_match(
    lobby: Lobby,
    request: CreateMatchRequest,
    caller: Caller,
    script: Callable[[Match], None] | None = None,
) -> CreateMatchResponse:
    """`script` is given the new match before any seat is taken, so that a test can set deals."""
    token = access.token_for(request.creator_token, request.request_id, "creator_token")
    if first := await _created_before(lobby, request, caller):
        return _response(first, token)
    if request.record:
        match = await lobby.long_work.in_thread(lambda: _new_match(request), caller.peer)
    else:
        match = _new_match(request)
    header = _header(request)
    if script is not None:
        script(match)
    lobby.quotas.rate.charge(caller.peer, len(match.log) / 10)
    if bots := sum(bool(plan.bot) for plan in request.seats):
        lobby.hosting.admit(caller.peer, bots_alone=bots == len(match.seats))
    for seat, plan in enumerate(request.seats):
        if plan.bot:
            match.require_playing(seat)
            spec = fields.installed_bot(plan.bot)
            name = fields.name(plan.name or fields.bot_name(str(spec)), f"seats[{seat}].name")
            with lobby.quotas.matches.holding(caller.peer):  # it may wait long for a worker
                await lobby.hosting.check(spec, caller.peer)
            match.join(name, seat, str(spec))
        elif plan.name:
            raise invalid(f"`seats[{seat}].name` is for a hosted bot: a player is named on joining")
    row = new_row(match, header, access.hash_of(token))
    invited = _invitations(token, row.id, match) if request.private else []
    row = row._replace(
        invitations=invitations.packed(access.hash_of(text) if text else None for text in invited),
        request=access.request_hash(token, request.request_id) if request.request_id else None,
        fingerprint=_fingerprint(request),
    )
    # A repeat of this request may have overtaken it meanwhile, and then that match is returned.
    live = await lobby.add(row, match, caller.peer)
    _require_same_request(live, request)
    return _response(live, token)


async def _created_before(
    lobby: Lobby, request: CreateMatchRequest, caller: Caller
) -> LiveMatch | None:
    if not request.request_id:
        return None
    hashed = access.request_hash(request.creator_token, request.request_id)
    match_id = await lobby.store.created_by(hashed)
    if match_id is None:
        return None
    live = await lobby.find(match_id, caller)
    _require_same_request(live, request)
    return live


def _require_same_request(live: LiveMatch, request: CreateMatchRequest) -> None:
    if live.row.fingerprint != _fingerprint(request):
        raise ApiError("REQUEST_ID_REUSED", "this request id created a match with other settings")


def _response(live: LiveMatch, token: str) -> CreateMatchResponse:
    """The match as it was created, however far it has come since."""
    row = live.row
    created = Match(live.match.settings, live.match.log[: row.opening])
    invited = _invitations(token, row.id, created) if row.private else []
    match = snapshot_of(row, created, created.allowance)
    add_creators_facts(match, row.header)
    return CreateMatchResponse(match=match, creator_token=token, invitations=invited)


def _new_match(request: CreateMatchRequest) -> Match:
    if request.players and not 2 <= request.players <= 4:
        raise invalid("`players` must be from 2 to 4")
    if len(request.seats) > 4:
        raise invalid("`seats` has at most 4 entries")
    try:
        rules = rules_from_proto(request.rules)
        clock = clock_from_proto(request.clock)
    except ValueError as error:
        raise invalid(str(error)) from None
    secret = secret_from_seed(request.seed) if request.HasField("seed") else new_secret()
    if request.WhichOneof("start"):
        match = _continued(request, secret, clock)
        _require_agreement(request, rules, match)
    else:
        players = request.players or max(2, len(request.seats))
        first = _first_player(request, players, secret)
        match = Match(Settings(players, secret, fields.bounded(rules), first, clock))
    if not 0 <= request.warnings <= 1000:
        raise invalid("`warnings` must be from 0 to 1000")
    match = Match(replace(match.settings, warnings=request.warnings), match.log)
    if len(request.seats) > len(match.seats):
        raise invalid(f"`seats` has more entries than the {len(match.seats)} players")
    if request.deals:
        if request.WhichOneof("start") == "record":
            raise invalid("a match that starts from a `record` takes no `deals`")
        deals = checked_deals([factories_in(text) for text in request.deals], match.game)
        return Match(replace(match.settings, deals=tuple(deals)))
    return match


def _continued(request: CreateMatchRequest, secret: bytes, clock: Clock) -> Match:
    if request.WhichOneof("start") == "position":
        game = fields.position(request.position)
        rules = fields.bounded(game.rules, "INVALID_POSITION")
        return Match(Settings(game.players, secret, rules, game.to_move, clock, game.position()))
    record = fields.record(request.record)
    match = match_from_record(record, secret, clock)
    if match.result is not None:
        raise ApiError("INVALID_RECORD", "the record's game is over, so no match can go on from it")
    for seat in match.forfeits:  # the referee plays these, so nobody else may be seated there
        match.join(record.players[seat], seat)
    return match


def _require_agreement(request: CreateMatchRequest, rules: Rules, match: Match) -> None:
    start = request.WhichOneof("start")
    if request.players and request.players != len(match.seats):
        raise invalid(f"`players` is {request.players}, but the {start} has {len(match.seats)}")
    if request.rules.ListFields() and rules != match.game.rules:
        raise invalid(f"`rules` differ from those of the {start}, which are {match.game.rules}")
    other_first = request.first_player != match.settings.first_player
    if request.draw_first_player or (request.HasField("first_player") and other_first):
        raise invalid(f"the {start} says who starts: leave `{request.WhichOneof('first')}` out")


def _first_player(request: CreateMatchRequest, players: int, secret: bytes) -> int:
    if request.draw_first_player:
        return int.from_bytes(sha256(secret + b"first").digest()) % players
    if not 0 <= request.first_player < players:
        raise invalid(f"`first_player` must be from 0 to {players - 1}")
    return request.first_player


def _header(request: CreateMatchRequest) -> match_pb2.Match:
    """What the request says that the referee does not know."""
    header = match_pb2.Match(
        origin=_ORIGINS[request.WhichOneof("start")],
        seed_chosen=request.HasField("seed"),
        private=request.private,
        labels=fields.labels(request.labels),
    )
    for seat, plan in enumerate(request.seats):
        header.seats.add(player_id=fields.player_id(plan.player_id, f"seats[{seat}].player_id"))
    if request.HasField("expire_seconds"):
        seconds = header.expire_seconds = request.expire_seconds
        if not (seconds == 0 or 1 <= seconds <= MAX_EXPIRE_SECONDS):
            raise invalid(
                f"`expire_seconds` must be from 1 to {MAX_EXPIRE_SECONDS}, or 0 for never"
            )
    return header


def _invitations(token: str, match_id: str, match: Match) -> list[str]:
    return [
        "" if hosted else access.invitation(token, match_id, seat)
        for seat, hosted in enumerate(match.seats)
    ]


def _fingerprint(request: CreateMatchRequest) -> bytes:
    return sha256(request.SerializeToString(deterministic=True)).digest()[:16]
