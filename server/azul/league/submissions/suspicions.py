"""Keeps each active version's picks in the sample positions, and what they suggest."""

import asyncio
from collections.abc import Mapping

from azul.league.accounts.registry import Accounts
from azul.league.folder import LeagueFolder
from azul.league.settings import ANCHOR
from azul.league.storage.database import LeagueDatabase
from azul.league.submissions.likeness import CHAMPIONS, resemblances, sample_picks
from azul.league.submissions.versions import BotVersion
from azul.league.threads import in_background
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.v1 import league_pb2 as pb


class Suspicions:
    def __init__(self, database: LeagueDatabase, folder: LeagueFolder, sandbox: Sandbox) -> None:
        self._database = database
        self._settings = folder.settings
        self._secret = folder.derive("sample positions")
        self._sandbox = sandbox
        self._picks: dict[int, bytes] = {}
        # Those of the anchor and the champions. A release may change them, so they aren't stored.
        self._reference_picks: list[bytes] = []

    async def load(self) -> None:
        query = "SELECT id, picks FROM league_versions WHERE picks IS NOT NULL"
        self._picks = dict(await self._database.rows(query))

    def has_sampled(self, version: BotVersion) -> bool:
        return version.id in self._picks

    @property
    def needs_references(self) -> bool:
        return bool(self._picks) and not self._reference_picks

    async def sample(self, version: BotVersion, entrant: Entrant) -> None:
        picks = await self._ask(entrant)
        update = "UPDATE league_versions SET picks = $1 WHERE id = $2"
        await self._database.write((update, picks, version.id))
        self._picks[version.id] = picks

    async def sample_references(self) -> None:
        self._reference_picks = [await self._ask(Entrant.parse(s)) for s in (ANCHOR, *CHAMPIONS)]

    async def copies_of_weights(self, accounts: Accounts) -> list[pb.Suspicion]:
        """Each entrant's newest version that holds the weights, whether it is active or not."""
        query = "SELECT entrant, number, weights_file FROM league_versions WHERE weights_file <> ''"
        newest = {
            entrant: pb.Suspicion(entrant=accounts[entrant].name, version=number, weights_file=file)
            for entrant, number, file in await self._database.rows(f"{query} ORDER BY id")
        }
        return list(newest.values())

    async def likenesses(self, field: Mapping[str, BotVersion]) -> list[pb.Suspicion]:
        """Takes the entrants' active versions by name."""
        if not self._reference_picks:
            return []
        anchor, *champions = self._reference_picks
        entries = {name: self._picks[v.id] for name, v in field.items() if self.has_sampled(v)}
        return [
            pb.Suspicion(
                entrant=likeness.name,
                version=field[likeness.name].number,
                resembles=likeness.other,
                agreement=likeness.agreement,
                usual_agreement=likeness.usual,
            )
            for likeness in await asyncio.to_thread(resemblances, entries, champions, anchor)
        ]

    async def _ask(self, entrant: Entrant) -> bytes:
        terms = self._settings, self._sandbox, self._secret
        return await in_background(lambda: sample_picks(entrant, *terms))
