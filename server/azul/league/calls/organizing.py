"""The organizer's calls."""

from functools import partial
from itertools import groupby

from azul.league.accounts.roster import read_roster
from azul.league.calls.messages import member_to_proto, short_text, version_to_proto
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import refusal
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

_GRADED_GAMES, _MOST_GRADED_GAMES = 20, 1000


async def get_overview(visit: LeagueVisit, _: pb.GetOverviewRequest) -> pb.GetOverviewResponse:
    league, scheduler = visit.league, visit.host.scheduler
    field = {league.accounts[v.entrant].name: v for v in league.ladder.field if v.hash}
    reply = pb.GetOverviewResponse(
        bosses=league.settings.boss_names,
        suspicions=[
            *await league.suspicions.copies_of_weights(league.accounts),
            *await league.suspicions.likenesses(field),
        ],
        working=scheduler.working,
        unchecked=len(league.versions.waiting),
        fault=scheduler.fault,
    )
    members = await league.accounts.members()
    by_entrant = {id_: list(own) for id_, own in groupby(members, lambda m: m.entrant.id)}
    for entrant in league.accounts.entries:
        versions, active = league.versions.of(entrant.id), league.versions.active_of(entrant.id)
        if versions or entrant.id in by_entrant:  # all its members may have moved to other teams
            reply.entries.add(
                name=entrant.name,
                members=map(member_to_proto, by_entrant.get(entrant.id, ())),
                active_version=active.number if active else 0,
                latest=version_to_proto(visit, versions[-1]) if versions else None,
                disqualified=entrant.disqualified,
            )
    return reply


async def invite(visit: LeagueVisit, request: pb.InviteRequest) -> pb.InviteResponse:
    read = partial(read_roster, request.roster, request.choices)
    roster = await visit.host.long_work.in_thread(read, visit.peer)
    members = [] if request.preview else await visit.league.accounts.invite(roster.settled_people())
    return pb.InviteResponse(members=map(member_to_proto, members), reading=roster.reading)


async def replace_token(
    visit: LeagueVisit, request: pb.ReplaceTokenRequest
) -> pb.ReplaceTokenResponse:
    member = await visit.league.accounts.replace_token(request.member_id, revoke=request.revoke)
    return pb.ReplaceTokenResponse(member=member_to_proto(member))


async def update_league(
    visit: LeagueVisit, request: pb.UpdateLeagueRequest
) -> pb.UpdateLeagueResponse:
    async with visit.league.deciding:
        if request.HasField("closed"):
            await visit.league.set_closed(request.closed)
        if request.HasField("paused"):
            await visit.league.set_paused(request.paused)
    return pb.UpdateLeagueResponse()


async def disqualify(visit: LeagueVisit, request: pb.DisqualifyRequest) -> pb.DisqualifyResponse:
    entrant = await visit.league.accounts.named(request.entrant)
    if entrant.boss:
        raise invalid("the bosses are chosen in league.toml")
    reason = short_text(request.reason, "reason", 500)
    await visit.league.accounts.disqualify(entrant, None if request.undo else reason)
    return pb.DisqualifyResponse()


async def start_final(visit: LeagueVisit, request: pb.StartFinalRequest) -> pb.StartFinalResponse:
    league = visit.league
    if request.best < 0 or request.games < 0:
        raise invalid("`best` and `games` can't be negative")
    async with league.deciding:
        if league.final.started:
            return pb.StartFinalResponse()
        if not league.closed:
            raise refusal("NOT_READY", "submissions are open: close them, or wait for the deadline")
        _require_all_checked(visit)
        field = [version for version in league.ladder.best_first() if version.hash]
        is_settled = league.ladder.ratings.matchmaker.is_settled
        if 0 < request.best < len(field) and not all(is_settled(version.id) for version in field):
            cause = "some versions are still being placed, so the best are not known"
            raise refusal("NOT_READY", f"{cause}: try again once the ladder has played their games")
        await league.final.start(field[: request.best or None], request.games)
    return pb.StartFinalResponse()


async def start_grading(
    visit: LeagueVisit, request: pb.StartGradingRequest
) -> pb.StartGradingResponse:
    league, names = visit.league, visit.league.settings.boss_names
    if not 0 <= request.games <= _MOST_GRADED_GAMES:
        raise invalid(f"`games` is at most {_MOST_GRADED_GAMES:,}")
    chosen = dict.fromkeys(name.strip().lower() for name in request.bosses or names)
    bosses = {league.accounts[v.entrant].name.lower(): v for v in league.ladder.field if not v.hash}
    if unknown := [name for name in chosen if name not in bosses]:
        raise invalid(f"{unknown[0][:64]!r} is no boss here: choose from {', '.join(names)}")
    async with league.deciding:
        if league.closed:
            _require_all_checked(visit)
        rivals, games = [bosses[name] for name in chosen], request.games or _GRADED_GAMES
        await league.grading.start(rivals, games, short_text(request.request_id, "request_id", 128))
    return pb.StartGradingResponse()


async def get_grades(visit: LeagueVisit, _: pb.GetGradesRequest) -> pb.GetGradesResponse:
    grading = visit.league.grading
    async with visit.league.deciding:  # or another grading could start between these two
        played, games = await grading.progress()
        table = await grading.to_csv() if played == games > 0 else ""
    return pb.GetGradesResponse(games=games, played=played, csv=table)


def _require_all_checked(visit: LeagueVisit) -> None:
    """A version that came in time must count, although its check ends after the deadline."""
    league = visit.league
    owners = [league.accounts[version.entrant] for version in league.versions.waiting]
    if league.intake.busy or not all(owner.disqualified for owner in owners):
        raise refusal("NOT_READY", "some versions are still being checked: try again in a moment")
