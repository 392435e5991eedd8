"""A league's games, as the server's ordinary matches."""

import asyncio
from collections.abc import Mapping, Sequence

from azul.league.folder import LeagueFolder
from azul.match import Erased, Joined, Match
from azul.service.calls.managing.erasure import erase_seat
from azul.service.errors import not_found
from azul.service.live.lobby import Lobby
from azul.store import stored_match


class LeagueMatches:
    def __init__(self, lobby: Lobby, folder: LeagueFolder) -> None:
        self._lobby = lobby
        self._folder = folder

    def id_of(self, game: int) -> str:
        """Derived, so that the matches of a set that was never booked can be found."""
        return self._folder.token(f"game {game}")[:16]

    async def add(self, matches: Mapping[str, Match], private: bool) -> None:
        """Together, so that they share a flush."""
        adding = [self._lobby.add_played(id_, it, private=private) for id_, it in matches.items()]
        for failure in await asyncio.gather(*adding, return_exceptions=True):
            if failure is not None:
                raise failure

    async def exists(self, match_id: str) -> bool:
        return await self._lobby.store.load(match_id) is not None

    async def delete(self, match_id: str) -> bool:
        """Returns whether there was such a match."""
        if existed := await self.exists(match_id):
            await self._lobby.delete(await self._lobby.find(match_id))
        return existed

    async def read(self, match_id: str, names: Sequence[str]) -> Match:
        """The match with these names in its seats, since names change and may be hidden."""
        stored = await self._lobby.store.load(match_id)
        if stored is None:
            raise not_found()
        match = stored_match(stored.row, stored.log)
        log = [
            Joined(it.seat, names[it.seat]) if isinstance(it, Joined) else it for it in match.log
        ]
        return Match(match.settings, [entry for entry in log if not isinstance(entry, Erased)])

    async def erase(self, match_id: str, seat: int) -> None:
        await erase_seat(self._lobby, match_id, seat)

    async def scrub(self) -> None:
        await self._lobby.store.scrub()
