"""The assistants, the list of what the staff have done, and their announcements."""

import hmac
import itertools
import secrets
import time
from dataclasses import dataclass

from google.protobuf.timestamp_pb2 import Timestamp

from azul.league.accounts.roster import folded
from azul.league.errors import refusal
from azul.league.folder import LeagueFolder
from azul.league.storage.database import LeagueDatabase, Statement, insert
from azul.v1.league_staff_pb2 import Announcement, Assistant

_ANNOUNCEMENTS_SHOWN = 100
_actions_made = itertools.count()


@dataclass(frozen=True)
class Action:
    """`id` is its time in nanoseconds. `assistant` is empty for the organizer."""

    id: int
    assistant: str
    action: str
    entrant: int | None
    detail: str


def action(
    assistant: str,
    what: str,
    detail: str = "",
    entrant: int | None = None,
    member: int | None = None,
) -> Statement:
    """Store it together with the change that it tells of."""
    unique_time = time.time_ns() + next(_actions_made)
    return insert("league_actions", unique_time, assistant, what, entrant, member, detail)


class Staff:
    def __init__(self, database: LeagueDatabase, folder: LeagueFolder) -> None:
        self.assistants: list[Assistant] = []
        self.announcements: list[Announcement] = []  # newest first
        self._database = database
        self._folder = folder

    async def load(self) -> None:
        rows = await self._database.rows("SELECT name, salt FROM league_assistants ORDER BY name")
        self.assistants = [
            Assistant(name=name, token=self._folder.token(f"assistant {salt}"))
            for name, salt in rows
        ]
        query = "SELECT * FROM league_announcements WHERE text <> '' ORDER BY id DESC LIMIT $1"
        self.announcements = [
            Announcement(id=id_, time=Timestamp(seconds=int(made)), text=text)
            for id_, made, text in await self._database.rows(query, _ANNOUNCEMENTS_SHOWN)
        ]

    def holding(self, token: str) -> str:
        """The name of the assistant whose token this is, or an empty one."""
        given = token.encode(errors="replace")
        holders = (a.name for a in self.assistants if hmac.compare_digest(given, a.token.encode()))
        return next(holders, "")

    def named(self, name: str) -> Assistant | None:
        return next((a for a in self.assistants if folded(a.name) == folded(name)), None)

    async def appoint(self, name: str, *also: Statement) -> None:
        """One who is an assistant already gets a new token."""
        upsert = "ON CONFLICT (name) DO UPDATE SET salt = excluded.salt"
        row = f"INSERT INTO league_assistants VALUES ($1, $2) {upsert}", name, secrets.token_hex(16)
        await self._change(row, *also)

    async def dismiss(self, name: str, *also: Statement) -> None:
        await self._change(("DELETE FROM league_assistants WHERE name = $1", name), *also)

    async def announce(self, text: str, *also: Statement) -> None:
        if not self.announcements or self.announcements[0].text != text:
            await self._change(announcement(text), *also)

    async def take_down(self, id_: int, *also: Statement) -> None:
        if not await self._database.rows("SELECT 1 FROM league_announcements WHERE id = $1", id_):
            raise refusal("NOT_IN_LEAGUE", f"there is no announcement {id_}")
        await self._change(("UPDATE league_announcements SET text = '' WHERE id = $1", id_), *also)

    async def actions(self, before: int | None, count: int) -> list[Action]:
        """Newest first."""
        query = "SELECT id, assistant, action, entrant, detail FROM league_actions WHERE id < $1"
        rows = await self._database.rows(
            f"{query} ORDER BY id DESC LIMIT $2", before or 2**63 - 1, count
        )
        return [Action(*row) for row in rows]

    async def _change(self, *statements: Statement) -> None:
        await self._database.write(*statements)
        await self.load()


def announcement(text: str) -> Statement:
    next_id = "(SELECT coalesce(max(id), 0) + 1 FROM league_announcements)"
    return f"INSERT INTO league_announcements VALUES ({next_id}, $1, $2)", time.time(), text
