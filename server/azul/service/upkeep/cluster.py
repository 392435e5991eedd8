"""What a server does that shares a PostgreSQL database with others.

Servers never talk to each other. Each sends the database a heartbeat, follows the feed to learn of
the others' commits, and claims the matches that no living server drives.
"""

import asyncio
from contextlib import suppress

from azul.service.errors import ApiError
from azul.service.live.lobby import Lobby
from azul.service.live.timekeeping import SeatKey
from azul.service.upkeep.agreement import BEAT_SECONDS, Agreement
from azul.service.upkeep.chores import Chores, carrying_on
from azul.store import Span, StoreError, StoreUnavailable
from azul.store.postgres.membership import ClusterMembership
from azul.store.postgres.store import PostgresStore

_PRESENCE_SECONDS = 0.5
_COUNT_SECONDS = 2.0
_REVIEW_SECONDS = 30.0
_CLAIM_COUNT = 50  # at a time, so that the servers share a dead one's matches
_FEED_ROWS = 500


class Cluster:
    def __init__(self, lobby: Lobby, store: PostgresStore) -> None:
        self.reachable = True
        self._lobby, self._store = lobby, store
        self._news = asyncio.Event()
        self._membership = ClusterMembership(store, self._notified)
        self._position = 0  # in the feed
        self._agreement = Agreement(lobby.clock, self._membership)
        self._claims_in_doubt = False
        self._may_have_missed = False  # in an outage, even a backup may have been restored
        self._to_load: dict[int, str] = {}  # matches that this server must look at, by key
        # The seats that the database has as connected here: for certain, and after a failed write.
        self._present: set[SeatKey] = set()
        self._maybe_present: set[SeatKey] = set()

    async def start(self, chores: Chores) -> None:
        self._position = await self._store.feed_end()
        await self._agreement.beat(0.0)
        self._lobby.clock.want(1)  # a stall here matters also to deadlines that others drive
        chores.repeat(self._beat, BEAT_SECONDS)
        chores.repeat(self._follow, 1.0, self._news)
        chores.repeat(self._claim, BEAT_SECONDS, self._lobby.turns.needs_driver)
        chores.repeat(self._note_seats, BEAT_SECONDS)
        chores.repeat(self._note_presence, _PRESENCE_SECONDS)
        chores.repeat(self._count, _COUNT_SECONDS)
        chores.repeat(self._review, _REVIEW_SECONDS)

    async def stop(self) -> None:
        """Lets the others take over at once, and gives this server's players time to move there."""
        clock = self._lobby.clock
        clock.want(-1)
        clock.hold(clock.short_hold)
        with suppress(StoreError):
            await self._agreement.beat(clock.now(), leaving=True)
        self._membership.close()

    async def _beat(self) -> None:
        lobby = self._lobby
        try:
            if await self._agreement.beat(lobby.turns.heard_until):
                self._claims_in_doubt = self._may_have_missed = True
                self._news.set()
        except StoreError as error:
            self.reachable = False
            lobby.committer.storage_failed(error)
            return
        if not self.reachable:
            self.reachable = True
            lobby.committer.storage_works()

    def _notified(self, spans: list[Span]) -> None:
        if spans:
            self._note(spans)
        else:
            self._news.set()

    async def _follow(self) -> None:
        """The feed tells of every commit, so a notification that is lost costs only a second."""
        if self._may_have_missed:
            self._position = min(self._position, await self._store.feed_end())
            self._may_have_missed = False
            self._lobby.committer.catch_up(list(self._lobby.matches.by_key.values()))
            self._lobby.feed_readers.wake()
        rows = await self._store.feed(self._position, _FEED_ROWS)
        self._note([span for row in rows for span in row.spans])
        if rows:
            self._position = rows[-1].position
        if len(rows) == _FEED_ROWS:
            self._news.set()

    def _note(self, spans: list[Span]) -> None:
        """Has this server read the stored events that it needs. A deletion's span ends at 0."""
        lobby, stale = self._lobby, []
        for key, _, last in spans:
            if (live := lobby.matches.by_key.get(key)) is not None:
                if last == 0 or last > live.last_event:
                    stale.append(live)
            elif match_id := lobby.turns.claimed.get(key) or self._created_here(key):
                self._to_load[key] = match_id
                lobby.turns.needs_driver.set()
        lobby.committer.catch_up(stale)
        if spans:
            lobby.feed_readers.wake()

    def _created_here(self, key: int) -> str:
        """Its end frees a place in its creator's quota, so this server must hear of that."""
        return self._lobby.quotas.matches.id_of(key)

    async def _claim(self) -> None:
        turns = self._lobby.turns
        doubted, self._claims_in_doubt = self._claims_in_doubt, False
        try:
            if doubted:
                self._correct_claims(await self._membership.claimed())
            claimed = await self._membership.claim(_CLAIM_COUNT)
        except StoreError:
            self._claims_in_doubt = True  # the claim may have been made
            raise
        turns.claim(claimed)
        self._to_load |= claimed
        await asyncio.gather(*map(self._load, list(self._to_load)[:_CLAIM_COUNT]))
        if len(claimed) == _CLAIM_COUNT or (self._to_load and self.reachable):
            self._lobby.turns.needs_driver.set()

    def _correct_claims(self, claimed: dict[int, str]) -> None:
        turns = self._lobby.turns
        for key in turns.claimed.keys() - claimed.keys():
            turns.release(key)
            if live := self._lobby.matches.by_key.get(key):
                turns.drive(live)  # which now stops its deadline and its bot
        self._to_load |= {key: claimed[key] for key in claimed.keys() - turns.claimed.keys()}
        turns.claim(claimed)

    async def _load(self, key: int) -> None:
        lobby, match_id = self._lobby, self._to_load.pop(key)
        with carrying_on():
            try:
                live = await lobby.find(match_id)
            except (ApiError, StoreUnavailable) as error:
                if isinstance(error, StoreUnavailable) or error.reason == "DATABASE_UNAVAILABLE":
                    self._to_load[key] = match_id
                    return
                live = None
            if live is None or live.match.result is not None:
                lobby.turns.release(key)
                lobby.quotas.matches.ended(key)
            elif not lobby.turns.will_act(live):
                lobby.turns.drive(live)

    async def _note_seats(self) -> None:
        if seats := self._lobby.turns.take_seats_seen():
            await self._membership.note_seats(seats)

    async def _note_presence(self) -> None:
        here = self._lobby.presence.here()
        arrived, departed = here - self._present, self._maybe_present - here
        if arrived or departed:
            self._present, self._maybe_present = self._present & here, self._maybe_present | here
            await self._membership.note_presence(arrived, departed)
            self._present = self._maybe_present = here

    async def _count(self) -> None:
        self._lobby.quotas.matches.recount(await self._store.count_unfinished())

    async def _review(self) -> None:
        self._claims_in_doubt = True
        await self._membership.tidy()
