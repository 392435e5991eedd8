"""An entry and its members, and the made-up names that can stand for real ones."""

import secrets
import time
from dataclasses import dataclass

from azul.league.accounts.roster import Person, folded

_COLORS = (
    "Amber Azure Cobalt Copper Coral Crimson Golden Indigo Ivory Jade Ochre Olive Pearl Saffron"
    " Scarlet Silver Slate Teal Umber Violet"
)
_BIRDS = (
    "Crane Curlew Egret Falcon Finch Heron Hoopoe Ibis Kestrel Lark Magpie Oriole Osprey Petrel"
    " Plover Raven Robin Swift Tern Wren"
)


@dataclass(frozen=True, slots=True)
class LeagueEntrant:
    """A person, a team or a boss. `disqualified_for` is None unless it is disqualified."""

    id: int
    name: str
    boss: bool = False
    disqualified_for: str | None = None
    alias: str = ""
    extended_until: float | None = None
    forgotten: bool = False

    @property
    def disqualified(self) -> bool:
        return self.disqualified_for is not None

    @property
    def extension_runs(self) -> bool:
        return self.extended_until is not None and time.time() <= self.extended_until


@dataclass(frozen=True)
class Membership:
    """A person's part in an entry. `token` is empty if it is revoked, or the person chose it."""

    id: int
    entrant: LeagueEntrant
    person: Person
    token: str
    revoked: bool


def answers_to(wanted: str, person: Person) -> bool:
    """Whether the text is the person's name, email or id."""
    return folded(wanted) in [
        folded(it) for it in (person.name, person.email, person.student_id) if it
    ]


def new_id() -> int:
    """Random, so that two processes can make one at once."""
    return secrets.randbits(53)


def new_alias(taken: set[str]) -> str:
    """Such as `Cobalt Heron 42`. It is added to `taken`."""
    while True:
        words = secrets.choice(_COLORS.split()), secrets.choice(_BIRDS.split())
        if (alias := f"{' '.join(words)} {secrets.randbelow(90) + 10}") not in taken:
            taken.add(alias)
            return alias
