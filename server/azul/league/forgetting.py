"""Erases a person from a league. Each step can be repeated, and the person's own row goes last."""

import asyncio
import re
import shutil
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from azul.league.accounts.people import LeagueEntrant, answers_to
from azul.league.accounts.registry import is_named_after
from azul.league.accounts.roster import Person, folded
from azul.league.errors import refusal
from azul.league.ladder.games import packed, unpacked
from azul.league.league import SCRUB_DUE, League
from azul.league.results import final_folders
from azul.league.storage.database import Statement, write_fact
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

FORGOTTEN = "Forgotten"

_EVERYONE = """
    SELECT id, name, email, student_id FROM league_members UNION ALL
    SELECT member, name, email, student_id FROM league_graded WHERE name <> $1 UNION ALL
    SELECT min(member), name, '', '' FROM league_memberships JOIN league_entrants ON id = entrant
    WHERE NOT forgotten GROUP BY id, name
    HAVING count(*) = 1 AND min(member) NOT IN (SELECT id FROM league_members)"""
# What the staff have typed, as a table, its key and a column.
_FREE_TEXTS = (
    ("league_actions", "id", "detail"),
    ("league_announcements", "id", "text"),
    ("league_games", "id", "voided_for"),
    ("league_gradings", "number", "name"),
)
_ITS_VERSIONS = "(SELECT id FROM league_versions WHERE entrant = $1)"
_ERASE_LONE = (
    "DELETE FROM league_logs WHERE (game, seat) IN"
    " (SELECT game, seat FROM league_seats WHERE entrant = $1)",
    f"DELETE FROM league_likenesses WHERE version IN {_ITS_VERSIONS} OR other IN {_ITS_VERSIONS}",
    "UPDATE league_actions SET detail = '' WHERE entrant = $1",
)
_BLANK_VERSIONS = """
    UPDATE league_versions SET failures = $1, weights_file = '', picks = NULL, request_id = ''
    WHERE entrant = $2"""
_AT_ONCE = 200
_SHORTEST_ID = 4  # in a text, a shorter one is some other number, as in `midterm-2`


@dataclass(frozen=True)
class Traces:
    """All that a league has of one person. `selves` are the ways in which it has known them.

    The `lone` entries were theirs alone, or are bosses made of one. Those that are only
    `named_after` them go on, under another name.
    """

    member: int
    selves: list[Person]
    lone: list[LeagueEntrant]
    named_after: list[LeagueEntrant]


async def find(league: League, wanted: str) -> Traces:
    """By member id, name, email or student id.

    Someone who was removed may still be known to a grading, or as an entry that they left behind.
    """
    known: dict[int, list[Person]] = {}
    for member, name, email, student_id in await league.database.rows(_EVERYONE, FORGOTTEN):
        known.setdefault(member, []).append(Person(name, email, student_id))
    found = [id_ for id_, selves in known.items() if any(answers_to(wanted, it) for it in selves)]
    found = [id_ for id_ in known if str(id_) == wanted] or found
    if not found:
        raise refusal("NOT_IN_LEAGUE", f"nobody has the name, email or id {wanted[:64]!r}")
    if len(found) > 1:
        raise invalid(f"{len(found)} people are known as {wanted[:64]!r}: give an email or id")
    return await _traces(league, found[0], known[found[0]])


async def _traces(league: League, member: int, selves: list[Person]) -> Traces:
    now = {it.id: it.entrant.id for it in await league.accounts.members()}
    ever: dict[int, set[int]] = {}
    for person, entrant in await league.database.rows("SELECT * FROM league_memberships"):
        ever.setdefault(entrant, set()).add(person)
    others = {entrant for person, entrant in now.items() if person != member}
    lone, named_after = [], []
    for entrant in league.accounts.entries:
        has_name = any(is_named_after(entrant, it.name) for it in selves)
        past = ever.get(entrant.id, {member} if has_name else set())
        if entrant.id not in others and (now.get(member) == entrant.id or past == {member}):
            lone.append(entrant)
        elif has_name and member in past:
            named_after.append(entrant)
    sources = {version.hash for entrant in lone for version in league.versions.of(entrant.id)}
    for boss in league.accounts.everyone:
        is_added = boss.boss and boss.name not in league.settings.boss_paths
        if is_added and sources & {version.hash for version in league.versions.of(boss.id)}:
            lone.append(boss)
    return Traces(member, selves, lone, named_after)


async def forget(
    league: League,
    traces: Traces,
    wait_for_jobs_of: Callable[[set[int]], Awaitable[None]],
    *also: Statement,
) -> None:
    """The caller holds the league's `deciding`."""
    lone, renamed = {entrant.id for entrant in traces.lone}, [*traces.lone, *traces.named_after]
    await _stop_playing(league, traces, lone)
    await wait_for_jobs_of(lone)
    await league.versions.retire(lone)  # a suspension may have brought another version back
    for entrant in renamed:
        await _erase_from_games(league, entrant, _scrubber(traces, renamed, with_ids=False))
    sources = _own_sources(league, lone)
    await asyncio.to_thread(_erase_files, league, traces, sources)
    async with league.writing_finals:
        for final in league.finals.all:
            if {league.versions[it].entrant for it in final.versions} & {it.id for it in renamed}:
                path = final_folders.path_of(league, final)
                await asyncio.to_thread(shutil.rmtree, path, ignore_errors=not path.exists())
        await _erase_rows(league, traces, sources, *also)
        await final_folders.write_due(league)
    await league.scrub_if_due()


async def _stop_playing(league: League, traces: Traces, lone: set[int]) -> None:
    for kind, what in ((pb.GAME_KIND_GRADED, "grading"), (pb.GAME_KIND_FINAL, "final")):
        if league.orders_with(lone, kind):
            raise refusal("NOT_READY", f"their entry has games to play in the {what}: let it end")
    revoke = "UPDATE league_members SET token_hash = NULL WHERE id = $1", traces.member
    await league.versions.retire(lone, revoke)
    await league.accounts.load_tokens()
    await league.drop_casual_orders(lone)


def _scrubber(
    traces: Traces, renamed: list[LeagueEntrant], *, with_ids: bool
) -> Callable[[str], str]:
    """Replaces whole words. In a bot's log, a number that equals an id is only a number."""
    words = {it.name for it in traces.selves} | {it.name for it in renamed}
    if with_ids:
        marks = (mark for it in traces.selves for mark in (it.email, it.student_id))
        words |= {mark for mark in marks if len(mark) >= _SHORTEST_ID}
    choice = "|".join(map(re.escape, sorted(words, key=len, reverse=True)))
    return partial(re.compile(rf"(?<![^\W_])({choice})(?![^\W_])", re.IGNORECASE).sub, FORGOTTEN)


async def _erase_from_games(
    league: League, entrant: LeagueEntrant, scrub: Callable[[str], str]
) -> None:
    """Its name is in its matches, and bots are told their rivals' names and may print them."""
    database, after = league.database, 0
    seats = (
        "SELECT game, seat, match_id FROM league_seats JOIN league_games ON id = game"
        f" WHERE entrant = $1 AND game > $2 ORDER BY game LIMIT {_AT_ONCE}"
    )
    logs = (
        "SELECT game, seat, log FROM league_logs WHERE game IN"
        " (SELECT game FROM league_seats WHERE entrant = $1 AND game > $2 AND game <= $3)"
    )
    update = "UPDATE league_logs SET log = $1 WHERE game = $2 AND seat = $3"
    while rows := await database.rows(seats, entrant.id, after):
        # It may have several seats in a game, so a full batch ends before its last game does.
        last = rows[-1][0] - (len(rows) == _AT_ONCE)
        await asyncio.gather(*(league.matches.erase(match_id, seat) for _, seat, match_id in rows))
        changes = []
        for game, seat, data in await database.rows(logs, entrant.id, after, last):
            if (log := _scrubbed_log(unpacked(data), scrub)) != unpacked(data):
                changes.append((update, packed(log), game, seat))
        await database.write(*changes)
        after = last


def _scrubbed_log(log: pb.SeatLog, scrub: Callable[[str], str]) -> pb.SeatLog:
    for move in log.moves:
        move.stderr, move.note = scrub(move.stderr), scrub(move.note)
    _scrub_failures([*log.warnings, *[log.forfeit] * log.HasField("forfeit")], scrub)
    return log


def _scrub_failures(failures: Iterable[pb.BotFailure], scrub: Callable[[str], str]) -> None:
    for failure in failures:
        failure.problem, failure.output = scrub(failure.problem), scrub(failure.output)


def _own_sources(league: League, lone: set[int]) -> set[str]:
    """The hashes of their archives, but for any that another entry has handed in too."""
    accounts, versions = league.accounts, league.versions.all
    others = {
        v.hash for v in versions if v.entrant not in lone and not accounts[v.entrant].forgotten
    }
    return {v.hash for v in versions if v.entrant in lone} - others


def _erase_files(league: League, traces: Traces, sources: set[str]) -> None:
    for digest in sources:
        league.workers.shelf.discard(digest)
    for entrant in traces.lone:
        shutil.rmtree(league.folder.uploads / str(entrant.id), ignore_errors=True)
        if entrant.boss:
            (league.folder.added_bosses / f"{entrant.name}.zip").unlink(missing_ok=True)


async def _erase_rows(league: League, traces: Traces, sources: set[str], *also: Statement) -> None:
    member, renamed = traces.member, [*traces.lone, *traces.named_after]
    scrub = _scrubber(traces, renamed, with_ids=True)
    blank = "UPDATE league_graded SET name = $1, email = '', student_id = '' WHERE member = $2"
    changes: list[Statement] = [
        *await _scrubbed_texts(league, scrub),
        write_fact(SCRUB_DUE, "yes"),
        (blank, FORGOTTEN, member),
        ("UPDATE league_actions SET detail = '' WHERE member = $1", member),
        ("DELETE FROM league_memberships WHERE member = $1", member),
        ("DELETE FROM league_members WHERE id = $1", member),
    ]
    for table in ("league_archives", "league_files"):
        changes += [(f"DELETE FROM {table} WHERE hash = $1", digest) for digest in sources]
    for entrant in traces.lone:
        changes += [(statement, entrant.id) for statement in _ERASE_LONE]
        changes.append((_BLANK_VERSIONS, b"", entrant.id))

    taken = {folded(entrant.name) for entrant in league.accounts.everyone}
    names = (name for n in count(1) if folded(name := f"Former entrant {n}") not in taken)
    entrants = {
        it.id: replace(it, disqualified_for=scrub(it.disqualified_for))
        for it in league.accounts.everyone
        if it.disqualified_for
    }
    for old, name in zip(renamed, names, strict=False):
        entrant = entrants.get(old.id, league.accounts[old.id])
        if old in traces.lone:
            entrant = replace(entrant, forgotten=True, extended_until=None)
        entrants[old.id] = replace(entrant, name=name)
        changes.append(
            ("UPDATE league_graded SET entrant_name = $1 WHERE entrant = $2", name, old.id)
        )
    await league.accounts.store(list(entrants.values()), *changes, *also)
    for part in (league.staff, league.gradings, league.suspicions):
        await part.load()


async def _scrubbed_texts(league: League, scrub: Callable[[str], str]) -> list[Statement]:
    changes: list[Statement] = []
    for table, key, column in _FREE_TEXTS:
        update = f"UPDATE {table} SET {column} = $1 WHERE {key} = $2"
        rows = await league.database.rows(
            f"SELECT {key}, {column} FROM {table} WHERE {column} <> ''"
        )
        changes += [(update, scrub(text), id_) for id_, text in rows if scrub(text) != text]
    query = "SELECT id, failures FROM league_versions WHERE length(failures) > 0"
    for id_, data in await league.database.rows(query):
        reply = pb.GetVersionResponse.FromString(data)
        _scrub_failures(reply.failures, scrub)
        if (scrubbed := reply.SerializeToString()) != data:
            changes.append(
                ("UPDATE league_versions SET failures = $1 WHERE id = $2", scrubbed, id_)
            )
    return changes
