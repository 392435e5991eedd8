"""The entrants and their members. `azul league invite` may add some while a server runs."""

import asyncio
import csv
import io
import re
import secrets
from collections.abc import Iterable
from dataclasses import replace

from azul.arena.results.standings import inert
from azul.league.accounts.invitations import Invitations
from azul.league.accounts.people import LeagueEntrant, Membership, new_alias, new_id
from azul.league.accounts.roster import Person, folded
from azul.league.accounts.staff import action
from azul.league.errors import LeagueError, refusal
from azul.league.folder import LeagueFolder
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.service.access.keys import hash_of
from azul.text import LONGEST_NAME

MAX_ENTRANTS = 10_000

_ENTRANT_COLUMNS = "id, name, boss, disqualified_for, alias, extended_until, forgotten"
_JOIN = "INSERT INTO league_memberships VALUES ($1, $2) ON CONFLICT DO NOTHING"


class Accounts:
    """A method that takes `also` stores those statements together with its change."""

    def __init__(self, database: LeagueDatabase, folder: LeagueFolder) -> None:
        self._database = database
        self._folder = folder
        self._entrants: dict[int, LeagueEntrant] = {}
        self._token_hashes: set[bytes] = set()
        self._changing = asyncio.Lock()

    def __getitem__(self, entrant_id: int) -> LeagueEntrant:
        return self._entrants[entrant_id]

    @property
    def everyone(self) -> list[LeagueEntrant]:
        return list(self._entrants.values())

    @property
    def entries(self) -> list[LeagueEntrant]:
        """All but the bosses and the forgotten, by name."""
        entries = (e for e in self._entrants.values() if not e.boss and not e.forgotten)
        return sorted(entries, key=lambda e: folded(e.name))

    def public_name(self, entrant_id: int) -> str:
        """What its rivals, and their bots, know an entrant as."""
        entrant = self[entrant_id]
        return entrant.alias if self._folder.settings.aliases and entrant.alias else entrant.name

    async def load(self) -> None:
        """Takes in the entrants that are new to this process."""
        for row in await self._database.rows(f"SELECT {_ENTRANT_COLUMNS} FROM league_entrants"):
            id_, name, boss, why, alias, until, forgotten = row
            entrant = LeagueEntrant(id_, name, bool(boss), why, alias, until, bool(forgotten))
            self._entrants.setdefault(id_, entrant)

    async def named(self, name: str) -> LeagueEntrant:
        query = "SELECT id FROM league_entrants WHERE folded_name = $1"
        found = await self._database.rows(query, _searchable(name))
        return await self._known(found[0][0]) if found else await self.aliased(name)

    async def aliased(self, name: str) -> LeagueEntrant:
        """The entry of this alias, or the boss of this name."""
        query = "SELECT id FROM league_entrants WHERE lower(alias) = $1 AND NOT boss"
        query += " OR folded_name = $1 AND boss"
        if found := await self._database.rows(query, _searchable(name)):
            return await self._known(found[0][0])
        raise refusal("NOT_IN_LEAGUE", f"no entrant is named {name[:LONGEST_NAME]!r}")

    async def holding(self, token: str) -> tuple[LeagueEntrant, str] | None:
        """The entry that this token signs in to, and the member's name."""
        query = "SELECT entrant, name FROM league_members WHERE token_hash = $1"
        found = await self._database.rows(query, hash_of(token)) if token.isascii() else []
        if not found:
            return None
        self._token_hashes.add(hash_of(token))
        [(entrant_id, name)] = found
        return await self._known(entrant_id), name

    def recognizes(self, token: str) -> bool:
        """Without waiting: whether `holding` or `load_tokens` has found this token valid."""
        return token.isascii() and hash_of(token) in self._token_hashes

    async def load_tokens(self) -> None:
        rows = await self._database.rows("SELECT token_hash FROM league_members")
        self._token_hashes = {token_hash for (token_hash,) in rows}

    async def members(self, entrant: LeagueEntrant | None = None) -> list[Membership]:
        """Those of one entry, or of all; by the entry's name and then their own."""
        if entrant is None:
            rows = await self._database.rows("SELECT * FROM league_members")
            await self.load()
        else:
            query = "SELECT * FROM league_members WHERE entrant = $1"
            rows = await self._database.rows(query, entrant.id)
        members = [
            Membership(
                id_,
                self[entrant_id],
                Person(name, email, student_id),
                self._token(salt) if salt and token_hash else "",
                revoked=token_hash is None,
            )
            for id_, entrant_id, name, email, student_id, salt, token_hash in rows
        ]
        return sorted(members, key=lambda m: (folded(m.entrant.name), folded(m.person.name)))

    async def member(self, member_id: str) -> Membership:
        member = next((m for m in await self.members() if str(m.id) == member_id), None)
        if member is None:
            raise refusal("NOT_IN_LEAGUE", "no member has this id")
        return member

    async def invite(self, people: Iterable[Person], *, preview: bool = False) -> list[Membership]:
        """Adds those who are new. Someone who is known keeps the token, and may change teams.

        A preview refuses what the real thing would, and changes nothing.
        """
        async with self._changing:
            known = await self.members()
            plan = Invitations(self._entrants.values(), known, self._folder.bosses)
            pairs = plan.recognize_all(people)
            plan.reopen(pairs, set(await self._database.rows("SELECT * FROM league_memberships")))
            changes: list[Statement] = []
            invited: list[int] = []
            new = 0
            for person, member in pairs:
                entrant = plan.entrant_for(person, member)
                invited.append(member.id if member else new_id())
                if member is None:
                    new += 1
                    changes.append(self._new_member(invited[-1], entrant, person))
                else:
                    changes += _updated_member(member, entrant, person)
                changes.append((_JOIN, invited[-1], entrant.id))
            if len(self._entrants) + len(plan.new_entrants) > MAX_ENTRANTS:
                raise LeagueError(f"a league has at most {MAX_ENTRANTS:,} entrants")
            if preview:
                return []
            changes.append(action("", "invited a roster", f"{new} new of {len(invited)}"))
            await self._database.write(*map(_new_entrant, plan.new_entrants), *changes)
            members = {member.id: member for member in await self.members()}
            return [members[member_id] for member_id in invited]

    async def sign_up(self, name: str, token: str) -> LeagueEntrant:
        async with self._changing:
            await self.load()
            own = await self.holding(token)
            if own is not None and folded(own[0].name) == folded(name):
                return own[0]  # the call was repeated
            if own or self._with_name(name):
                raise refusal("NAME_TAKEN", "another entry has this name: choose another")
            if len(self._entrants) >= MAX_ENTRANTS:
                raise refusal("SUBMISSIONS_CLOSED", "the league is full")
            entrant = LeagueEntrant(new_id(), name, alias=new_alias(self._aliases))
            member = new_id()
            await self._database.write(
                _new_entrant(entrant),
                insert("league_members", member, entrant.id, name, "", "", "", hash_of(token)),
                (_JOIN, member, entrant.id),
            )
            return self._entrants.setdefault(entrant.id, entrant)

    async def boss(self, name: str) -> LeagueEntrant:
        """The boss of this name, which is added if it is new."""
        await self.load()
        entrant = self._with_name(name)
        if entrant is None:
            entrant = LeagueEntrant(new_id(), name, boss=True)
            await self._database.write(_new_entrant(entrant))
        if not entrant.boss:
            raise LeagueError(f"{name} can't be a boss, since an entrant has that name")
        return self._entrants.setdefault(entrant.id, entrant)

    async def give_aliases(self) -> None:
        taken = self._aliases
        if nameless := [entrant for entrant in self.entries if not entrant.alias]:
            await self.store([replace(entrant, alias=new_alias(taken)) for entrant in nameless])

    async def replace_token(self, member: Membership, revoke: bool, *also: Statement) -> Membership:
        salt = secrets.token_hex(16)
        token = "" if revoke else self._token(salt)
        update = "UPDATE league_members SET salt = $1, token_hash = $2 WHERE id = $3"
        token_hash = None if revoke else hash_of(token)
        await self._database.write((update, salt, token_hash, member.id), *also)
        await self.load_tokens()
        return replace(member, token=token, revoked=revoke)

    async def rename(self, member: Membership, name: str, *also: Statement) -> None:
        """An entry that is named after the member gets the new name too."""
        entrant, renamed = self[member.entrant.id], []
        if is_named_after(entrant, member.person.name):
            if self._with_name(name) not in (None, entrant):
                raise refusal("NAME_TAKEN", "another entry has this name: choose another")
            renamed.append(replace(entrant, name=name))
        update = "UPDATE league_members SET name = $1 WHERE id = $2", name, member.id
        await self.store(renamed, update, *also)

    async def remove(self, member: Membership, is_last: bool, *also: Statement) -> None:
        """The last member's entry goes too, unless a grading names it."""
        graded = "SELECT 1 FROM league_graded WHERE entrant = $1 LIMIT 1"
        with_entry = is_last and not await self._database.rows(graded, member.entrant.id)
        gone = [
            ("DELETE FROM league_members WHERE id = $1", member.id),
            ("UPDATE league_actions SET detail = '' WHERE member = $1", member.id),
        ]
        if with_entry:
            gone.append(("DELETE FROM league_entrants WHERE id = $1", member.entrant.id))
        await self._database.write(*gone, *also)
        if with_entry:
            del self._entrants[member.entrant.id]
        await self.load_tokens()

    async def store(self, changed: list[LeagueEntrant], *also: Statement) -> None:
        rows = [_updated_entrant(entrant) for entrant in changed]
        await self._database.write(*rows, *also)
        self._entrants |= {entrant.id: entrant for entrant in changed}

    @property
    def _aliases(self) -> set[str]:
        return {entrant.alias for entrant in self._entrants.values()}

    def _with_name(self, name: str) -> LeagueEntrant | None:
        wanted = folded(name)
        everyone = self._entrants.values()
        return next((e for e in everyone if wanted in (folded(e.name), e.alias.lower())), None)

    async def _known(self, entrant_id: int) -> LeagueEntrant:
        if entrant_id not in self._entrants:
            await self.load()
        return self[entrant_id]

    def _token(self, salt: str) -> str:
        return self._folder.token(f"member {salt}")

    def _new_member(self, member_id: int, entrant: LeagueEntrant, person: Person) -> Statement:
        salt = secrets.token_hex(16)
        about = person.name, person.email, person.student_id
        token_hash = hash_of(self._token(salt))
        return insert("league_members", member_id, entrant.id, *about, salt, token_hash)


def is_named_after(entrant: LeagueEntrant, name: str) -> bool:
    """A namesake's entry has a number, as in `Ada (2)`."""
    return folded(name) in (folded(entrant.name), folded(re.sub(r" \(\d+\)$", "", entrant.name)))


def links_csv(folder: LeagueFolder, members: Iterable[Membership]) -> str:
    text = io.StringIO()
    text.write("\ufeff")  # or Excel misreads names that are not ASCII
    writer = csv.writer(text)
    writer.writerow(["name", "email", "entrant", "id", "link"])
    for member in members:
        person, link = member.person, member.token and folder.link(member.token)
        texts = map(inert, (person.name, person.email, member.entrant.name, person.student_id))
        writer.writerow([*texts, link])
    return text.getvalue()


def _searchable(name: str) -> str:
    return folded(name[: 4 * LONGEST_NAME].replace("\0", " "))


def _new_entrant(entrant: LeagueEntrant) -> Statement:
    names = entrant.name, folded(entrant.name)
    rest = entrant.boss, None, entrant.alias, None, False
    return insert("league_entrants", entrant.id, *names, *rest)


def _updated_entrant(entrant: LeagueEntrant) -> Statement:
    return (
        "UPDATE league_entrants SET name = $1, folded_name = $2, disqualified_for = $3,"
        " alias = $4, extended_until = $5, forgotten = $6 WHERE id = $7",
        entrant.name,
        folded(entrant.name),
        entrant.disqualified_for,
        entrant.alias,
        entrant.extended_until,
        entrant.forgotten,
        entrant.id,
    )


def _updated_member(member: Membership, entrant: LeagueEntrant, person: Person) -> list[Statement]:
    update = (
        "UPDATE league_members SET entrant = $1, name = $2, email = $3, student_id = $4"
        " WHERE id = $5",
        entrant.id,
        person.name,
        person.email or member.person.email,
        person.student_id or member.person.student_id,
        member.id,
    )
    if entrant.id == member.entrant.id:
        return [update]
    moved = f"{person.name}, from {member.entrant.name}"
    return [update, action("", "moved a person", moved, entrant.id, member.id)]
