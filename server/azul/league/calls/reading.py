"""The calls that anyone, or any reader, may make. Their answers are built from public facts."""

import hmac
import re
import secrets

from azul.league.accounts.roster import folded
from azul.league.calls.messages import (
    game_to_proto,
    page_size,
    short_text,
    timestamp,
    version_to_proto,
)
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied
from azul.league.ladder.games import GameFilter
from azul.service.errors import invalid
from azul.text import check_name
from azul.v1 import league_pb2 as pb
from azul.wire.matches import record_to_replay
from azul.wire.settings import clock_to_proto, rules_to_proto


async def get_league(visit: LeagueVisit, _: pb.GetLeagueRequest) -> pb.GetLeagueResponse:
    league, settings = visit.league, visit.league.settings
    return pb.GetLeagueResponse(
        name=settings.name,
        seats=settings.seats,
        rules=rules_to_proto(settings.rules),
        clock=clock_to_proto(settings.clock),
        deadline=timestamp(settings.deadline.timestamp()) if settings.deadline else None,
        closed=league.closed,
        paused=league.paused,
        public_leaderboard=settings.public,
        sign_up=bool(settings.sign_up_code) and not league.closed,
        packages=league.packages.pinned,
        archive_mb=settings.archive_mb,
        submissions_a_day=settings.submissions_a_day,
        grpc_port=visit.host.grpc_port,
        startup_seconds=settings.startup_seconds,
        memory_mb=settings.memory_mb,
        organizer=visit.organizer,
        entrant=visit.entrant.name if visit.entrant else "",
    )


async def sign_up(visit: LeagueVisit, request: pb.SignUpRequest) -> pb.SignUpResponse:
    code = visit.league.settings.sign_up_code
    if not code:
        raise denied("this league takes entrants by invitation only")
    given = folded(short_text(request.code, "code", 1000))
    if not hmac.compare_digest(given.encode(), folded(code).encode()):
        raise denied("this is not the league's code")
    visit.league.require_open()
    try:
        name = check_name(" ".join(request.name.split()))
        check_name(folded(name)[:1])  # it must hold something that can be seen
    except ValueError as error:
        raise invalid(f"`name`: {error}") from None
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
        ranked = [(n, v) for n, v in ranked if search in league.accounts[v.entrant].name.casefold()]
    page = ranked[request.offset :][: page_size(request.page_size)]
    return pb.GetLeaderboardResponse(
        rows=[ladder.row(rank, version) for rank, version in page],
        total=len(ranked),
        games=int(ladder.ratings.table.played.sum()) // league.settings.seats,
    )


async def get_entrant(visit: LeagueVisit, request: pb.GetEntrantRequest) -> pb.GetEntrantResponse:
    league, entrant = visit.league, await visit.about(request.entrant)
    private = visit.may_read_private(entrant.id)
    reply = pb.GetEntrantResponse(
        name=entrant.name, boss=entrant.boss, disqualified=entrant.disqualified
    )
    for version_id, games, fitted, rating, margin in await league.ladder.history(entrant.id):
        number, time = league.versions[version_id].number, timestamp(fitted)
        reply.history.add(version=number, games=games, time=time, rating=rating, margin=margin)
    for rival, wins, draws, losses in await league.games.rivalries(entrant.id):
        reply.rivals.add(rival=league.accounts[rival].name, wins=wins, draws=draws, losses=losses)
    if private:
        reply.desk.members.extend(m.person.name for m in await league.accounts.members(entrant))
        reply.desk.submissions_left = league.intake.left_today(entrant.id)
        reply.desk.games_waiting = league.orders.unrated_games_waiting(entrant.id)
        reply.desk.disqualified_for = entrant.disqualified_for or ""
    shown = [v for v in reversed(league.versions.of(entrant.id)) if private or v.passed]
    reply.versions.extend(version_to_proto(visit, version) for version in shown)
    for rank, version in enumerate(league.ladder.best_first(), 1):
        if version.entrant == entrant.id:
            reply.row.CopyFrom(league.ladder.row(rank, version))
    return reply


async def list_games(visit: LeagueVisit, request: pb.ListGamesRequest) -> pb.ListGamesResponse:
    league, count = visit.league, page_size(request.page_size)
    if not re.fullmatch("[0-9]{0,18}", request.page_token):
        raise invalid("`page_token` must be one that `ListGames` gave")
    wanted = GameFilter(graded=visit.organizer)
    if request.entrant:
        entrant = (await league.accounts.named(request.entrant)).id
        wanted = GameFilter(
            entrant=entrant,
            rival=(await league.accounts.named(request.rival)).id if request.rival else None,
            version=league.versions.numbered(entrant, request.version).id
            if request.version
            else None,
            result=request.result or None,
            graded=visit.may_read_private(entrant),
        )
    elif request.rival or request.result or request.version:
        raise invalid("`rival`, `result` and `version` need `entrant`")
    games = await league.games.newest(wanted, int(request.page_token or 0), count + 1)
    return pb.ListGamesResponse(
        games=[game_to_proto(league, game) for game in games[:count]],
        next_page_token=str(games[count - 1].id) if len(games) > count else "",
    )


async def get_game(visit: LeagueVisit, request: pb.GetGameRequest) -> pb.GetGameResponse:
    game = await visit.game(request.match_id)
    record = await visit.league.games.record(game)
    replay = await visit.host.long_work.in_thread(lambda: record_to_replay(record), visit.peer)
    replay.match.id = game.match_id
    about = game_to_proto(visit.league, game)
    return pb.GetGameResponse(game=about, replay=replay, record=str(record))


async def get_final(visit: LeagueVisit, _: pb.GetFinalRequest) -> pb.GetFinalResponse:
    return visit.league.final.to_proto()
