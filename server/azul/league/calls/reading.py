"""The calls that anyone, or any reader, may make. Their answers are built from public facts."""

import hmac
import re
import secrets

from azul import __version__
from azul.league.accounts.roster import folded
from azul.league.calls.messages import (
    game_to_proto,
    page_of,
    page_size,
    plain_name,
    short_text,
    terms_to_proto,
    timestamp,
    version_to_proto,
)
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied, refusal
from azul.league.ladder.games import GameFilter
from azul.match import Match, record_of
from azul.rules import secret_hash
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb
from azul.v1.event_pb2 import Frame
from azul.v1.match_service_pb2 import ReplayResponse
from azul.wire.matches import frames_of, replay_without_frames
from azul.wire.settings import clock_to_proto, rules_to_proto


async def get_league(visit: LeagueVisit, _: pb.GetLeagueRequest) -> pb.GetLeagueResponse:
    league, settings = visit.league, visit.league.settings
    return pb.GetLeagueResponse(
        name=settings.name,
        seats=settings.seats,
        rules=rules_to_proto(settings.rules),
        clock=clock_to_proto(settings.clock),
        deadline=timestamp(settings.deadline.timestamp()) if settings.deadline else None,
        closed=league.is_closed(visit.entrant),
        paused=league.paused,
        public_leaderboard=settings.public,
        sign_up=bool(settings.sign_up_code) and not league.is_closed(),
        packages=league.packages.pinned,
        archive_mb=settings.archive_mb,
        submissions_a_day=settings.submissions_a_day,
        grpc_port=visit.host.grpc_port,
        startup_seconds=settings.startup_seconds,
        memory_mb=settings.memory_mb,
        organizer=visit.organizer,
        entrant=visit.entrant.name if visit.entrant else "",
        terms=terms_to_proto(league, league.terms.current),
        build_seconds=settings.build_seconds,
        unpacked_mb=settings.unpacked_mb,
        package_index=re.sub("//[^/]*@", "//", settings.package_index or ""),  # with no password
        version=__version__,
        wheels=sorted(path.name for path in league.folder.wheels.glob("*.whl")),
        openid=league.openid is not None,
        aliases=settings.aliases,
        analyzed_moves_a_day=settings.analyzed_moves_a_day,
        assistant=visit.assistant,
        member=visit.name,
        extension=timestamp(visit.entrant.extended_until if visit.entrant else None),
        announcements=league.staff.announcements if visit.reader else (),
        terms_change_time=timestamp(league.terms.changed),
    )


async def sign_up(visit: LeagueVisit, request: pb.SignUpRequest) -> pb.SignUpResponse:
    code = visit.league.settings.sign_up_code
    if not code:
        raise denied("this league takes entrants by invitation only")
    given = folded(short_text(request.code, "code", 1000))
    if not hmac.compare_digest(given.encode(), folded(code).encode()):
        raise denied("this is not the league's code")
    visit.league.require_open()
    name = plain_name(request.name)
    token = request.token or secrets.token_hex(16)
    if not re.fullmatch("[!-~]{16,128}", token):
        raise invalid("`token` must have 16 to 128 ASCII characters, with no spaces")
    entrant = await visit.league.accounts.sign_up(name, token)
    return pb.SignUpResponse(name=entrant.name, token=token)


async def get_leaderboard(
    visit: LeagueVisit, request: pb.GetLeaderboardRequest
) -> pb.GetLeaderboardResponse:
    league, ladder = visit.league, visit.league.ladder
    if request.offset < 0:
        raise invalid("`offset` can't be negative")
    ranked = list(enumerate(ladder.best_first(), 1))
    if search := short_text(request.search, "search", 256).strip().casefold():
        ranked = [(n, v) for n, v in ranked if search in visit.name_of(v.entrant).casefold()]
    page = ranked[request.offset :][: page_size(request.page_size)]
    return pb.GetLeaderboardResponse(
        rows=[ladder.row(rank, v, visit.name_of(v.entrant)) for rank, v in page],
        total=len(ranked),
        games=int(ladder.ratings.table.played.sum()) // league.settings.seats,
    )


async def get_entrant(visit: LeagueVisit, request: pb.GetEntrantRequest) -> pb.GetEntrantResponse:
    league, entrant = visit.league, await visit.about(request.entrant)
    private = visit.may_read_private(entrant.id)
    reply = pb.GetEntrantResponse(
        name=visit.name_of(entrant.id),
        boss=entrant.boss,
        disqualified=entrant.disqualified,
        history=await league.ladder.history(entrant.id),
    )
    for rival, wins, draws, losses in await league.games.rivalries(entrant.id):
        reply.rivals.add(rival=visit.name_of(rival), wins=wins, draws=draws, losses=losses)
    if private:
        judged = len(visit.host.judged_today(entrant.id))
        reply.desk.analyzed_moves_left = max(0, league.settings.analyzed_moves_a_day - judged)
        reply.desk.alias = entrant.alias if league.settings.aliases else ""
        reply.desk.MergeFrom(pb.EntrantDesk(extension=timestamp(entrant.extended_until)))
        reply.desk.members.extend(m.person.name for m in await league.accounts.members(entrant))
        reply.desk.submissions_left = league.intake.left_today(entrant.id)
        reply.desk.games_waiting = league.orders.unrated_games_waiting(entrant.id)
        reply.desk.disqualified_for = entrant.disqualified_for or ""
    shown = [v for v in reversed(league.versions.of(entrant.id)) if private or v.passed]
    reply.versions.extend(version_to_proto(visit, version) for version in shown)
    for rank, version in enumerate(league.ladder.best_first(), 1):
        if version.entrant == entrant.id:
            reply.row.CopyFrom(league.ladder.row(rank, version, reply.name))
    return reply


async def list_games(visit: LeagueVisit, request: pb.ListGamesRequest) -> pb.ListGamesResponse:
    league, (before, count) = visit.league, page_of(request)
    wanted = GameFilter(kind=request.kind or None, private=visit.staff)
    if request.entrant:
        entrant = (await visit.named(request.entrant)).id
        version = league.versions.numbered(entrant, request.version) if request.version else None
        wanted = GameFilter(
            entrant=entrant,
            rival=(await visit.named(request.rival)).id if request.rival else None,
            version=version.id if version else None,
            result=request.result or None,
            kind=wanted.kind,
            private=visit.may_see_private_games(entrant),
        )
    elif request.rival or request.result or request.version:
        raise invalid("`rival`, `result` and `version` need `entrant`")
    games = await league.games.newest(wanted, before, count + 1)
    return pb.ListGamesResponse(
        games=[game_to_proto(visit, game) for game in games[:count]],
        next_page_token=str(games[count - 1].id) if len(games) > count else "",
    )


async def get_game(visit: LeagueVisit, request: pb.GetGameRequest) -> pb.GetGameResponse:
    league, game = visit.league, await visit.game(request.match_id)
    about = game_to_proto(visit, game)
    match = await league.matches.read(game.match_id, [seat.name for seat in about.seats])
    record = record_of(match, with_secret=bool(match.settings.secret))
    reply = pb.GetGameResponse(
        game=about, record=str(record), terms=terms_to_proto(league, game.terms)
    )
    for order in reversed(await league.orders.about(pb.GAME_KIND_RERUN, game.match_id)):
        if order.first_game is None:
            reply.reruns_waiting += 1
        elif visit.can_see(rerun := (await league.games.set_of(order.first_game))[0]):
            reply.reruns.append(game_to_proto(visit, rerun))
    if not request.record_only:
        long_work, peer = visit.host.lobby.long_work, visit.caller.peer
        reply.replay.CopyFrom(await long_work.in_thread(lambda: _replay_of(match), peer))
        reply.replay.match.id = game.match_id
    return reply


def _replay_of(match: Match) -> ReplayResponse:
    replay = replay_without_frames(record_of(match), match)
    replay.frames.extend(map(Frame.FromString, frames_of(match)))
    return replay


async def get_final(visit: LeagueVisit, request: pb.GetFinalRequest) -> pb.GetFinalResponse:
    league, latest = visit.league, len(visit.league.finals.all)
    if not 0 <= request.number <= latest:
        raise refusal("NOT_IN_LEAGUE", f"there is no final {request.number}")
    if not latest:
        return pb.GetFinalResponse()
    final = league.finals.all[(request.number or latest) - 1]
    reply = pb.GetFinalResponse(
        games=final.games,
        played=league.finals.played(final),
        secret_hash=secret_hash(final.secret).hex(),
        number=final.number,
        latest=latest,
        start_time=timestamp(final.started),
        end_time=timestamp(final.ended),
        terms=terms_to_proto(league, final.terms),
        outdated=bool(await league.why_outdated(final)),
    )
    for placing in final.standings:
        version = league.versions[placing.version]
        name, entrant = visit.name_of(version.entrant), league.accounts[version.entrant]
        row = vars(placing) | {"version": version.number}
        reply.rows.add(name=name, disqualified=entrant.disqualified, **row)
    return reply
