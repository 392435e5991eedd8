"""Opens a tournament: builds and records a new one, or checks that a stored one is the same."""

import hashlib
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.setup.entry_list import REMOTE, EntryList, entrant_to_json
from azul.arena.setup.fingerprints import Fingerprint, fingerprint, first_change
from azul.arena.setup.plan import AskedSize, Plan, TournamentError
from azul.games.local import LocalRunner
from azul.players.entrants import requirements
from azul.players.entrants.build import BuildError, build, refusal
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import PluginSpec
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import new_secret, secret_from_seed, secret_hash

Notify = Callable[[str], None]


@dataclass(frozen=True)
class TournamentRequest:
    """What the organizer asks for. The plan is not sized yet, since a build may fail."""

    entries: EntryList
    plan: Plan
    size: AskedSize
    name: str = "Tournament"
    seed: int | None = None
    file: Path | None = None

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

    @property
    def remote(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.spec == REMOTE]

    def local_runner(self, workers: int, **options: Any) -> LocalRunner:
        startup = self.manifest.plan.startup_seconds
        return LocalRunner(workers, startup_seconds=startup, sandbox=self.sandbox, **options)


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
    hidden = [path.resolve() for path in (folder.path, request.file) if path]
    sandbox = sandbox_for(request.plan, request.entrants, *hidden)
    if folder.started:
        manifest = folder.manifest()
        # An excluded entry stays out, even if it has been repaired since.
        read = [e for e in request.entries.entrants if not _is_at(e, manifest.unread)]
        entrants = [e for e in with_distinct_names(read) if e.name not in manifest.excluded]
        if change := _first_difference(folder, manifest, request, entrants):
            raise TournamentError(
                f"{folder.path} holds a different tournament: {change}."
                " Undo that to resume, or choose another --out"
            )
        return Tournament(folder, manifest, entrants, sandbox)
    excluded = request.unread | _build_all(request.entrants, sandbox, notify)
    entrants = [entrant for entrant in request.entrants if entrant.name not in excluded]
    for name, reason in excluded.items():
        first, *output = reason.splitlines()
        cause = next((line for line in output if "error" in line.lower()), "".join(output[-1:]))
        notify(f"{name} is excluded: {first}" + (f"; it said {cause[:200]}" if cause else ""))
    if request.plan.format == "gauntlet" and request.entrants[0].name in excluded:
        raise TournamentError(f"the gauntlet needs {request.entrants[0].name}")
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
    )
    folder.create(manifest, secret, _fingerprints(entrants, request, folder))
    return Tournament(folder, manifest, entrants, sandbox)


def _is_at(entrant: Entrant, paths: list[str]) -> bool:
    return bool(paths) and (str(entrant.folder) in paths or str(entrant.file) in paths)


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


def _build_all(entrants: list[Entrant], sandbox: Sandbox | None, notify: Notify) -> dict[str, str]:
    """Returns the failures by name. An entrant that is named twice is built once."""
    failures: dict[tuple[Path, str | None], str | None] = {}
    for entrant in entrants:
        key = (entrant.workplace, entrant.build)
        if entrant.build and key not in failures:
            notify(f"building {entrant.name}")
            try:
                build(entrant, sandbox)
                failures[key] = None
            except BuildError as error:
                failures[key] = f"{error}\n{error.output}".strip()
        if unmet := requirements.warning(entrant):
            notify(unmet)
    return {
        e.name: why
        for e in entrants
        if (why := (sandbox and refusal(e)) or failures.get((e.workplace, e.build)))
    }


def _first_difference(
    folder: TournamentFolder,
    manifest: TournamentManifest,
    request: TournamentRequest,
    entrants: list[Entrant],
) -> str | None:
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
    files, prints = folder.kept("files"), _fingerprints(entrants, request, folder)
    for entrant, stored in zip(entrants, manifest.entrants, strict=True):
        given = entrant_to_json(entrant)
        for key in ("bot", "build"):
            if given[key] != stored[key]:
                return f"the {key} of {entrant.name} was {stored[key]}, and is now {given[key]}"
        if change := first_change(
            files[entrant.name], prints[entrant.name], sandboxed=bool(then["sandbox"])
        ):
            return f"the file {change} ({entrant.name})"
    return None
