"""Opens a tournament: builds and records a new one, or checks that a stored one is the same."""

import hashlib
import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.runners.admission import Notify, as_admitted, build_all, placed, unpack_all
from azul.arena.setup.entry_list import REMOTE, EntryList, entrant_to_json
from azul.arena.setup.fingerprints import (
    Fingerprint,
    file_hash,
    fingerprint,
    first_change,
)
from azul.arena.setup.plan import AskedSize, Plan, TournamentError
from azul.games.lineup import is_built_in
from azul.games.local import LocalRunner
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import PluginSpec
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import new_secret, secret_from_seed, secret_hash


@dataclass(frozen=True)
class TournamentRequest:
    """What the organizer asks for. The plan is not sized yet, since a build may fail.

    `log_bytes` is how much of each bot's thoughts to keep of each game.
    """

    entries: EntryList
    plan: Plan
    size: AskedSize
    name: str = "Tournament"
    seed: int | None = None
    file: Path | None = None
    log_bytes: int = 0

    @cached_property
    def entrants(self) -> list[Entrant]:
        return with_distinct_names(self.entries.entrants)

    @property
    def unread(self) -> dict[str, str]:
        """Why each unread entry is excluded, under a name that no entrant has."""
        unread = self.entries.unread
        everyone = [*self.entrants, *(Entrant(entry.name, REMOTE) for entry in unread)]
        names = [e.name for e in with_distinct_names(everyone)][len(self.entries.entrants) :]
        return {name: entry.reason for name, entry in zip(names, unread, strict=True)}

    def check(self) -> None:
        """Finds the organizer's mistakes before any build."""
        unread, count = self.entries.unread, len(self.entries.entrants)
        if unread and count < self.plan.seats:
            raise TournamentError(f"too few entrants are left. {unread[0].reason}")
        if unread and unread[0].first and self.plan.format == "gauntlet":
            raise TournamentError(f"the gauntlet needs {unread[0].name}. {unread[0].reason}")
        self.plan.sized(self.size, count)

    @property
    def default_folder(self) -> Path:
        """The same for the same command, so that repeating it resumes."""
        if self.file is not None:
            return self.file.with_name(f"{self.file.stem}-results")
        earlier = TournamentFolder(self.without_zips()._hashed_folder())
        if earlier.started and earlier.manifest().archives is None:
            return earlier.path
        return self._hashed_folder()

    def without_zips(self) -> "TournamentRequest":
        """As the first release read the same command: it passed over every zip file."""
        entrants = [entrant for entrant in self.entries.entrants if entrant.archive is None]
        return replace(self, entries=replace(self.entries, entrants=entrants))

    def _hashed_folder(self) -> Path:
        asked = [[*map(entrant_to_json, self.entrants)], self.plan.to_json(), vars(self.size)]
        digest = hashlib.sha256(json.dumps([asked, self.seed]).encode()).hexdigest()
        return Path(f"tournament-{digest[:8]}")

    def sized(self, entrants: int, notify: Notify) -> Plan:
        plan = self.plan.sized(self.size, entrants)
        asked, per_pair = self.size.games, self.size.games_per_pair
        if asked and asked != plan.games:
            notify(f"{asked:,} games can't be balanced, so there will be {plan.games:,}")
        elif per_pair and plan.seats > 2 and plan.format != "swiss":
            mean = plan.games / plan.games_for_one_a_pair(entrants)
            notice = f"there will be {plan.games:,} games, and a pair shares {mean:,.1f} on average"
            notify(f"at {plan.seats} seats the tables are a balanced sample: {notice}")
        elif per_pair and per_pair % plan.seats:
            rounded = math.ceil(per_pair / plan.seats) * plan.seats
            notify(f"{per_pair:,} games a pair can't be balanced, so there will be {rounded:,}")
        return plan


@dataclass(frozen=True)
class Tournament:
    """A tournament whose folder is locked and ready for its next game."""

    folder: TournamentFolder
    manifest: TournamentManifest
    entrants: list[Entrant]
    sandbox: Sandbox | None
    log_bytes: int

    @property
    def remote(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.spec == REMOTE]

    def local_runner(self, workers: int, **options: Any) -> LocalRunner:
        startup = self.manifest.plan.startup_seconds
        return LocalRunner(
            workers,
            startup_seconds=startup,
            sandbox=self.sandbox,
            log_bytes=self.log_bytes,
            **options,
        )


def sandbox_for(plan: Plan, entrants: list[Entrant], *hidden: Path) -> Sandbox | None:
    if plan.sandbox is None:
        return None
    sandbox = Sandbox(memory_mb=plan.sandbox["memory_mb"], processes=plan.sandbox["processes"])
    sandbox.require()
    return sandbox.hiding(entrants, *hidden)


def open_tournament(
    folder: TournamentFolder, request: TournamentRequest, notify: Notify
) -> Tournament:
    """The caller holds the folder's lock."""
    return (_resume if folder.started else _begin)(folder, request, notify)


def _begin(folder: TournamentFolder, request: TournamentRequest, notify: Notify) -> Tournament:
    everyone = [placed(entrant, folder) for entrant in request.entrants]
    sandbox = sandbox_for(request.plan, everyone, folder.path, *_hidden(request))
    excluded = request.unread | unpack_all(everyone)
    excluded |= build_all([e for e in everyone if e.name not in excluded], sandbox, notify)
    entrants = [entrant for entrant in everyone if entrant.name not in excluded]
    for name, reason in excluded.items():
        first, *output = reason.splitlines()
        cause = next((line for line in output if "error" in line.lower()), "".join(output[-1:]))
        notify(f"{name} is excluded: {first}" + (f"; it said {cause[:200]}" if cause else ""))
    if request.plan.format == "gauntlet" and everyone[0].name in excluded:
        raise TournamentError(f"the gauntlet needs {everyone[0].name}")
    if excluded and len(entrants) < request.plan.seats:
        name, reason = next(reversed(excluded.items()))
        raise TournamentError(f"too few entrants are left. {name}: {reason.splitlines()[-1]}")
    secret = new_secret() if request.seed is None else secret_from_seed(request.seed)
    manifest = TournamentManifest(
        request.name,
        request.sized(len(entrants), notify),
        [entrant_to_json(entrant) for entrant in entrants],
        excluded,
        secret_hash(secret).hex(),
        request.seed is not None,
        str(Path.cwd()),
        [str(entry.path) for entry in request.entries.unread],
        {entrant.name: file_hash(entrant.archive) for entrant in entrants if entrant.archive},
    )
    folder.create(manifest, secret, _fingerprints(entrants, request, folder))
    folder.keep("hidden", list(map(str, _hidden(request))))
    return Tournament(folder, manifest, entrants, sandbox, request.log_bytes)


def _resume(folder: TournamentFolder, request: TournamentRequest, notify: Notify) -> Tournament:
    manifest = folder.manifest()
    entries = request.entries if manifest.archives is not None else request.without_zips().entries
    # An excluded entry stays out, even if it has been repaired since.
    read = with_distinct_names(e for e in entries.entrants if not _is_at(e, manifest.unread))
    entrants = [placed(e, folder) for e in read if e.name not in manifest.excluded]
    change = _other_terms(manifest, request, entrants)
    if change := change or _other_programs(folder, manifest, request, entrants, notify):
        raise TournamentError(
            f"{folder.path} holds a different tournament: {change}."
            " Undo that to resume, or choose another --out"
        )
    everyone = [placed(entrant, folder) for entrant in request.entrants]
    sandbox = sandbox_for(request.plan, everyone, folder.path, *_hidden(request))
    entrants = [as_admitted(entrant, folder) for entrant in entrants]
    return Tournament(folder, manifest, entrants, sandbox, request.log_bytes)


def _hidden(request: TournamentRequest) -> list[Path]:
    """What no bot may see, beyond the tournament's folder and its rivals' files."""
    return [*request.entries.sources, *([request.file.resolve()] if request.file else [])]


def _is_at(entrant: Entrant, paths: list[str]) -> bool:
    if not paths or entrant.archive:
        return str(entrant.archive) in paths
    return str(entrant.folder) in paths or str(entrant.file) in paths


def _fingerprints(
    entrants: list[Entrant], request: TournamentRequest, folder: TournamentFolder
) -> dict[str, Fingerprint]:
    """By name. A bot that has entered many times, perhaps with other options, is read once."""
    sandboxed = request.plan.sandbox is not None
    by_bot: dict[object, Fingerprint] = {}
    by_name = {}
    for entrant in entrants:
        spec = entrant.spec
        bot = spec.name if isinstance(spec, PluginSpec) else (spec, entrant.folder)
        if bot not in by_bot:
            by_bot[bot] = fingerprint(
                entrant, request.entries.base, folder.path, sandboxed=sandboxed
            )
        by_name[entrant.name] = by_bot[bot]
    return by_name


def _other_terms(
    manifest: TournamentManifest, request: TournamentRequest, entrants: list[Entrant]
) -> str | None:
    """The first difference in who plays, or in the settings."""
    names = [entrant.name for entrant in entrants]
    if names != manifest.names:
        if odd := sorted(set(names) ^ set(manifest.names)):
            return f"{odd[0]} {'was not in it' if odd[0] in names else 'is missing now'}"
        return "the entrants are in another order"
    then, now = manifest.plan.to_json(), request.plan.sized(request.size, len(names)).to_json()
    for key in then:
        if then[key] != now[key]:
            return f"{key} was {json.dumps(then[key])}, and is now {json.dumps(now[key])}"
    if request.seed is None:
        if manifest.seeded:
            return "it was started with a seed"
    elif secret_hash(secret_from_seed(request.seed)).hex() != manifest.secret_hash:
        return "its seed was another" if manifest.seeded else "it was started with no seed"
    return None


def _other_programs(
    folder: TournamentFolder,
    manifest: TournamentManifest,
    request: TournamentRequest,
    entrants: list[Entrant],
    notify: Notify,
) -> str | None:
    """The first entrant that is not what it was. Upgraded built-in bots only get a note."""
    files, prints = folder.kept("files"), _fingerprints(entrants, request, folder)
    sandboxed, upgraded = request.plan.sandbox is not None, []
    for entrant, stored in zip(entrants, manifest.entrants, strict=True):
        name, given = entrant.name, entrant_to_json(entrant)
        for key in ("bot", "build"):
            if given[key] != stored[key]:
                return f"the {key} of {name} was {stored[key]}, and is now {given[key]}"
        if (entrant.archive and file_hash(entrant.archive)) != (manifest.archives or {}).get(name):
            return f"the file {entrant.archive or stored['archive']} has changed ({name})"
        if change := first_change(files[name], prints[name], sandboxed=sandboxed):
            if not is_built_in(entrant):
                return f"the file {change} ({name})"
            upgraded.append(name)
    if upgraded and not folder.published_secret():
        notify(
            "azul-arena has changed since this tournament began, so its built-in bots, such as"
            f" {upgraded[0]}, may play otherwise from here on"
        )
    return None
