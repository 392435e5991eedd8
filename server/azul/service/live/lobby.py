"""Finds, adds and deletes matches, and decides which of them are in memory."""

import logging
import time
from collections import OrderedDict

from azul.match import Moved
from azul.service.access.keys import Caller, Keys
from azul.service.access.quotas import Quotas
from azul.service.config import Config
from azul.service.counts import Counts
from azul.service.errors import ApiError, invalid, not_found, shutting_down
from azul.service.live.committer import Committer
from azul.service.live.hosting import Hosting
from azul.service.live.live_match import Table, status_of
from azul.service.live.timekeeping import FairClock
from azul.service.live.turns import Turns
from azul.store import Store, stored_match

_RECENTLY_FINISHED = 128  # players ask for the result and the record just after the end
_EVENTS_LOADED_A_REQUEST = 100

_log = logging.getLogger("azul.service")


class Lobby:
    """What all handlers share. An unfinished match has at most one table."""

    def __init__(self, config: Config, store: Store) -> None:
        self.config, self.store = config, store
        self.keys = Keys(config.api_key, config.admin_key)
        self.quotas = Quotas(config)
        self.counts = Counts()
        self.clock = FairClock()
        self.committer = Committer(store, self.counts, self._stored, self._undone)
        self.hosting = Hosting(config)
        self.turns = Turns(self.committer, self.hosting, self.clock)
        self.closing = False
        self.live: dict[str, Table] = {}
        self._finished: OrderedDict[str, Table] = OrderedDict()
        self._creators: dict[str, str] = {}  # the address behind each unfinished match, if known

        unfinished = store.unfinished()
        self.quotas.matches.held = len(unfinished)
        self.to_resume = [match_id for match_id, driven in unfinished if driven]
        self._clocks_resume_at = self.clock.now() + config.resume_seconds

    def table(self, match_id: str, caller: Caller | None = None) -> Table:
        """If the match has to be loaded, that counts toward the caller's rate."""
        if self.closing:
            raise shutting_down()
        table = self.live.get(match_id) or self._finished.get(match_id)
        if table is None:
            table = self._load(match_id)
            if caller is not None:
                self.quotas.rate.charge(caller.peer, table.stored / _EVENTS_LOADED_A_REQUEST)
        table.used_at = time.monotonic()
        return table

    def readable(self, match_id: str, token: str, caller: Caller) -> Table:
        table = self.table(match_id, caller)
        if table.row.private and not table.knows(token) and not self.keys.is_admin(caller):
            raise ApiError(
                "WRONG_TOKEN",
                "the match is private: give a seat's token, an invitation or the creator's token",
            )
        return table

    def add(self, table: Table, peer: str) -> None:
        """Stores a new match at once, so that a racing repeat of its request finds it."""

        def insert() -> None:
            table.key = self.store.add_match(table.row, time.time())
            self.committer.add_events([table])

        if self.closing:
            raise shutting_down()
        self.quotas.matches.take(peer)
        try:
            self.committer.write(insert)
        except ApiError:
            self.quotas.matches.give_back(peer)
            raise
        self.live[table.row.id] = table
        table.creator = self._creators[table.row.id] = peer
        self.counts.created += 1
        _log.info("match created", extra={"match": table.row.id, "peer": peer})
        self._stored(table)

    def delete(self, table: Table) -> None:
        self.committer.flush()
        self.committer.write(lambda: self.store.delete(table.key))
        table.deleted = True
        table.end_streams("MATCH_NOT_FOUND", "the match was deleted")
        self.turns.withdraw(table)
        if table.match.result is None:
            self._retire(table)
        self._finished.pop(table.row.id, None)
        _log.info("match deleted", extra={"match": table.row.id})

    def unload(self, table: Table) -> None:
        del self.live[table.row.id]
        self.hosting.release(table)

    def stop_play(self) -> None:
        """Stores what is queued, stops every clock and bot, and ends every stream."""
        self.closing = True
        self.turns.close()
        self.committer.flush()
        error = shutting_down()
        for table in self.live.values():
            self.turns.withdraw(table)
            table.end_streams(error.reason, error.message)

    def _load(self, match_id: str) -> Table:
        if not match_id:
            raise invalid("`match_id` is missing")
        found = self.store.match(match_id)
        if found is None:
            raise not_found()
        key, row = found
        log = self.store.log(key)
        table = Table.restored(key, row, stored_match(row, log), log)
        if table.match.result is not None:
            self._keep_for_a_while(table)
        else:
            self.live[match_id] = table
            table.creator = self._creators.get(match_id, "")
            self.turns.hand_out(table, self._clocks_resume_at)
        return table

    def _stored(self, table: Table) -> None:
        match, status = table.match, status_of(table.match)
        for entry in match.log[table.stored :]:
            self.counts.moves += type(entry) is Moved
        news_for_all = status != table.status
        table.stored, table.status = len(match.log), status
        self.turns.hand_out(table)
        for listener in table.listeners:
            if news_for_all or listener.seat is None:
                listener.wake()
        if match.result is not None:
            self._retire(table)
            self._keep_for_a_while(table)
            self.counts.ended[match.result.ending] += 1
            _log.info("match ended", extra={"match": table.row.id, "ending": match.result.ending})

    def _undone(self, table: Table) -> None:
        self.turns.hand_out_again(table)

    def _retire(self, table: Table) -> None:
        self.unload(table)
        self.quotas.matches.give_back(self._creators.pop(table.row.id, ""))

    def _keep_for_a_while(self, table: Table) -> None:
        self._finished[table.row.id] = table
        if len(self._finished) > _RECENTLY_FINISHED:
            self._finished.popitem(last=False)
