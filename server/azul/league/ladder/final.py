"""The final: an ordinary tournament in the league's folder, played by the league's workers."""

import json
import threading
from contextlib import nullcontext

from azul.arena.report.files import write_report_files
from azul.arena.results.folder import STANDINGS_JSON, TournamentFolder
from azul.arena.results.standings import standings
from azul.arena.results.tally import Tally
from azul.arena.runners.run import run
from azul.arena.runners.tournament import Tournament, TournamentRequest, open_tournament
from azul.arena.setup.entry_list import EntryList
from azul.arena.setup.plan import AskedSize, Plan, TournamentError
from azul.league.accounts.registry import Accounts
from azul.league.errors import refusal
from azul.league.folder import LeagueFolder
from azul.league.ladder.workers import LeagueWorkers
from azul.league.storage.database import LeagueDatabase, read_fact, write_fact
from azul.league.submissions.versions import BotVersion, Versions
from azul.league.threads import in_background
from azul.players.entrants.entrant import Entrant
from azul.v1 import league_pb2 as pb

_FACT = "final"


class Final:
    """Its field is stored before its first game, and after a restart it resumes by itself."""

    def __init__(
        self,
        database: LeagueDatabase,
        folder: LeagueFolder,
        accounts: Accounts,
        versions: Versions,
        workers: LeagueWorkers,
    ) -> None:
        self._database = database
        self._settings = folder.settings
        self._folder = TournamentFolder(folder.final)
        self._accounts = accounts
        self._versions = versions
        self._workers = workers
        self.field: list[BotVersion] = []
        self._games = self._played = 0
        self._secret_hash = ""
        self._rows: list[pb.LeaderboardRow] = []
        self._unpaused = threading.Event()

    async def load(self) -> None:
        if stored := await read_fact(self._database, _FACT):
            terms = json.loads(stored)
            self.field = [self._versions[version] for version in terms["versions"]]
            self._games = terms["games"]
            if (self._folder.path / STANDINGS_JSON).exists():
                self._read_result()

    @property
    def started(self) -> bool:
        return bool(self.field)

    @property
    def under_way(self) -> bool:
        return self.started and not self._rows

    def set_paused(self, paused: bool) -> None:
        if paused:
            self._unpaused.clear()
        else:
            self._unpaused.set()

    async def start(self, field: list[BotVersion], games: int) -> None:
        try:
            games = self._plan().sized(AskedSize(games or None), len(field)).games
        except TournamentError as error:
            cause = str(error).partition(" (")[0]
            raise refusal("NOT_READY", f"there can be no final: {cause}") from None
        terms = {"versions": [version.id for version in field], "games": games}
        await self._database.write(write_fact(_FACT, json.dumps(terms)))
        self.field, self._games = field, games

    async def play(self) -> None:
        """Plays the games that are left, and writes the standings and the report."""
        references = [self._workers.reference(self._name(v), v) for v in self.field]
        entrants = await self._workers.place_here(references)
        await in_background(lambda: self._run(entrants))

    def to_proto(self) -> pb.GetFinalResponse:
        return pb.GetFinalResponse(
            games=self._games, played=self._played, secret_hash=self._secret_hash, rows=self._rows
        )

    def _name(self, version: BotVersion) -> str:
        return self._accounts[version.entrant].name

    def _plan(self) -> Plan:
        settings = self._settings
        return Plan(
            seats=settings.seats,
            rules=settings.rules,
            clock=settings.clock,
            startup_seconds=settings.startup_seconds,
            sandbox={"memory_mb": settings.memory_mb, "processes": settings.processes},
        )

    def _open(self, entrants: list[Entrant]) -> Tournament:
        if self._folder.started:
            # `open_tournament` would refuse to resume if an entrant's files have changed. Here they
            # may, since two builds of one version need not agree.
            manifest, sandbox = self._folder.manifest(), self._workers.shelf.sandbox
            return Tournament(self._folder, manifest, entrants, sandbox, log_bytes=0)
        title, size = f"{self._settings.name}: the final", AskedSize(self._games)
        request = TournamentRequest(EntryList(entrants), self._plan(), size, title)
        return open_tournament(self._folder, request, lambda _: None)

    def _run(self, entrants: list[Entrant]) -> None:
        with self._folder.locked():
            tournament = self._open(entrants)
            manifest = tournament.manifest
            self._secret_hash = manifest.secret_hash
            tally = run(tournament, lambda: nullcontext(self._workers.runner), self._watch)
            write_report_files(self._folder, manifest, tally, standings(manifest, tally))
        self._read_result()

    def _watch(self, tally: Tally) -> None:
        self._played = tally.games
        self._unpaused.wait()

    def _read_result(self) -> None:
        result = json.loads((self._folder.path / STANDINGS_JSON).read_bytes())
        if not result["finished"]:
            return  # the organizer looked into the folder while it was under way
        numbers = {self._name(version): version.number for version in self.field}
        self._played, self._secret_hash = result["games"], self._folder.manifest().secret_hash
        self._rows = [
            pb.LeaderboardRow(
                rank=row["rank"],
                name=row["name"],
                version=numbers[row["name"]],
                rating=row["rating"],
                margin=round((row["rating_high"] - row["rating_low"]) / 2, 1),
                games=row["games"],
            )
            for row in result["standings"]
        ]
