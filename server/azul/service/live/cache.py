"""Loads matches, and decides which of them stay in memory."""

from collections import OrderedDict
from collections.abc import Callable
from weakref import WeakValueDictionary

from azul.match import Match
from azul.service.errors import invalid, not_found
from azul.service.live.live_match import LiveMatch
from azul.store import Store, StoredMatch, stored_match

_RECENTLY_FINISHED = 128  # players ask for the result and the record just after the end


class MatchCache:
    """A match is in memory at most once. `awaken` makes each one that enters it."""

    def __init__(self, store: Store, awaken: Callable[[StoredMatch, Match], LiveMatch]) -> None:
        self._store, self._awaken = store, awaken
        # These two keep matches in memory. The weak ones also find those that only a call holds.
        self.unfinished: dict[str, LiveMatch] = {}
        self._finished: OrderedDict[str, LiveMatch] = OrderedDict()
        self.by_id = WeakValueDictionary[str, LiveMatch]()
        self.by_key = WeakValueDictionary[int, LiveMatch]()

    async def load(self, match_id: str) -> LiveMatch:
        if not match_id:
            raise invalid("`match_id` is missing")
        stored = await self._store.load(match_id)
        if stored is None:
            raise not_found()
        return self.remember(stored, stored_match(stored.row, stored.log))

    def remember(self, stored: StoredMatch, match: Match) -> LiveMatch:
        live = self.by_key.get(stored.key)  # another call may have loaded it meanwhile
        if live is None:
            live = self.by_id[stored.row.id] = self.by_key[stored.key] = self._awaken(stored, match)
            self.keep(live)
        return live

    def keep(self, live: LiveMatch) -> None:
        live.mark_used()
        if live.match.result is None:
            self.unfinished[live.row.id] = live
            return
        self._finished[live.row.id] = live
        if len(self._finished) > _RECENTLY_FINISHED:
            self._finished.popitem(last=False)

    def forget(self, live: LiveMatch) -> None:
        """For a match that is deleted."""
        self._finished.pop(live.row.id, None)
        self.by_id.pop(live.row.id, None)
