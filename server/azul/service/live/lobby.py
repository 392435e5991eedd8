"""Finds, adds and deletes matches, and decides which of them are in memory."""

import asyncio
import logging
import secrets
from collections import OrderedDict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

from azul.match import Match
from azul.service.access.keys import HASH_BYTES, Caller, Keys, hash_of, key_required
from azul.service.access.quotas import Quotas
from azul.service.config import Config
from azul.service.counts import Counts
from azul.service.errors import ApiError, database_unavailable, invalid, not_found, shutting_down
from azul.service.live.committer import Committer
from azul.service.live.describing import is_driven, listing_of, tags_of
from azul.service.live.draft import Draft, Moment
from azul.service.live.header import new_row
from azul.service.live.hosting import Hosting
from azul.service.live.listener import Audience
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock, SeatKey
from azul.service.live.turns import Turns
from azul.service.long_work import LongWork
from azul.store import MatchRow, Store, StoredMatch, stored_match
from azul.v1 import match_pb2

_T = TypeVar("_T")
_RECENTLY_FINISHED = 128  # players ask for the result and the record just after the end
_EVENTS_LOADED_A_REQUEST = 100
_LONG_LOG = 300  # events; writing more of them takes milliseconds
_LONGEST_RELAY = 1.0  # the most that a player is spared for news that took long to reach a server

_log = logging.getLogger("azul.service")


class _Timed(Generic[_T]):
    """A change, and the seconds that the turn which was open at its arrival had taken by then."""

    def __init__(self, change: Callable[[Draft, float], _T], opened: int, seconds: float) -> None:
        self._change, self._opened, self._seconds = change, opened, seconds

    def __call__(self, draft: Draft) -> _T:
        return self._change(draft, self._seconds if draft.match.opened == self._opened else 0.0)


class Lobby:
    """What all handlers share. A match is in memory at most once."""

    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store = config, store
        self.keys = Keys(config.api_key, config.admin_key)
        self.quotas = Quotas(config)
        self.long_work = LongWork(self.quotas.rate)
        self.counts = Counts()
        self.clock = FairClock(config.resume_seconds)
        self.committer = Committer(store, self.clock, self.counts, self)
        self.change = self.committer.change
        self.hosting = Hosting(config)
        self.turns = Turns(self.committer, self.hosting, self.clock, drives_all=not store.shared)
        self.feed_readers = Audience()
        self.needs_driver = asyncio.Event()  # a match has begun to need one
        self.closing = False
        # These two keep matches in memory. The weak ones also find those that only a call holds.
        self.live: dict[str, LiveMatch] = {}
        self._finished: OrderedDict[str, LiveMatch] = OrderedDict()
        self._by_id = WeakValueDictionary[str, LiveMatch]()
        self.by_key = WeakValueDictionary[int, LiveMatch]()
        self.created_here: dict[int, tuple[str, str]] = {}  # unfinished: the id and the address
        self._seats_seen: set[SeatKey] = set()
        self._arrivals: dict[object, float] = {}  # of the moves in `arriving`, oldest first

    def require_open(self) -> None:
        if self.closing:
            raise shutting_down()

    async def find(self, match_id: str, caller: Caller | None = None) -> LiveMatch:
        """The match, with all that any server has stored. Loading it counts toward the rate."""
        self.require_open()
        live = self._by_id.get(match_id)
        if live is None:
            live = await self._load(match_id)
            if caller is not None:
                self.quotas.rate.charge(caller.peer, live.last_event / _EVENTS_LOADED_A_REQUEST)
        if self.store.shared:
            await self.committer.refresh(live)
            self.require_open()  # or a stream that opened now would never be ended
        if live.deleted:
            raise not_found()
        live.mark_used()
        self._keep(live)
        return live

    async def find_as_seat(self, match_id: str, token: str, caller: Caller) -> LiveMatch:
        """`find`, for a caller who has the API key or else the token of one of the seats."""
        if self.keys.lets_in(caller):
            return await self.find(match_id, caller)
        if not match_id or not token:
            raise key_required(caller)
        try:
            live = await self.find(match_id, caller)
        except ApiError as error:  # a stranger must not learn which matches exist
            raise key_required(caller) if error.reason == "MATCH_NOT_FOUND" else error from None
        if not live.has_seated(token):
            raise key_required(caller)
        return live

    async def readable(self, match_id: str, token: str, caller: Caller) -> LiveMatch:
        live = await self.find_as_seat(match_id, token, caller)
        if not self.keys.lets_in(caller):
            live.seat_of(token)  # a token that has lost its seat no longer stands in for the key
        if live.row.private and not live.knows(token) and not self.keys.is_admin(caller):
            raise ApiError(
                "WRONG_TOKEN",
                "the match is private: give a seat's token, an invitation or the creator's token",
            )
        if token and (seat := live.seat_held_by(token)) is not None:
            self.seat_seen(live, seat)
        return live

    def is_manager(self, live: LiveMatch, token: str, caller: Caller) -> bool:
        """Whether the caller is the match's creator, or the admin."""
        return hash_of(token) == live.row.creator or self.keys.is_admin(caller)

    async def add(self, row: MatchRow, match: Match, peer: str) -> LiveMatch:
        """Stores a new match. If its request or its id is stored already, returns that match."""
        write_log = partial(Draft.of_new(row, match).new_events, 0, 0.0, Moment.now(self.clock))
        is_long = len(match.log) > _LONG_LOG
        log = await self.long_work.in_thread(write_log, peer) if is_long else write_log()
        self.require_open()
        listing, tags = listing_of(row, match), tags_of(row, match)
        if match.result is None:
            self.quotas.matches.take(peer)
        key = None
        try:
            key = await self.committer.write(
                self.store.add(row, listing, tags, log, self.clock.now())
            )
        finally:
            if key is None and match.result is None:
                self.quotas.matches.give_back(peer)
        if key is None:
            earlier = await self.store.created_by(row.request) if row.request else None
            return await self.find(earlier or row.id)
        if match.result is None:
            self.created_here[key] = (row.id, peer)
        self.counts.created += 1
        if peer:  # a league stores thousands of games of its own
            _log.info("match created", extra={"match": row.id, "peer": peer})
        self.feed_readers.wake()
        if match.started and listing.driven:
            self.needs_driver.set()
        return self._remember(StoredMatch(key, 0, row, log), match)

    async def add_played(
        self, match_id: str, match: Match, *, private: bool, labels: Mapping[str, str] | None = None
    ) -> None:
        """Stores a match that was played elsewhere, unless a match has this id already.

        Other games may share its secret, so only the admin is shown that.
        """
        header = match_pb2.Match(
            origin=match_pb2.ORIGIN_NEW_GAME, private=private, labels=labels, seed_chosen=True
        )
        nobody = secrets.token_bytes(HASH_BYTES)  # no token has this hash, so none is the creator's
        await self.add(new_row(match, header, nobody)._replace(id=match_id), match, peer="")

    async def delete(self, live: LiveMatch) -> None:
        await self._delete_from_store(live.key, live.row.id)
        self.deleted(live)

    async def delete_damaged(self, match_id: str) -> None:
        """Deletes a match that can't be loaded."""
        stored = await self.store.load(match_id)
        if stored is None:
            raise not_found()
        # Its log can't tell whether it was unfinished, and so held a place. The count can.
        unfinished = await self.store.count_unfinished()
        await self._delete_from_store(stored.key, match_id)
        if await self.store.count_unfinished() < unfinished:
            self.forget_creator(stored.key)

    async def _delete_from_store(self, key: int, match_id: str) -> None:
        await self.committer.write(self.store.delete(key))
        _log.info("match deleted", extra={"match": match_id})
        self.feed_readers.wake()

    @property
    def heard_until(self) -> float:
        """The play time before which every move that came to this server has been answered."""
        queued = self.clock.now() - self.committer.longest_wait
        return min(queued, next(iter(self._arrivals.values()), queued))

    @contextmanager
    def arriving(self) -> Iterator[float]:
        """Gives the play time of a move that waits for the database before it can be queued."""
        key = object()
        self._arrivals[key] = self.clock.now()
        try:
            yield self._arrivals[key]
        finally:
            del self._arrivals[key]

    def timed_change(
        self, live: LiveMatch, change: Callable[[Draft, float], _T], came: float | None = None
    ) -> "asyncio.Future[_T]":
        """Queues a change, and gives it the seconds that the open turn had taken when it came."""
        now, opened = self.clock.now(), live.match.opened
        if came is not None:
            now = min(came, now)  # an outage may have set play time back
        if now > self.clock.confirmed and live.seconds_left(now) == 0:
            return asyncio.create_task(self._once_confirmed(live, change, opened, now))
        return self.change(live, _Timed(change, opened, live.seconds_used(now)))

    async def _once_confirmed(
        self, live: LiveMatch, change: Callable[[Draft, float], _T], opened: int, came: float
    ) -> _T:
        """The change seems late, but an outage of another server may yet set play time back."""
        for _ in range(100):
            if not self.clock.confirmed < came <= self.clock.now():
                seconds = live.seconds_used(min(came, self.clock.now()))
                return await self.change(live, _Timed(change, opened, seconds))
            await asyncio.sleep(0.05)
        raise database_unavailable()

    def seat_seen(self, live: LiveMatch, seat: int) -> None:
        """A player has attached, or made a call for a seat, through this server."""
        if live.match.has_clock and live.match.result is None:
            if self.store.shared:
                self._seats_seen.add(live.seat_key(seat))
            if self.clock.held_for():
                self.clock.seat_returned(live.seat_key(seat), live.create_time)

    def take_seats_seen(self) -> set[SeatKey]:
        seats, self._seats_seen = self._seats_seen, set()
        return seats

    def unload(self, live: LiveMatch) -> None:
        if self.live.pop(live.row.id, None):
            self.hosting.release(live)

    def forget_creator(self, key: int) -> None:
        """The match no longer counts as unfinished."""
        _, peer = self.created_here.pop(key, ("", None))
        if peer is not None or not self.store.shared:  # a shared count is read anew instead
            self.quotas.matches.give_back(peer or "")

    async def stop_play(self) -> None:
        """Stores what is queued, stops every clock and bot, and ends every stream."""
        self.closing = True
        self.turns.close()
        await self.committer.finish()
        error = shutting_down()
        self.feed_readers.end(error.reason, error.message)
        for live in list(self.by_key.values()):
            self.turns.withdraw(live)
            live.end_streams(error.reason, error.message)

    def changed(self, live: LiveMatch, before: Match, *, here: bool) -> None:
        match, began = live.match, self.clock.now()
        if here:
            self.counts.moves += max(0, match.moves - before.moves)
            self.feed_readers.wake()
            if match.started and match.seated_at != before.seated_at and is_driven(match):
                self.needs_driver.set()
        elif match.has_clock:
            began = min(began, live.turn_began + _LONGEST_RELAY)
        self.turns.hand_out(live, began)
        if match.result is not None and before.result is None:
            self._retire(live)
            self._keep(live)
            if here:
                ending = match.result.ending
                self.counts.ended[ending] += 1
                _log.info("match ended", extra={"match": live.row.id, "ending": ending})

    def deleted(self, live: LiveMatch) -> None:
        if not live.deleted:
            live.mark_deleted()
            self.turns.withdraw(live)
            if live.match.result is None:
                self._retire(live)
            self._finished.pop(live.row.id, None)
            self._by_id.pop(live.row.id, None)

    def failed(self, live: LiveMatch) -> None:
        self.turns.hand_out_again(live)

    async def _load(self, match_id: str) -> LiveMatch:
        if not match_id:
            raise invalid("`match_id` is missing")
        stored = await self.store.load(match_id)
        if stored is None:
            raise not_found()
        return self.by_key.get(stored.key) or self._remember(
            stored, stored_match(stored.row, stored.log)
        )

    def _remember(self, stored: StoredMatch, match: Match) -> LiveMatch:
        live = self.by_key.get(stored.key)  # another call may have loaded it meanwhile
        if live is None:
            _, creator = self.created_here.get(stored.key, ("", ""))
            live = LiveMatch(self.store, self.clock, stored, match, creator)
            self._by_id[stored.row.id] = self.by_key[stored.key] = live
            if self.config.stop_clocks:
                live.stopwatch.stop(self.clock.now())
            self._keep(live)
            self.turns.hand_out(live, live.turn_began)
        return live

    def _keep(self, live: LiveMatch) -> None:
        if live.match.result is None:
            self.live[live.row.id] = live
            return
        self._finished[live.row.id] = live
        if len(self._finished) > _RECENTLY_FINISHED:
            self._finished.popitem(last=False)

    def _retire(self, live: LiveMatch) -> None:
        self.unload(live)
        self.turns.release(live.key)
        self.forget_creator(live.key)
