"""An entrant's calls. The organizer may make those that name an entrant."""

from azul.league.calls.messages import short_text, version_to_proto
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied, refusal
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

_SOURCE_PART_BYTES = 2**20


async def submit(visit: LeagueVisit, request: pb.SubmitRequest) -> pb.SubmitResponse:
    league, entrant = visit.league, visit.competitor()
    short_text(request.filename, "filename", 256)
    # A version that came in time stays in time, although the call is repeated after the deadline.
    version = league.versions.requested_as(
        entrant.id, short_text(request.request_id, "request_id", 128)
    )
    if version is None:
        league.require_open()
        version = await league.intake.take(entrant.id, request)
    return pb.SubmitResponse(version=version_to_proto(visit, version) if version else None)


async def get_version(visit: LeagueVisit, request: pb.GetVersionRequest) -> pb.GetVersionResponse:
    league, entrant = visit.league, await visit.owned(request.entrant)
    version = league.versions.numbered(entrant.id, request.version)
    reply = pb.GetVersionResponse(version=version_to_proto(visit, version))
    if reply.version.status == pb.VERSION_STATUS_WAITING:
        reply.waiting_behind = sum(other.id < version.id for other in league.versions.waiting)
    elif reply.version.status == pb.VERSION_STATUS_CHECKING:
        reply.positions_done = league.inspector.progress(version.hash) or 0
        reply.positions = len(league.inspector.positions)
    elif version.status in (pb.VERSION_STATUS_REFUSED, pb.VERSION_STATUS_SUSPENDED):
        reply.failures.extend(await league.versions.failures(version))
    return reply


async def activate_version(
    visit: LeagueVisit, request: pb.ActivateVersionRequest
) -> pb.ActivateVersionResponse:
    league, entrant = visit.league, await visit.owned(request.entrant)
    version = league.versions.numbered(entrant.id, request.version)
    if not visit.organizer:
        visit.competitor()
        league.require_open()
    if entrant.boss:
        raise invalid("the bosses are chosen in league.toml")
    if not version.passed:
        raise refusal("NOT_READY", f"version {version.number} has not passed its check")
    if version.status == pb.VERSION_STATUS_SUSPENDED and not visit.organizer:
        message = f"version {version.number} is suspended: hand in a new one, or ask the organizer"
        raise refusal("NOT_READY", message)
    await league.versions.activate(version)
    return pb.ActivateVersionResponse()


async def request_games(
    visit: LeagueVisit, request: pb.RequestGamesRequest
) -> pb.RequestGamesResponse:
    league, entrant = visit.league, visit.competitor()
    request_id = short_text(request.request_id, "request_id", 128)
    if request.games < 0:
        raise invalid("`games` can't be negative")
    rival = await league.accounts.named(request.rival)
    own, theirs = league.versions.active_of(entrant.id), league.versions.active_of(rival.id)
    if request.rival_version:
        if rival.id != entrant.id:
            raise invalid("`rival_version` is only for games against your own versions")
        theirs = league.versions.numbered(rival.id, request.rival_version)
    if own is None:
        raise refusal("NOT_READY", "you have no active version: hand one in first")
    if theirs is None or not theirs.passed or rival.disqualified:
        raise refusal("NOT_READY", f"{rival.name} has no such version that can play")
    async with league.deciding:
        games = await league.orders.request_unrated(own, theirs, request.games, request_id)
    return pb.RequestGamesResponse(games=games)


async def get_game_log(visit: LeagueVisit, request: pb.GetGameLogRequest) -> pb.GetGameLogResponse:
    game = await visit.game(request.match_id)
    own = [number for number, seat in enumerate(game.seats) if visit.may_read_private(seat.entrant)]
    if not own:
        raise denied("only those who played in a game can read their log of it")
    return pb.GetGameLogResponse(logs=[await visit.league.games.log(game, seat) for seat in own])


async def get_source(visit: LeagueVisit, request: pb.GetSourceRequest) -> pb.GetSourceResponse:
    versions, entrant = visit.league.versions, await visit.owned(request.entrant)
    version = versions.numbered(entrant.id, request.version)
    if not version.hash:
        raise invalid("a boss has no archive")
    if not 0 <= request.offset < 2**30:
        raise invalid("`offset` is out of range")
    data, size = await versions.archive_part(version.hash, request.offset, _SOURCE_PART_BYTES)
    return pb.GetSourceResponse(data=data, size=size)
