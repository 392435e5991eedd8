"""One league: its parts put together, and what holds across them."""

import asyncio
import logging
import time
from collections.abc import Collection

from azul.league.accounts.people import LeagueEntrant
from azul.league.accounts.registry import Accounts
from azul.league.accounts.sign_in import OpenIdProvider
from azul.league.accounts.staff import Staff, announcement
from azul.league.errors import LeagueError, refusal
from azul.league.folder import SETTINGS, LeagueFolder
from azul.league.ladder.bosses import Bosses
from azul.league.ladder.games import GameBook
from azul.league.ladder.ladder import Ladder
from azul.league.ladder.matches import LeagueMatches
from azul.league.ladder.orders import Order, Orders
from azul.league.ladder.ratings import LadderRatings
from azul.league.ladder.workers import Capacity, LeagueWorkers
from azul.league.results.final import Final, Finals
from azul.league.results.grades import Gradings
from azul.league.storage.database import LeagueDatabase, Statement, read_fact, write_fact
from azul.league.storage.opening import ENTRANTS_VERSIONS
from azul.league.storage.upgrade import finish_upgrade
from azul.league.submissions.inspection import Inspector
from azul.league.submissions.intake import Intake
from azul.league.submissions.packages import AllowedPackages
from azul.league.submissions.suspicions import Suspicions
from azul.league.submissions.versions import Versions
from azul.league.terms import TermsBook
from azul.league.uploads import UploadsUnderWay
from azul.service.live.lobby import Lobby
from azul.v1 import league_pb2 as pb

SCRUB_DUE = "scrub due"

_ANCHOR_ID = 0  # the anchor is the first boss, and the bosses are seated before any entrant
_NEW_TERMS = (
    "The clock or the limits have changed. The ratings now come only from games under the new ones."
)

_log = logging.getLogger("azul.league")


class League:
    """Call `load` before anything else. Whoever makes new work calls `wake`."""

    def __init__(
        self, folder: LeagueFolder, database: LeagueDatabase, lobby: Lobby, capacity: Capacity
    ) -> None:
        self.folder = folder
        self.database = database
        self.settings = settings = folder.settings
        self.terms = terms = TermsBook(database)
        self.accounts = accounts = Accounts(database, folder)
        self.openid = OpenIdProvider(folder) if settings.openid_issuer else None
        self.staff = Staff(database, folder)
        self.versions = versions = Versions(database)
        self.workers = workers = LeagueWorkers(folder, accounts, versions, terms, capacity)
        self.packages = AllowedPackages(workers.shelf.packages)
        self.intake = Intake(settings, versions, self.packages, folder.uploads)
        self.inspector = Inspector(settings, workers.shelf)
        self.suspicions = Suspicions(database, folder, workers.shelf.sandbox)
        self.bosses = Bosses(folder, accounts, versions, self.inspector)
        ratings = LadderRatings(settings.seats, settings.margin, _ANCHOR_ID)
        self.ladder = Ladder(database, accounts, versions, ratings, terms)
        self.matches = LeagueMatches(lobby, folder)
        self.orders = Orders(database, settings)
        self.games = GameBook(database, self.matches, versions, self.orders, ratings, terms)
        self.gradings = Gradings(database, accounts, versions, self.orders, terms)
        self.finals = Finals(database, versions, self.orders, terms)
        self.uploads = UploadsUnderWay()
        self.paused = False
        self.woken = asyncio.Event()
        # Held by a call that first checks something and then acts on it.
        self.deciding = asyncio.Lock()
        self.writing_finals = asyncio.Lock()
        self._closed_early = False

    async def load(self) -> None:
        await self.terms.load()
        await self._take_up_terms()
        parts = self.accounts, self.staff, self.versions, self.games, self.orders, self.suspicions
        for part in (*parts, self.gradings, self.finals):
            await part.load()
        await self.accounts.load_tokens()
        await finish_upgrade(self, self.database)
        self.paused = bool(await read_fact(self.database, "paused"))
        self._closed_early = bool(await read_fact(self.database, "closed"))

    async def seat_bosses(self) -> None:
        """Call it before any game is played, or any version handed in."""
        await self.bosses.seat_all()
        for old in self.versions.all:
            if old.boss and self.bosses.has_changed(old):
                await self.gradings.face_new_boss(old, self.versions.of(old.entrant)[-1])

    def wake(self) -> None:
        self.woken.set()

    @property
    def past_deadline(self) -> bool:
        deadline = self.settings.deadline
        return deadline is not None and time.time() > deadline.timestamp()

    def is_closed(self, entrant: LeagueEntrant | None = None) -> bool:
        if entrant is not None and entrant.extension_runs:
            return False
        return self._closed_early or self.past_deadline or self.finals.latest is not None

    def require_open(self, entrant: LeagueEntrant | None = None) -> None:
        if self.is_closed(entrant):
            cause = "the deadline has passed" if self.past_deadline else "by the organizer"
            raise refusal("SUBMISSIONS_CLOSED", f"submissions are closed ({cause})")

    def require_checked(self, entrants: set[int] | None = None) -> None:
        """A version that came in time must count, although its check ends after the deadline."""
        busy = {version.entrant for version in self.versions.waiting} | self.uploads.entrants
        for entrant in self.accounts.entries:
            if entrant.id in busy & (entrants or busy) and not entrant.disqualified:
                cause = f"a version of {entrant.name} is still being sent or checked"
                raise refusal("NOT_READY", f"{cause}: try again in a moment")

    async def drop_casual_orders(self, entrants: Collection[int]) -> None:
        """Those with a version of these entrants, on which no result depends."""
        kinds = pb.GAME_KIND_UNRATED, pb.GAME_KIND_RERUN
        await self.orders.exchange(
            [it for kind in kinds for it in self.orders_with(entrants, kind)], []
        )

    def orders_with(self, entrants: Collection[int], kind: int) -> list[Order]:
        """The unplayed ones in which any of these entrants has a seat."""
        own = {version.id for entrant in entrants for version in self.versions.of(entrant)}
        return [order for order in self.orders.unplayed(kind) if own.intersection(order.versions)]

    async def why_outdated(self, final: Final) -> str:
        """Empty while nothing has happened that calls for another final."""
        for version in final.versions:
            if (entrant := self.accounts[self.versions[version].entrant]).disqualified:
                return f"{entrant.name} is disqualified"
        return "one of its games is void" if await self.finals.has_void_game(final) else ""

    async def scrub_if_due(self) -> None:
        """Takes what was erased out of the databases' files."""
        if await read_fact(self.database, SCRUB_DUE):
            await self.matches.scrub()
            await self.database.scrub()
            await self.database.write(write_fact(SCRUB_DUE, ""))

    async def set_paused(self, paused: bool, *also: Statement) -> None:
        if paused != self.paused:
            await self.database.write(write_fact("paused", "yes" * paused), *also)
            self.paused = paused

    async def set_closed(self, closed: bool, *also: Statement) -> None:
        if not closed and self.finals.latest:
            raise refusal("NOT_READY", "submissions stay closed, since the final has started")
        if not closed and self.past_deadline:
            raise refusal("NOT_READY", f"the deadline has passed: move it in {SETTINGS}")
        if closed != self._closed_early:
            await self.database.write(write_fact("closed", "yes" * closed), *also)
            self._closed_early = closed

    async def _take_up_terms(self) -> None:
        """Games under other terms can't be rated together. Versions were checked for one game."""
        game = f'seats = {self.settings.seats} and rules = "{self.settings.rules}"'
        stored = await read_fact(self.database, "terms")
        has_begun = bool(await self.database.rows(ENTRANTS_VERSIONS))
        if stored != game:
            if has_begun:
                raise LeagueError(f"this league has begun with {stored}: set them so in {SETTINGS}")
            # So far only the bosses have played. The ids of games are never used again.
            forget = [(f"DELETE FROM league_{it}",) for it in ("sets", "rivalries", "history")]
            await self.database.write(*forget, write_fact("terms", game))
        today = await self.terms.id_of(self.settings.terms)
        if today != self.terms.current:
            _log.warning(_NEW_TERMS)
            new_start = ("UPDATE league_versions SET recent_forfeits = 0",)
            await self.terms.change_to(today, new_start, *[announcement(_NEW_TERMS)] * has_begun)
