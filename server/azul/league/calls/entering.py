"""An entrant's calls. The staff may make those that read, and the organizer those that hand in."""

import time

from azul.league.accounts.people import LeagueEntrant
from azul.league.calls.messages import short_text, version_to_proto
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import StorageError, denied, refusal
from azul.league.submissions.versions import BotVersion
from azul.match import Match
from azul.players.plugins.review import REVIEW_NODES
from azul.service.calls.bots import review_move
from azul.service.errors import invalid
from azul.store import StoreError
from azul.v1 import league_pb2 as pb
from azul.v1.bot_service_pb2 import ReviewMoveRequest

PART_BYTES = 2**20


async def submit(visit: LeagueVisit, request: pb.SubmitRequest) -> pb.SubmitResponse:
    league, entrant = visit.league, await _acting_for(visit, request.entrant)
    short_text(request.filename, "filename", 256)
    request_id = short_text(request.request_id, "request_id", 128)
    # A version that came in time stays in time, although the call is repeated after the deadline.
    if version := league.versions.requested_as(entrant.id, request_id):
        return pb.SubmitResponse(version=version_to_proto(visit, version))
    if visit.organizer or not league.is_closed(entrant):
        league.uploads.note(entrant.id, request)
    elif not league.uploads.continues(entrant.id, request):
        league.require_open(entrant)
    known, goes_on = len(league.versions.of(entrant.id)), False
    try:
        version = await league.intake.take(entrant.id, request, by_organizer=visit.organizer)
        goes_on = version is None
    except (StoreError, StorageError):
        goes_on = True  # the server's trouble, so the part may be sent again
        raise
    finally:
        if not goes_on:
            league.uploads.end(entrant.id, request)
    if version is None:
        return pb.SubmitResponse()
    unchanged = version.number <= known
    if unchanged and version.status == pb.VERSION_STATUS_ACCEPTED:
        await _activate(visit, version)
    message = version_to_proto(visit, league.versions[version.id])
    return pb.SubmitResponse(version=message, unchanged=unchanged)


async def _acting_for(visit: LeagueVisit, name: str) -> LeagueEntrant:
    """The caller's own entry, or the one that the organizer names."""
    if visit.organizer and name:
        return await visit.entry(name)
    if name:
        await visit.owned(name)
    return visit.competitor()


async def _activate(visit: LeagueVisit, version: BotVersion) -> None:
    note = visit.did("chose an entry's version", f"version {version.number}", version.entrant)
    await visit.league.versions.activate(
        version, *[note] * (visit.organizer and not version.active)
    )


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
    league, entrant = visit.league, await _acting_for(visit, request.entrant)
    version = league.versions.numbered(entrant.id, request.version)
    if not visit.organizer:
        league.require_open(entrant)
    if not version.passed:
        raise refusal("NOT_READY", f"version {version.number} has not passed its check")
    if version.status == pb.VERSION_STATUS_SUSPENDED and not visit.organizer:
        message = f"version {version.number} is suspended: hand in a new one, or ask the organizer"
        raise refusal("NOT_READY", message)
    await _activate(visit, version)
    return pb.ActivateVersionResponse()


async def request_games(
    visit: LeagueVisit, request: pb.RequestGamesRequest
) -> pb.RequestGamesResponse:
    league, entrant = visit.league, visit.competitor()
    request_id = short_text(request.request_id, "request_id", 128)
    if request.games < 0:
        raise invalid("`games` can't be negative")
    async with league.deciding:
        rival = await visit.named(request.rival)
        own, theirs = league.versions.active_of(entrant.id), league.versions.active_of(rival.id)
        if request.rival_version:
            if rival.id != entrant.id:
                raise invalid("`rival_version` is only for games against your own versions")
            theirs = league.versions.numbered(rival.id, request.rival_version)
        if own is None:
            raise refusal("NOT_READY", "you have no active version: hand one in first")
        if theirs is None or not theirs.passed or rival.disqualified:
            raise refusal(
                "NOT_READY", f"{visit.name_of(rival.id)} has no such version that can play"
            )
        games = await league.orders.request_unrated(
            own, theirs, request.games, league.terms.current, request_id
        )
    return pb.RequestGamesResponse(games=games)


async def get_game_log(visit: LeagueVisit, request: pb.GetGameLogRequest) -> pb.GetGameLogResponse:
    game = await visit.game(request.match_id)
    own = [number for number, seat in enumerate(game.seats) if visit.may_read_private(seat.entrant)]
    if not own:
        raise denied("only those who played in a game can read their log of it")
    return pb.GetGameLogResponse(logs=[await visit.league.games.log(game, seat) for seat in own])


async def review_game_move(
    visit: LeagueVisit, request: pb.ReviewGameMoveRequest
) -> pb.ReviewGameMoveResponse:
    host, game = visit.host, await visit.game(request.match_id)
    if not any(visit.may_read_private(seat.entrant) for seat in game.seats):
        raise denied("only those who played in a game can have its moves judged")
    match = await visit.league.matches.read(game.match_id, [""] * len(game.seats))
    if not _has_position(match, request.position):
        raise invalid("`position` must be one of this game's")
    question = ReviewMoveRequest(position=request.position, move=request.move, nodes=REVIEW_NODES)
    async with host.judging:
        most = visit.league.settings.analyzed_moves_a_day
        judged = host.judged_today(visit.entrant.id) if visit.entrant else None
        if judged is not None and len(judged) >= most:
            limit = f"the limit is {most} analyzed moves a day"
            raise refusal("DAILY_LIMIT", limit if most else "the organizer has turned analysis off")
        reply = await review_move(host.lobby, question, visit.caller)
        if judged is not None:
            judged.append(time.monotonic())
    return pb.ReviewGameMoveResponse(review=reply.review)


def _has_position(match: Match, position: str) -> bool:
    told = Match(match.settings)
    for entry in match.log:
        if told.game.position() == position:
            return True
        told.apply(entry)
    return False


async def get_source(visit: LeagueVisit, request: pb.GetSourceRequest) -> pb.GetSourceResponse:
    versions, entrant = visit.league.versions, await visit.owned(request.entrant)
    version = versions.numbered(entrant.id, request.version)
    if not version.hash:
        raise invalid("this boss is an installed bot, and has no archive")
    if not 0 <= request.offset < 2**30:
        raise invalid("`offset` is out of range")
    data, size = await versions.archive_part(version.hash, request.offset, PART_BYTES)
    return pb.GetSourceResponse(data=data, size=size)
