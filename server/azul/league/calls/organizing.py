"""The calls with which the staff see how the league stands, and the organizer steers it."""

import asyncio
import os
import re
import secrets
import tempfile
from dataclasses import replace
from datetime import UTC
from itertools import groupby

from azul.league.accounts.people import LeagueEntrant, answers_to
from azul.league.accounts.roster import folded
from azul.league.calls.entering import PART_BYTES
from azul.league.calls.messages import (
    member_to_proto,
    page_of,
    short_text,
    timestamp,
    version_to_proto,
)
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import refusal
from azul.league.sources import write_sources
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb
from azul.v1 import league_results_pb2 as results
from azul.v1 import league_staff_pb2 as staff


async def get_overview(visit: LeagueVisit, _: pb.GetOverviewRequest) -> pb.GetOverviewResponse:
    league, scheduler = visit.league, visit.host.scheduler
    reply = pb.GetOverviewResponse(
        bosses=list(league.folder.bosses),
        added_bosses=league.bosses.added,
        suspicions=await league.suspicions.all(league.accounts, league.versions),
        working=scheduler.working,
        unchecked=len(league.versions.waiting),
        fault=scheduler.fault,
        assistants=league.staff.assistants if visit.organizer else (),
    )
    members = await league.accounts.members()
    by_entrant = {id_: list(own) for id_, own in groupby(members, lambda m: m.entrant.id)}
    for entrant in league.accounts.entries:
        versions, active = league.versions.of(entrant.id), league.versions.active_of(entrant.id)
        if versions or entrant.id in by_entrant:  # all its members may have moved to other teams
            reply.entries.add(
                name=entrant.name,
                members=[member_to_proto(visit, it) for it in by_entrant.get(entrant.id, ())],
                active_version=active.number if active else 0,
                latest=version_to_proto(visit, versions[-1]) if versions else None,
                disqualified=entrant.disqualified,
                alias=entrant.alias if league.settings.aliases else "",
                extension=timestamp(entrant.extended_until),
            )
    return reply


async def get_sources(
    visit: LeagueVisit, request: results.GetSourcesRequest
) -> results.GetSourcesResponse:
    host, archive_id = visit.host, request.archive_id
    async with visit.league.deciding:
        if not archive_id:
            host.drop_sources()
            archive_id, private = secrets.token_hex(8), visit.league.folder.private
            host.sources[archive_id] = tempfile.TemporaryFile(dir=private)  # noqa: SIM115
            await write_sources(visit.league, host.sources[archive_id])
        if archive_id not in host.sources:
            raise refusal("NOT_READY", "this archive is no longer kept: start again")
        file = host.sources[archive_id]
        size = file.seek(0, os.SEEK_END)
        if not 0 <= request.offset <= size:
            raise invalid("`offset` is out of range")
        file.seek(request.offset)
        data = await asyncio.to_thread(file.read, PART_BYTES)
        if file.tell() == size:
            host.drop_sources()
    return results.GetSourcesResponse(data=data, size=size, archive_id=archive_id)


async def list_actions(
    visit: LeagueVisit, request: staff.ListActionsRequest
) -> staff.ListActionsResponse:
    before, count = page_of(request)
    actions = await visit.league.staff.actions(before, count + 1)
    names = {entrant.id: entrant.name for entrant in visit.league.accounts.everyone}
    reply = staff.ListActionsResponse()
    for action in actions[:count]:
        reply.actions.add(
            time=timestamp(action.id / 1e9),
            assistant=action.assistant,
            action=action.action,
            entrant=names.get(action.entrant or 0, ""),
            detail=action.detail,
        )
    reply.next_page_token = str(actions[count - 1].id) if len(actions) > count else ""
    return reply


async def update_league(
    visit: LeagueVisit, request: pb.UpdateLeagueRequest
) -> pb.UpdateLeagueResponse:
    async with visit.league.deciding:
        if request.HasField("closed"):
            what = "closed submissions" if request.closed else "opened submissions"
            await visit.league.set_closed(request.closed, visit.did(what))
        if request.HasField("paused"):
            what = "paused the games" if request.paused else "resumed the games"
            await visit.league.set_paused(request.paused, visit.did(what))
    return pb.UpdateLeagueResponse()


async def extend(visit: LeagueVisit, request: staff.ExtendRequest) -> staff.ExtendResponse:
    async with visit.league.deciding:
        entrant = await _entry_or_its_member(visit, request.entrant)
        until, note = None, visit.did("took back an extension", "", entrant.id)
        if request.HasField("until"):
            try:
                moment = request.until.ToDatetime(UTC)
            except ValueError:
                raise invalid("`until` is out of range") from None
            until = moment.timestamp()
            note = visit.did("gave an extension", f"until {moment:%Y-%m-%d %H:%M} UTC", entrant.id)
        if until != entrant.extended_until:
            await visit.league.accounts.store([replace(entrant, extended_until=until)], note)
    return staff.ExtendResponse(entrant=entrant.name)


async def _entry_or_its_member(visit: LeagueVisit, name: str) -> LeagueEntrant:
    """Someone who has joined a team may have left an entry of their own name behind."""
    members = await visit.league.accounts.members()
    entries = {m.entrant for m in members if folded(m.entrant.name) == folded(name)}
    entries = entries or {m.entrant for m in members if answers_to(name, m.person)}
    if len(entries) > 1:
        raise invalid(f"several people are known as {name[:64]!r}: give an email or id")
    return entries.pop() if entries else await visit.entry(name)


async def disqualify(visit: LeagueVisit, request: pb.DisqualifyRequest) -> pb.DisqualifyResponse:
    reason = None if request.undo else short_text(request.reason, "reason", 500)
    async with visit.league.deciding:
        entrant = await visit.entry(request.entrant)
        if reason != entrant.disqualified_for:
            what = "put an entry back" if request.undo else "disqualified an entry"
            note = visit.did(what, reason or "", entrant.id)
            await visit.league.accounts.store([replace(entrant, disqualified_for=reason)], note)
        if reason is not None:
            async with visit.league.games.storing:
                await visit.league.gradings.leave_out(entrant.id)
                await visit.league.drop_casual_orders([entrant.id])
    return pb.DisqualifyResponse()


async def set_boss(visit: LeagueVisit, request: staff.SetBossRequest) -> staff.SetBossResponse:
    league = visit.league
    if not re.fullmatch(r"\w[\w-]{0,39}", request.name):
        raise invalid("a boss's name has at most 40 letters, digits, `-` and `_`")
    async with league.deciding:
        name = next((it for it in league.folder.bosses if folded(it) == folded(request.name)), "")
        if name and name not in league.bosses.added:
            raise refusal("NAME_TAKEN", f"the boss {name} is one of league.toml")
        if request.remove:
            if not name:
                raise refusal("NOT_IN_LEAGUE", f"no boss is named {request.name}")
            await league.bosses.remove(name, visit.did("retired a boss", name))
            return staff.SetBossResponse()
        entrant = await visit.entry(request.entrant)
        version = league.versions.standing_for(entrant.id)
        if request.version:
            version = league.versions.numbered(entrant.id, request.version)
        if version is None or not version.passed:
            raise refusal("NOT_READY", f"{entrant.name} has no such version that passed its check")
        note = visit.did("made a boss", f"{request.name}, of version {version.number}", entrant.id)
        await league.bosses.add(request.name, version, note)
    return staff.SetBossResponse()


async def announce(visit: LeagueVisit, request: staff.AnnounceRequest) -> staff.AnnounceResponse:
    text = short_text(request.text, "text", 2000).strip()
    if bool(text) == bool(request.remove):
        raise invalid("give `text` or `remove`")
    async with visit.league.deciding:
        if text:
            await visit.league.staff.announce(text, visit.did("announced", text))
        else:
            note = visit.did("took down an announcement", str(request.remove))
            await visit.league.staff.take_down(request.remove, note)
    return staff.AnnounceResponse()
