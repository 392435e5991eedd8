"""Finds, adds and deletes matches, and decides which of them are in memory."""

import logging
import time
from collections import OrderedDict
from weakref import WeakValueDictionary

from azul.match import Match, Moved
from azul.service.access.keys import Caller, Keys, hash_of, key_required
from azul.service.access.quotas import Quotas
from azul.service.config import Config
from azul.service.counts import Counts
from azul.service.errors import ApiError, invalid, not_found, shutting_down
from azul.service.live.committer import Committer
from azul.service.live.draft import Draft
from azul.service.live.hosting import Hosting
from azul.service.live.live_match import LiveMatch
from azul.service.live.timekeeping import FairClock
from azul.service.live.turns import Turns
from azul.service.long_work import LongWork
from azul.store import MatchRow, Store, stored_match

_RECENTLY_FINISHED = 128  # players ask for the result and the record just after the end
_EVENTS_LOADED_A_REQUEST = 100

_log = logging.getLogger("azul.service")


class Lobby:
    """What all handlers share. A match is in memory at most once."""

    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store = config, store
        self.keys = Keys(config.api_key, config.admin_key)
        self.quotas = Quotas(config)
        self.long_work = LongWork(self.quotas.rate)
        self.counts = Counts()
        self.clock = FairClock()
        self.committer = Committer(store, self.counts, self._stored, self._undone)
        self.change = self.committer.change
        self.hosting = Hosting(config)
        self.turns = Turns(self.committer, self.hosting, self.clock)
        self.closing = False
        self.live: dict[str, LiveMatch] = {}
        self._finished: OrderedDict[str, LiveMatch] = OrderedDict()
        # A finished match can still change, so it must not be loaded twice while a call holds it.
        self._still_used: WeakValueDictionary[str, LiveMatch] = WeakValueDictionary()
        self._creators: dict[str, str] = {}  # the address behind each unfinished match, if known

        unfinished = store.unfinished()
        self.quotas.matches.held = len(unfinished)
        self.to_resume = [match_id for match_id, driven in unfinished if driven]
        self._clocks_resume_at = self.clock.now() + config.resume_seconds

    async def find(self, match_id: str, caller: Caller | None = None) -> LiveMatch:
        """If the match has to be loaded, that counts toward the caller's rate."""
        if self.closing:
            raise shutting_down()
        live = (
            self.live.get(match_id)
            or self._finished.get(match_id)
            or self._still_used.get(match_id)
        )
        if live is None:
            live = self._load(match_id)
            if caller is not None:
                self.quotas.rate.charge(caller.peer, live.last_event / _EVENTS_LOADED_A_REQUEST)
        live.mark_used()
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
        return live

    def is_manager(self, live: LiveMatch, token: str, caller: Caller) -> bool:
        """Whether the caller is the match's creator or the admin."""
        return hash_of(token) == live.row.creator or self.keys.is_admin(caller)

    async def add(self, row: MatchRow, match: Match, peer: str) -> LiveMatch:
        """Stores a new match at once, so that a racing repeat of its request finds it.

        If a match with the row's `request` is stored already, returns that one instead.
        """
        if row.request and (earlier := self.store.created_by(row.request)):
            return await self.find(earlier)
        draft = Draft.of_new(row, match)

        def insert() -> int:
            key = self.store.add_match(row, time.time())
            self.committer.add_events([(key, row, draft)])
            return key

        if self.closing:
            raise shutting_down()
        self.quotas.matches.take(peer)
        try:
            key = self.committer.write(insert)
        except ApiError:
            self.quotas.matches.give_back(peer)
            raise
        live = self.live[row.id] = LiveMatch(self.store, key, row, draft.before, [], peer)
        self._stop_clock_for_tests(live)
        self._creators[row.id] = peer
        self.counts.created += 1
        _log.info("match created", extra={"match": row.id, "peer": peer})
        self._stored(live, draft)
        return live

    async def delete(self, live: LiveMatch) -> None:
        self.committer.flush()
        self.committer.write(lambda: self.store.delete(live.key))
        live.mark_deleted()
        self.turns.withdraw(live)
        if live.match.result is None:
            self._retire(live)
        self._finished.pop(live.row.id, None)
        self._still_used.pop(live.row.id, None)
        _log.info("match deleted", extra={"match": live.row.id})

    def unload(self, live: LiveMatch) -> None:
        del self.live[live.row.id]
        self.hosting.release(live)

    def stop_play(self) -> None:
        """Stores what is queued, stops every clock and bot, and ends every stream."""
        self.closing = True
        self.turns.close()
        self.committer.flush()
        error = shutting_down()
        for live in [*self.live.values(), *self._finished.values(), *self._still_used.values()]:
            self.turns.withdraw(live)
            live.end_streams(error.reason, error.message)

    def _load(self, match_id: str) -> LiveMatch:
        if not match_id:
            raise invalid("`match_id` is missing")
        found = self.store.match(match_id)
        if found is None:
            raise not_found()
        key, row = found
        log = self.store.log(key)
        creator = self._creators.get(match_id, "")
        live = LiveMatch(self.store, key, row, stored_match(row, log), log, creator)
        self._stop_clock_for_tests(live)
        if live.match.result is not None:
            self._keep_for_a_while(live)
        else:
            self.live[match_id] = live
            self.turns.hand_out(live, self._clocks_resume_at)
        return live

    def _stop_clock_for_tests(self, live: LiveMatch) -> None:
        if self.config.stop_clocks:
            live.stopwatch.stop(self.clock.now())

    def _stored(self, live: LiveMatch, draft: Draft) -> None:
        entries = draft.match.log[live.last_event :]
        was_over = live.match.result is not None
        live.adopt(draft)
        if not entries or was_over:
            return
        for entry in entries:
            self.counts.moves += type(entry) is Moved
        self.turns.hand_out(live)
        if (result := live.match.result) is not None:
            self._retire(live)
            self._keep_for_a_while(live)
            self.counts.ended[result.ending] += 1
            _log.info("match ended", extra={"match": live.row.id, "ending": result.ending})

    def _undone(self, live: LiveMatch) -> None:
        self.turns.hand_out_again(live)

    def _retire(self, live: LiveMatch) -> None:
        self.unload(live)
        self.quotas.matches.give_back(self._creators.pop(live.row.id, ""))

    def _keep_for_a_while(self, live: LiveMatch) -> None:
        self._finished[live.row.id] = live
        if len(self._finished) > _RECENTLY_FINISHED:
            match_id, oldest = self._finished.popitem(last=False)
            self._still_used[match_id] = oldest
