"""What games are played under. Each grading, final and game keeps the terms that it had."""

import json
import time
from dataclasses import dataclass

from azul.league.storage.database import LeagueDatabase, Statement, insert, read_fact, write_fact
from azul.match import Clock, Settings
from azul.rules import Rules

_CURRENT, _CHANGED = "current terms", "terms changed"


@dataclass(frozen=True)
class Terms:
    seats: int
    rules: Rules
    clock: Clock
    warnings: int
    startup_seconds: float
    memory_mb: int
    processes: int

    def match_settings(self, secret: bytes) -> Settings:
        return Settings(self.seats, secret, self.rules, clock=self.clock, warnings=self.warnings)

    def to_json(self) -> str:
        clock = self.clock.move_seconds, self.clock.reserve_seconds, self.clock.increment_seconds
        return json.dumps(vars(self) | {"rules": str(self.rules), "clock": clock})

    @classmethod
    def from_json(cls, text: str) -> "Terms":
        data = json.loads(text)
        return cls(**data | {"rules": Rules.parse(data["rules"]), "clock": Clock(*data["clock"])})


class TermsBook:
    """All terms that the league has had, by their ids. `current` is the id of today's."""

    def __init__(self, database: LeagueDatabase) -> None:
        self.current = 0
        self.changed: float | None = None
        self._database = database
        self._all: list[Terms] = []

    def __getitem__(self, terms_id: int) -> Terms:
        return self._all[terms_id]

    def __len__(self) -> int:
        return len(self._all)

    async def load(self) -> None:
        rows = await self._database.rows("SELECT terms FROM league_terms ORDER BY id")
        self._all = [Terms.from_json(text) for (text,) in rows]
        self.current = int(await read_fact(self._database, _CURRENT) or 0)
        self.changed = float(await read_fact(self._database, _CHANGED) or 0) or None

    async def id_of(self, terms: Terms) -> int:
        """Adds them if they are new."""
        if terms not in self._all:
            await self._database.write(insert("league_terms", len(self), terms.to_json()))
            self._all.append(terms)
        return self._all.index(terms)

    async def change_to(self, terms_id: int, *also: Statement) -> None:
        facts = write_fact(_CURRENT, terms_id), write_fact(_CHANGED, time.time())
        await self._database.write(*facts, *also)
        await self.load()
