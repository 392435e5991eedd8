"""One league: its parts put together, and the terms that hold across them."""

import asyncio
from datetime import UTC, datetime

from azul.league.accounts.registry import Accounts
from azul.league.errors import LeagueError, refusal
from azul.league.folder import SETTINGS, LeagueFolder
from azul.league.ladder.final import Final
from azul.league.ladder.games import GameBook
from azul.league.ladder.grades import Grading
from azul.league.ladder.ladder import Ladder
from azul.league.ladder.orders import Orders
from azul.league.ladder.ratings import LadderRatings
from azul.league.ladder.workers import Capacity, LeagueWorkers
from azul.league.storage.database import LeagueDatabase, read_fact, write_fact
from azul.league.submissions.inspection import Inspector
from azul.league.submissions.intake import Intake
from azul.league.submissions.packages import AllowedPackages
from azul.league.submissions.suspicions import Suspicions
from azul.league.submissions.versions import Versions

_ANCHOR_ID = 0  # the anchor is the first boss, and the bosses are seated before any entrant


class League:
    """Call `load` before anything else. Whoever makes new work calls `wake`."""

    def __init__(self, folder: LeagueFolder, database: LeagueDatabase, capacity: Capacity) -> None:
        self.folder = folder
        self.settings = settings = folder.settings
        self.accounts = accounts = Accounts(database, folder)
        self.versions = versions = Versions(database)
        self.workers = workers = LeagueWorkers(folder, versions, capacity)
        self.packages = AllowedPackages(workers.shelf.packages)
        self.intake = Intake(settings, versions, self.packages, folder.uploads)
        self.inspector = Inspector(settings, workers.shelf)
        self.suspicions = Suspicions(database, folder, workers.shelf.sandbox)
        self.games = GameBook(database, versions)
        self.orders = Orders(database, settings)
        ratings = LadderRatings(settings.seats, settings.margin, _ANCHOR_ID)
        self.ladder = Ladder(database, accounts, versions, ratings)
        self.grading = Grading(database, accounts, versions, self.orders, settings.seats)
        self.final = Final(database, folder, accounts, versions, workers)
        self.paused = False
        self.woken = asyncio.Event()
        # Held by a call that first checks something and then acts on it.
        self.deciding = asyncio.Lock()
        self._database = database
        self._closed_early = False

    async def load(self) -> None:
        await self._check_terms()
        await self.accounts.load()
        await self.accounts.load_tokens()
        await self.versions.load()
        bosses = [await self.accounts.boss(name) for name in self.settings.boss_names]
        await self.versions.seat_bosses([boss.id for boss in bosses])
        await self.games.load(self.ladder.ratings.restore)
        await self.ladder.ratings.refit()
        for part in (self.orders, self.suspicions, self.final):
            await part.load()
        self.paused = bool(await read_fact(self._database, "paused"))
        self.final.set_paused(self.paused)
        self._closed_early = bool(await read_fact(self._database, "closed"))

    def wake(self) -> None:
        self.woken.set()

    @property
    def past_deadline(self) -> bool:
        return self.settings.deadline is not None and datetime.now(UTC) > self.settings.deadline

    @property
    def closed(self) -> bool:
        return self._closed_early or self.past_deadline or self.final.started

    def require_open(self) -> None:
        if self.closed:
            cause = "the deadline has passed" if self.past_deadline else "by the organizer"
            raise refusal("SUBMISSIONS_CLOSED", f"submissions are closed ({cause})")

    async def set_paused(self, paused: bool) -> None:
        await self._database.write(write_fact("paused", "yes" * paused))
        self.paused = paused
        self.final.set_paused(paused)

    async def set_closed(self, closed: bool) -> None:
        if not closed and self.final.started:
            raise refusal("NOT_READY", "submissions stay closed, since the final has started")
        if not closed and self.past_deadline:
            raise refusal("NOT_READY", f"the deadline has passed: move it in {SETTINGS}")
        await self._database.write(write_fact("closed", "yes" * closed))
        self._closed_early = closed

    async def _check_terms(self) -> None:
        """Games with other seats or rules can't be rated together."""
        terms = f'seats = {self.settings.seats} and rules = "{self.settings.rules}"'
        stored = await read_fact(self._database, "terms")
        if stored == terms:
            return
        if await self._database.rows("SELECT 1 FROM league_versions WHERE hash <> '' LIMIT 1"):
            raise LeagueError(f"this league has begun with {stored}: set them so in {SETTINGS}")
        # So far only the bosses have played. The ids of games are never used again.
        tables = ("league_sets", "league_rivalries", "league_history")
        forget = [(f"DELETE FROM {table}",) for table in tables]
        await self._database.write(*forget, write_fact("terms", terms))
