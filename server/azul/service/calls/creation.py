"""`CreateMatch`."""

from dataclasses import replace
from hashlib import sha256

from azul.match import NO_CLOCK, Clock, Match, Settings, match_from_record
from azul.match.clock import MAX_SECONDS
from azul.rules import Rules, new_secret, secret_from_seed
from azul.service import request_text as fields
from azul.service.access import keys as access
from azul.service.access.keys import Caller
from azul.service.calls.bots import require_no_consulting
from azul.service.calls.deals import checked_deals
from azul.service.config import MAX_EXPIRE_SECONDS
from azul.service.errors import ApiError, invalid
from azul.service.live import invitations
from azul.service.live.describing import game_of, standing_of
from azul.service.live.header import add_creators_facts, new_row
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import match_pb2
from azul.v1.match_service_pb2 import CreateMatchRequest, CreateMatchResponse
from azul.wire.settings import clock_from_proto, rules_from_proto
from azul.wire.writers import BinaryWriter

_MOST_WARNINGS = 1000
_OFFICIAL = Rules()
_ORIGINS = {
    "": match_pb2.ORIGIN_NEW_GAME,
    "position": match_pb2.ORIGIN_POSITION,
    "record": match_pb2.ORIGIN_RECORD,
}


async def create_match(lobby: Lobby, request: CreateMatchRequest, caller: Caller) -> bytes:
    token = access.token_for(request.creator_token, request.request_id, "creator_token")
    if first := await _created_before(lobby, request, caller):
        return _response(first, request, token)
    if request.record:
        match = await lobby.long_work.in_thread(lambda: _new_match(request), caller.peer)
    else:
        match = _new_match(request)
    header = _header(request)
    lobby.quotas.rate.charge(caller.peer, len(match.log) / 10)
    if bots := sum(bool(plan.bot) for plan in request.seats):
        require_no_consulting(lobby, header, match, caller)
        lobby.hosting.admit(caller.peer, bots_alone=bots == len(match.seats))
    if lobby.on_new_match is not None:
        lobby.on_new_match(match, header.labels)
    tokens = await _fill_seats(lobby, request, match, caller)
    row = new_row(match, header, access.hash_of(token))
    invited = _invitations(request, token, row.id, match)
    row = row._replace(
        invitations=invitations.packed(access.hash_of(text) if text else None for text in invited),
        request=access.request_hash(token, request.request_id) if request.request_id else None,
        fingerprint=_fingerprint(request),
    )
    # A repeat of this request may have overtaken it meanwhile, and then that match is returned.
    live = await lobby.add(row, match, caller.peer, tokens)
    _require_same_request(live, request)
    return _response(live, request, token)


async def _fill_seats(
    lobby: Lobby, request: CreateMatchRequest, match: Match, caller: Caller
) -> dict[bytes, int]:
    """Returns, for the hash of each player's token, the number of the event that seats them."""
    tokens: dict[bytes, int] = {}
    for seat, plan in enumerate(request.seats):
        field = f"seats[{seat}]"
        if plan.bot and plan.token:
            raise invalid(f"`{field}` has both `bot` and `token`: give one")
        if plan.bot:
            match.require_playing(seat)
            spec = fields.installed_bot(plan.bot)
            name = fields.name(plan.name or fields.bot_name(str(spec)), f"{field}.name")
            with lobby.quotas.matches.holding(caller.peer):  # it may wait long for a worker
                await lobby.hosting.check(spec, caller.peer)
            match.join(name, seat, str(spec))
        elif plan.token:
            match.require_playing(seat)
            token = access.hash_of(access.token_for(plan.token, "", f"{field}.token"))
            if token in tokens or plan.token == request.creator_token:
                raise invalid(f"`{field}.token` is given twice: make a new one for each seat")
            tokens[token] = len(match.log) + 1
            match.join(fields.name(plan.name, f"{field}.name"), seat)
        elif plan.name:
            raise invalid(f"`{field}.name` needs `token` or `bot`: others are named on joining")
    return tokens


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


def _response(live: LiveMatch, request: CreateMatchRequest, token: str) -> bytes:
    """The match as it was created, however far it has come since."""
    row, created = live.row, live.match
    if len(created.log) > row.opening:
        created = Match(created.settings, created.log[: row.opening])
    match = standing_of(row, live.header, created)
    if created.awaited is not None and created.allowance is not None:
        match.seconds_left = created.allowance
    add_creators_facts(match, live.header)
    invited = _invitations(request, token, row.id, created)
    out = BinaryWriter()
    described = live.terms + match.SerializeToString() + game_of(created)
    out.serialized(CreateMatchResponse.MATCH_FIELD_NUMBER, described)
    rest = CreateMatchResponse(creator_token=token, invitations=invited)
    return out.finish() + rest.SerializeToString()


def _new_match(request: CreateMatchRequest) -> Match:
    if request.players and not 2 <= request.players <= 4:
        raise invalid("`players` must be from 2 to 4")
    if len(request.seats) > 4:
        raise invalid("`seats` has at most 4 entries")
    try:
        rules = rules_from_proto(request.rules) if request.HasField("rules") else _OFFICIAL
        clock = clock_from_proto(request.clock) if request.HasField("clock") else NO_CLOCK
    except ValueError as error:
        raise invalid(str(error)) from None
    secret = secret_from_seed(request.seed) if request.HasField("seed") else new_secret()
    if _start(request):
        match = _continued(request, secret, clock)
        _require_agreement(request, rules, match)
    else:
        players = request.players or max(2, len(request.seats))
        first = _first_player(request, players, secret)
        match = Match(Settings(players, secret, fields.bounded(rules), first, clock))
    if len(request.seats) > len(match.seats):
        raise invalid(f"`seats` has more entries than the {len(match.seats)} players")
    if request.deals and request.record:
        raise invalid("a match that starts from a `record` takes no `deals`")
    if not 0 <= request.warnings <= _MOST_WARNINGS:
        raise invalid(f"`warnings` must be from 0 to {_MOST_WARNINGS}")
    first_move_seconds = request.policy.first_move_seconds
    if not 0 <= first_move_seconds <= MAX_SECONDS:
        raise invalid(f"`policy.first_move_seconds` must be from 0 to {MAX_SECONDS}")
    if not (request.deals or request.warnings or first_move_seconds):
        return match
    deals = checked_deals(request.deals, match.game)
    settings = replace(match.settings, deals=tuple(deals), warnings=request.warnings)
    return Match(replace(settings, first_move_seconds=first_move_seconds), match.log)


def _start(request: CreateMatchRequest) -> str:
    """An empty text is none, since some serializers write every field."""
    return "position" if request.position else "record" if request.record else ""


def _continued(request: CreateMatchRequest, secret: bytes, clock: Clock) -> Match:
    if request.position:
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
    start = _start(request)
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
        origin=_ORIGINS[_start(request)],
        seed_chosen=request.HasField("seed"),
        private=request.private,
        labels=fields.labels(request.labels),
        policy=request.policy if request.HasField("policy") else None,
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


def _invitations(request: CreateMatchRequest, token: str, match_id: str, match: Match) -> list[str]:
    kept = {seat for seat, plan in enumerate(request.seats) if plan.player_id}
    invited = [
        access.invitation(token, match_id, seat)
        if holder is None and (request.private or seat in kept)
        else ""
        for seat, holder in enumerate(match.seats)
    ]
    return invited if request.private or any(invited) else []


def _fingerprint(request: CreateMatchRequest) -> bytes:
    return sha256(request.SerializeToString(deterministic=True)).digest()[:16]
