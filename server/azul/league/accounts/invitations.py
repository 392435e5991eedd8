"""Matches the people of a roster with the members and entries that there are."""

import re
from collections.abc import Container, Iterable

from azul.league.accounts.people import LeagueEntrant, Membership, new_alias, new_id
from azul.league.accounts.roster import Person, folded
from azul.league.errors import LeagueError
from azul.text import LONGEST_NAME


class Invitations:
    def __init__(
        self, entrants: Iterable[LeagueEntrant], known: list[Membership], bosses: Iterable[str]
    ) -> None:
        self.new_entrants: list[LeagueEntrant] = []
        self._by_name = {folded(entrant.name): entrant for entrant in entrants}
        self._aliases = {entrant.alias for entrant in self._by_name.values()}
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

    def reopen(
        self, pairs: Iterable[tuple[Person, Membership | None]], past: Container[tuple[int, ...]]
    ) -> None:
        """An entry that all have left is a team again once one of them is listed under its name.

        `past` has the ids of each member and each entry that they were ever in.
        """
        for person, member in pairs:
            entrant = self._by_name.get(folded(person.team))
            if member and entrant and not entrant.forgotten and (member.id, entrant.id) in past:
                self._teams[folded(person.team)] = entrant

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
        entrant = self._by_name[folded(name)] = LeagueEntrant(
            new_id(), name, alias=new_alias(self._aliases)
        )
        self.new_entrants.append(entrant)
        return entrant


def _is_someone_else(person: Person, known: Person) -> bool:
    """Whether the two share no more than an id, as when two rosters both count from 1."""
    words, known_words = (set(re.findall(r"\w+", folded(it.name))) for it in (person, known))
    if person.email and known.email:
        return folded(person.email) != folded(known.email) and words != known_words
    return words != known_words and words.isdisjoint(known_words)
