"""Keeps the signs of copying in every version, so that none goes when a new one is handed in."""

import asyncio

from azul.league.accounts.registry import Accounts
from azul.league.folder import LeagueFolder
from azul.league.settings import ANCHOR
from azul.league.storage.database import LeagueDatabase
from azul.league.submissions.identical import IdenticalFiles
from azul.league.submissions.likeness import CHAMPIONS, resemblances, sample_picks
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.threads import in_background
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.v1 import league_pb2 as pb

_CHAMPION = -1
_FILES_NAMED = 20


class Suspicions:
    def __init__(self, database: LeagueDatabase, folder: LeagueFolder, sandbox: Sandbox) -> None:
        self._database = database
        self._settings = folder.settings
        self._secret = folder.derive("sample positions")
        self._sandbox = sandbox
        self._files = IdenticalFiles(database)
        self._picks: dict[int, bytes] = {}
        # Those of the anchor and the champions. A release may change them, so they aren't stored.
        self._reference_picks: list[bytes] = []

    async def load(self) -> None:
        query = "SELECT id, picks FROM league_versions WHERE picks IS NOT NULL"
        self._picks = dict(await self._database.rows(query))
        await self._files.load()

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
        await self._note_likenesses(version.id)

    async def sample_references(self) -> None:
        self._reference_picks = [await self._ask(Entrant.parse(s)) for s in (ANCHOR, *CHAMPIONS)]
        await self._note_likenesses()

    async def all(self, accounts: Accounts, versions: Versions) -> list[pb.Suspicion]:
        """Copied weights, then identical files, then like moves. Bosses are no part of it."""
        entries = {
            version.id: version
            for version in versions.all
            if version.hash
            and not (accounts[version.entrant].boss or accounts[version.entrant].forgotten)
        }

        def about(version: int, other: int | None = None) -> pb.Suspicion:
            name = accounts[entries[version].entrant].name
            suspicion = pb.Suspicion(entrant=name, version=entries[version].number)
            if other == _CHAMPION:
                suspicion.resembles = "champion"
            elif other is not None:
                suspicion.resembles = accounts[entries[other].entrant].name
                suspicion.resembles_version = entries[other].number
            return suspicion

        # Of the versions with weights, and of two entrants' likenesses, the newest one is enough.
        found: dict[tuple[object, ...], pb.Suspicion] = {}
        query = "SELECT id, weights_file FROM league_versions WHERE weights_file <> '' ORDER BY id"
        for version, file in await self._database.rows(query):
            if version in entries:
                suspicion = found["weights", entries[version].entrant] = about(version)
                suspicion.weights_file = file
        for (version, other), paths in (await self._files.among(list(entries.values()))).items():
            suspicion = found["files", version, other] = about(version, other)
            suspicion.identical_files.extend(sorted(paths)[:_FILES_NAMED])
        query = "SELECT version, other, agreement, usual FROM league_likenesses ORDER BY 1, 2"
        for version, other, agreement, usual in await self._database.rows(query):
            is_known = version in entries and (other == _CHAMPION or other in entries)
            if is_known and self._files.has_own_files(entries[version]):
                suspicion = about(version, other)
                suspicion.agreement, suspicion.usual_agreement = agreement, usual
                found["moves", suspicion.entrant, suspicion.resembles] = suspicion
        return list(found.values())

    async def _note_likenesses(self, sampled: int = -1) -> None:
        """Compares the active versions. For its entrant, one that was just `sampled` stands in."""
        if not self._reference_picks:
            return
        query = (
            "SELECT v.entrant, v.id, v.picks FROM league_versions v"
            " JOIN league_entrants e ON e.id = v.entrant"
            " WHERE (v.active OR v.id = $1) AND v.picks IS NOT NULL AND NOT e.boss"
            " ORDER BY v.id = $1"
        )
        field = {entrant: row for entrant, *row in await self._database.rows(query, sampled)}
        entries = {version: bytes(picks) for version, picks in field.values()}
        anchor, *champions = self._reference_picks
        note = "INSERT INTO league_likenesses VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING"
        notes = [
            (note, it.version, _CHAMPION if it.other is None else it.other, it.agreement, it.usual)
            for it in await asyncio.to_thread(resemblances, entries, champions, anchor)
        ]
        if notes:
            await self._database.write(*notes)

    async def _ask(self, entrant: Entrant) -> bytes:
        terms = self._settings, self._sandbox, self._secret
        return await in_background(lambda: sample_picks(entrant, *terms))
