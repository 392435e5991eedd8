"""Joins the parts of a server: what each does when a match comes, changes or goes."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial

from azul.match import Match
from azul.service.access.keys import HASH_BYTES, Caller, Keys
from azul.service.access.quotas import Quotas
from azul.service.config import Config
from azul.service.counts import Counts
from azul.service.errors import not_found, shutting_down
from azul.service.live.cache import MatchCache
from azul.service.live.committer import Committer
from azul.service.live.describing import listing_of, tags_of
from azul.service.live.draft import Draft, Moment
from azul.service.live.header import new_row
from azul.service.live.hosting import Hosting
from azul.service.live.listener import Audience
from azul.service.live.live_match import LiveMatch
from azul.service.live.presence import Presence
from azul.service.live.timekeeping import FairClock
from azul.service.live.turns import Turns
from azul.service.long_work import LongWork
from azul.store import MatchRow, Store, StoredMatch
from azul.v1 import match_pb2

_EVENTS_REPLAYED_A_REQUEST = 100
_LONG_LOG = 300  # events; writing more of them takes milliseconds

_log = logging.getLogger("azul.service")


class Lobby:
    """What all handlers share."""

    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store = config, store
        self.keys = Keys(config.api_key, config.admin_key)
        self.quotas = Quotas(config, shared=store.shared)
        self.long_work = LongWork(self.quotas.rate)
        self.counts = Counts()
        self.clock = FairClock(config.resume_seconds)
        self.committer = Committer(store, self.clock, self.counts, self)
        self.change = self.committer.change
        self.hosting = Hosting(config)
        self.turns = Turns(self.committer, self.hosting, self.clock, shared=store.shared)
        self.matches = MatchCache(store, self._awaken)
        self.presence = Presence(store)
        self.feed_readers = Audience()
        # A test server is given each new match and its labels here, before any seat is taken.
        self.on_new_match: Callable[[Match, Mapping[str, str]], None] | None = None
        self.closing = False

    def require_open(self) -> None:
        if self.closing:
            raise shutting_down()

    async def find(self, match_id: str, caller: Caller | None = None) -> LiveMatch:
        """The match, with all that any server has stored. Loading it counts toward the rate."""
        self.require_open()
        live = self.matches.by_id.get(match_id)
        if live is None:
            live = await self.matches.load(match_id)
            if caller is not None:
                self.charge_replay(live, caller)
        if self.store.shared:
            await self.committer.refresh(live)
        self.require_open()  # or a stream that opened now would never be ended
        if live.deleted:
            raise not_found()
        self.matches.keep(live)
        return live

    def charge_replay(self, live: LiveMatch, caller: Caller) -> None:
        """Counts toward the caller's rate that the match's log is played through for it."""
        self.quotas.rate.charge(caller.peer, live.last_event / _EVENTS_REPLAYED_A_REQUEST)

    async def add(
        self, row: MatchRow, match: Match, peer: str, tokens: Mapping[bytes, int] | None = None
    ) -> LiveMatch:
        """Stores a new match. If its request or its id is stored already, returns that match.

        `tokens` gives, for the hash of each seat's token, the number of the event that seated it.
        If the caller leaves during the flush, the match is still counted, and its clock started.
        """
        return await asyncio.shield(self._add(row, match, peer, tokens or {}))

    async def _add(
        self, row: MatchRow, match: Match, peer: str, tokens: Mapping[bytes, int]
    ) -> LiveMatch:
        draft = Draft.of_new(row, match, tokens)
        write_log = partial(draft.new_events, 0, 0.0, Moment.now(self.clock))
        is_long = len(match.log) > _LONG_LOG
        log = await self.long_work.in_thread(write_log, peer) if is_long else write_log()
        await self.committer.before_next_write()
        self.require_open()
        listing, tags = listing_of(row, match), tags_of(row, match)
        with self.quotas.matches.holding(peer) if match.result is None else nullcontext():
            storing = self.store.add(row, listing, tags, log, self.clock.now())
            key = await self.committer.write(storing)
        if key is None:
            earlier = await self.store.created_by(row.request) if row.request else None
            return await self.find(earlier or row.id)
        if match.result is None:
            self.quotas.matches.created(key, row.id, peer)
        self.counts.created += 1
        if peer:  # a league stores thousands of games of its own
            _log.info("match created", extra={"match": row.id, "peer": peer})
        self.feed_readers.wake()
        self.turns.seats_changed(match)
        return self.matches.remember(StoredMatch(key, 0, row, log), match)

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
        """It goes on if the caller leaves, or the match would stay in memory with its rows gone."""
        await asyncio.shield(self._delete(live))

    async def _delete(self, live: LiveMatch) -> None:
        await self.delete_rows(live.key, live.row.id)
        self.deleted(live)

    async def delete_rows(self, key: int, match_id: str) -> None:
        await self.committer.write(self.store.delete(key))
        _log.info("match deleted", extra={"match": match_id})
        self.feed_readers.wake()

    def unload(self, live: LiveMatch) -> None:
        if self.matches.unfinished.pop(live.row.id, None):
            self.hosting.release(live)

    async def stop_play(self) -> None:
        """Stores what is queued, stops every clock and bot, and ends every stream."""
        self.closing = True
        self.turns.close()
        await self.committer.finish()
        error = shutting_down()
        self.feed_readers.end(error.reason, error.message)
        for live in list(self.matches.by_key.values()):
            self.turns.withdraw(live)
            live.end_streams(error.reason, error.message)

    def changed(self, live: LiveMatch, before: Match, *, here: bool) -> None:
        """The committer has stored a change, or read one that another server stored."""
        match = live.match
        self.turns.changed(live, before, here=here)
        if here:
            self.counts.moves += max(0, match.moves - before.moves)
            self.feed_readers.wake()
        if match.result is not None and before.result is None:
            self._retire(live)
            self.matches.keep(live)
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
            self.matches.forget(live)

    def failed(self, live: LiveMatch) -> None:
        self.turns.hand_out_again(live)

    def _awaken(self, stored: StoredMatch, match: Match) -> LiveMatch:
        creator = self.quotas.matches.address_of(stored.key)
        live = LiveMatch(self.store, self.clock, stored, match, creator)
        if self.config.stop_clocks:
            live.stopwatch.stop(self.clock.now())
        self.turns.hand_out(live, live.turn_began)
        return live

    def _retire(self, live: LiveMatch) -> None:
        self.unload(live)
        self.turns.release(live.key)
        self.quotas.matches.ended(live.key)
