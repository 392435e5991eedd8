"""The organizer's calls about people and their links."""

import asyncio
from functools import partial

from azul.league import forgetting
from azul.league.accounts.registry import links_csv
from azul.league.accounts.roster import read_roster
from azul.league.calls.messages import member_to_proto, plain_name, short_text
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import refusal
from azul.v1 import league_pb2 as pb
from azul.v1 import league_staff_pb2 as staff


async def invite(visit: LeagueVisit, request: pb.InviteRequest) -> pb.InviteResponse:
    read = partial(read_roster, request.roster, request.choices)
    roster = await visit.host.lobby.long_work.in_thread(read, visit.caller.peer)
    reply = pb.InviteResponse(reading=roster.reading)
    if not (request.preview and roster.reading.doubts):
        async with visit.league.deciding:
            people = roster.settled_people()
            members = await visit.league.accounts.invite(people, preview=request.preview)
        reply.members.extend(member_to_proto(visit, member) for member in members)
    return reply


async def get_links(visit: LeagueVisit, _: staff.GetLinksRequest) -> staff.GetLinksResponse:
    members = await visit.league.accounts.members()
    return staff.GetLinksResponse(csv=links_csv(visit.league.folder, members))


async def replace_token(
    visit: LeagueVisit, request: pb.ReplaceTokenRequest
) -> pb.ReplaceTokenResponse:
    accounts = visit.league.accounts
    member = await accounts.member(request.member_id)
    what = "revoked a link" if request.revoke else "renewed a link"
    note = visit.did(what, member.person.name, member.entrant.id, member.id)
    member = await accounts.replace_token(member, request.revoke, note)
    return pb.ReplaceTokenResponse(member=member_to_proto(visit, member))


async def replace_organizer_token(
    visit: LeagueVisit, _: staff.ReplaceOrganizerTokenRequest
) -> staff.ReplaceOrganizerTokenResponse:
    league = visit.league
    async with league.deciding:
        await league.database.write(visit.did("renewed the organizer's link"))
        await asyncio.to_thread(league.folder.replace_organizer_token)
        token = league.folder.organizer_token
        visit.host.lobby.keys.replace_admin_key(token)
    return staff.ReplaceOrganizerTokenResponse(token=token)


async def rename_member(
    visit: LeagueVisit, request: staff.RenameMemberRequest
) -> staff.RenameMemberResponse:
    accounts, name = visit.league.accounts, plain_name(request.name)
    async with visit.league.deciding:
        member = await accounts.member(request.member_id)
        if name != member.person.name:
            change = f"{member.person.name} to {name}"
            note = visit.did("renamed a person", change, member.entrant.id, member.id)
            await accounts.rename(member, name, note)
    return staff.RenameMemberResponse()


async def remove_member(
    visit: LeagueVisit, request: staff.RemoveMemberRequest
) -> staff.RemoveMemberResponse:
    league = visit.league
    async with league.deciding:
        member = await league.accounts.member(request.member_id)
        is_last = len(await league.accounts.members(member.entrant)) == 1
        if is_last and league.versions.of(member.entrant.id):
            raise refusal(
                "NOT_READY",
                f"{member.entrant.name} has handed in a version, and would have no member left:"
                " disqualify the entry, or forget the person",
            )
        await league.accounts.remove(member, is_last, visit.did("removed a person"))
    return staff.RemoveMemberResponse()


async def forget_member(
    visit: LeagueVisit, request: staff.ForgetMemberRequest
) -> staff.ForgetMemberResponse:
    league, host = visit.league, visit.host
    async with league.deciding:
        traces = await forgetting.find(league, short_text(request.person, "person", 1000))
        if not request.preview:
            host.drop_sources()
            note = visit.did("forgot a person")
            await forgetting.forget(league, traces, host.scheduler.wait_for_jobs_of, note)
    person, entrants = traces.selves[0], [entrant.name for entrant in traces.lone]
    return staff.ForgetMemberResponse(
        member_id=str(traces.member), name=person.name, email=person.email, entrants=entrants
    )


async def set_assistant(
    visit: LeagueVisit, request: staff.SetAssistantRequest
) -> staff.SetAssistantResponse:
    team, name = visit.league.staff, plain_name(request.name)
    async with visit.league.deciding:
        known = team.named(name)
        if known is None and (request.remove or request.renew):
            raise refusal("NOT_IN_LEAGUE", f"no assistant is named {name!r}")
        if known is None:
            await team.appoint(name, visit.did("added an assistant", name))
        elif request.remove:
            await team.dismiss(known.name, visit.did("removed an assistant", known.name))
        elif request.renew:
            await team.appoint(known.name, visit.did("renewed an assistant's link", known.name))
    return staff.SetAssistantResponse(assistant=team.named(name))
