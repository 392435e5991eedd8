"""The entrants and their members. `azul league invite` may add some while a server runs."""

import asyncio
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace

from azul.league.accounts.roster import Person, folded
from azul.league.errors import LeagueError, refusal
from azul.league.folder import LeagueFolder
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.service.access.keys import hash_of
from azul.text import LONGEST_NAME

MAX_ENTRANTS = 10_000


@dataclass(frozen=True, slots=True)
class LeagueEntrant:
    """A person, a team or a boss. `disqualified_for` is None unless it is disqualified."""

    id: int
    name: str
    boss: bool = False
    disqualified_for: str | None = None

    @property
    def disqualified(self) -> bool:
        return self.disqualified_for is not None


@dataclass(frozen=True)
class Membership:
    """A person's part in an entry. `token` is empty if it is revoked, or the person chose it."""

    id: int
    entrant: LeagueEntrant
    person: Person
    token: str
    revoked: bool


class Accounts:
    def __init__(self, database: LeagueDatabase, folder: LeagueFolder) -> None:
        self._database = database
        self._folder = folder
        self._entrants: dict[int, LeagueEntrant] = {}
        self._token_hashes: set[bytes] = set()
        self._changing = asyncio.Lock()

    def __getitem__(self, entrant_id: int) -> LeagueEntrant:
        return self._entrants[entrant_id]

    @property
    def entries(self) -> list[LeagueEntrant]:
        """All but the bosses, by name."""
        return sorted(
            (e for e in self._entrants.values() if not e.boss), key=lambda e: folded(e.name)
        )

    async def load(self) -> None:
        for id_, name, _, boss, why in await self._database.rows("SELECT * FROM league_entrants"):
            self._entrants.setdefault(id_, LeagueEntrant(id_, name, bool(boss), why))

    async def named(self, name: str) -> LeagueEntrant:
        query = "SELECT id FROM league_entrants WHERE folded_name = $1"
        entrant = await self._one(query, folded(name[: 4 * LONGEST_NAME].replace("\0", " ")))
        if entrant is None:
            raise refusal("NOT_IN_LEAGUE", f"no entrant is named {name[:LONGEST_NAME]!r}")
        return entrant

    async def holding(self, token: str) -> LeagueEntrant | None:
        """The entry that this token signs in to."""
        query = "SELECT entrant FROM league_members WHERE token_hash = $1"
        entrant = await self._one(query, hash_of(token)) if token.isascii() else None
        if entrant is not None:
            self._token_hashes.add(hash_of(token))
        return entrant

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

    async def invite(self, people: Iterable[Person]) -> list[Membership]:
        """Adds those who are new. Someone who is known keeps the token, and may change teams."""
        async with self._changing:
            known = await self.members()
            plan = _Invitations(self._entrants.values(), known, self._folder.settings.boss_names)
            changes: list[Statement] = []
            invited: list[int] = []
            for person, member in plan.recognize_all(people):
                entrant = plan.entrant_for(person, member)
                if member is None:
                    invited.append(_new_id())
                    changes.append(self._new_member(invited[-1], entrant, person))
                else:
                    invited.append(member.id)
                    changes.append(_updated_member(member, entrant, person))
            if len(self._entrants) + len(plan.new_entrants) > MAX_ENTRANTS:
                raise LeagueError(f"a league has at most {MAX_ENTRANTS:,} entrants")
            await self._database.write(*map(_new_entrant, plan.new_entrants), *changes)
            members = {member.id: member for member in await self.members()}
            return [members[member_id] for member_id in invited]

    async def sign_up(self, name: str, token: str) -> LeagueEntrant:
        async with self._changing:
            await self.load()
            own = await self.holding(token)
            if own is not None and folded(own.name) == folded(name):
                return own  # the call was repeated
            if own or any(folded(e.name) == folded(name) for e in self._entrants.values()):
                raise refusal("NAME_TAKEN", "another entry has this name: choose another")
            if len(self._entrants) >= MAX_ENTRANTS:
                raise refusal("SUBMISSIONS_CLOSED", "the league is full")
            entrant = LeagueEntrant(_new_id(), name)
            member = _new_id(), entrant.id, name, "", "", "", hash_of(token)
            await self._database.write(_new_entrant(entrant), insert("league_members", *member))
            return self._entrants.setdefault(entrant.id, entrant)

    async def boss(self, name: str) -> LeagueEntrant:
        """The boss of this name, which is added if it is new."""
        entrant = next((e for e in self._entrants.values() if folded(e.name) == folded(name)), None)
        if entrant is None:
            entrant = LeagueEntrant(_new_id(), name, boss=True)
            await self._database.write(_new_entrant(entrant))
        if not entrant.boss:
            raise LeagueError(f"{name} can't be a boss, since an entrant has that name")
        return self._entrants.setdefault(entrant.id, entrant)

    async def replace_token(self, member_id: str, *, revoke: bool) -> Membership:
        member = next((m for m in await self.members() if str(m.id) == member_id), None)
        if member is None:
            raise refusal("NOT_IN_LEAGUE", "no member has this id")
        salt = secrets.token_hex(16)
        token = "" if revoke else self._token(salt)
        update = "UPDATE league_members SET salt = $1, token_hash = $2 WHERE id = $3"
        await self._database.write((update, salt, None if revoke else hash_of(token), member.id))
        await self.load_tokens()
        return replace(member, token=token, revoked=revoke)

    async def disqualify(self, entrant: LeagueEntrant, reason: str | None) -> None:
        """None undoes it."""
        update = "UPDATE league_entrants SET disqualified_for = $1 WHERE id = $2"
        async with self._changing:
            await self._database.write((update, reason, entrant.id))
            self._entrants[entrant.id] = replace(entrant, disqualified_for=reason)

    async def _one(self, query: str, value: object) -> LeagueEntrant | None:
        found = await self._database.rows(query, value)
        if found and found[0][0] not in self._entrants:
            await self.load()
        return self[found[0][0]] if found else None

    def _token(self, salt: str) -> str:
        return self._folder.token(f"member {salt}")

    def _new_member(self, member_id: int, entrant: LeagueEntrant, person: Person) -> Statement:
        salt = secrets.token_hex(16)
        about = person.name, person.email, person.student_id
        token_hash = hash_of(self._token(salt))
        return insert("league_members", member_id, entrant.id, *about, salt, token_hash)


class _Invitations:
    """Matches the people of one roster with the members and entries that there are."""

    def __init__(
        self, entrants: Iterable[LeagueEntrant], known: list[Membership], bosses: list[str]
    ) -> None:
        self.new_entrants: list[LeagueEntrant] = []
        self._by_name = {folded(entrant.name): entrant for entrant in entrants}
        self._reserved = set(map(folded, bosses))
        # Anyone could have signed up under a student's or a team's name, so a roster never takes
        # such an entry for theirs.
        invited = [member for member in known if member.token or member.revoked]
        self._teams = {folded(member.entrant.name): member.entrant for member in invited}
        self._by_mark = {mark: member for member in invited for mark in member.person.marks}
        self._namesakes: dict[str, list[Membership]] = {}
        for member in invited:
            self._namesakes.setdefault(folded(member.person.name), []).append(member)
        self._recognized: set[int] = set()

    def recognize_all(self, people: Iterable[Person]) -> list[tuple[Person, Membership | None]]:
        """Refuses a newcomer who may be a member under another kind of id, such as a login."""
        pairs = [(person, self._recognize(person)) for person in people]
        for person in (person for person, member in pairs if member is None):
            for namesake in self._namesakes.get(folded(person.name), []):
                has_other_email = person.email and namesake.person.email
                if not has_other_email and namesake.id not in self._recognized:
                    raise LeagueError(
                        f"{person.name} was invited before with the id"
                        f" {namesake.person.student_id}: give that id, or list both namesakes"
                    )
        return pairs

    def _recognize(self, person: Person) -> Membership | None:
        """By email or id. A name is enough if nothing else about the two can be compared."""
        found = [self._by_mark[mark] for mark in person.marks if mark in self._by_mark]
        if not found:
            namesakes = self._namesakes.get(folded(person.name), [])
            found = [
                member
                for member in namesakes
                if not (person.email and member.person.email)
                and not (person.student_id and member.person.student_id)
            ]
        if len({member.id for member in found}) > 1 or (found and found[0].id in self._recognized):
            raise LeagueError(
                f"{person.name} can't be matched with just one of those invited before:"
                " give the same email or id as then"
            )
        if found and _is_someone_else(person, found[0].person):
            raise LeagueError(
                f"{person.name} has the id {person.student_id}, with which {found[0].person.name}"
                " was invited: give each person an id of their own, or the same email as then"
            )
        self._recognized.update(member.id for member in found)
        return found[0] if found else None

    def entrant_for(self, person: Person, member: Membership | None) -> LeagueEntrant:
        if not person.team:
            return member.entrant if member else self._add(person.name)
        team = folded(person.team)
        if team not in self._teams:
            if team in self._by_name or team in self._reserved:
                raise LeagueError(f"the team {person.team} has the name of another entry")
            self._teams[team] = self._add(person.team)
        return self._teams[team]

    def _add(self, wanted: str) -> LeagueEntrant:
        """Namesakes are numbered: `Ada`, `Ada (2)`."""
        name, number = wanted, 1
        while folded(name) in self._by_name or folded(name) in self._reserved:
            number += 1
            name = f"{wanted[: LONGEST_NAME - 8]} ({number})"
        entrant = self._by_name[folded(name)] = LeagueEntrant(_new_id(), name)
        self.new_entrants.append(entrant)
        return entrant


def _is_someone_else(person: Person, known: Person) -> bool:
    """Whether the two share no more than an id, as when two rosters both count from 1."""
    words, known_words = (set(re.findall(r"\w+", folded(it.name))) for it in (person, known))
    if person.email and known.email:
        return folded(person.email) != folded(known.email) and words != known_words
    return words != known_words and words.isdisjoint(known_words)


def _new_id() -> int:
    """Random, so that two processes can make one at once."""
    return secrets.randbits(53)


def _new_entrant(entrant: LeagueEntrant) -> Statement:
    name = entrant.name
    return insert("league_entrants", entrant.id, name, folded(name), entrant.boss, None)


def _updated_member(member: Membership, entrant: LeagueEntrant, person: Person) -> Statement:
    return (
        "UPDATE league_members SET entrant = $1, name = $2, email = $3, student_id = $4"
        " WHERE id = $5",
        entrant.id,
        person.name,
        person.email or member.person.email,
        person.student_id or member.person.student_id,
        member.id,
    )
