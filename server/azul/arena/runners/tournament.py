"""Opens a tournament: builds and records a new one, or checks that a stored one is the same."""

import hashlib
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from azul.arena.results.flushing import flush_all_in
from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.runners.admission import (
    Notify,
    as_admitted,
    build_all,
    placed,
    unfit_for,
    unpack_all,
)
from azul.arena.setup.entry_list import REMOTE, EntryList, entrant_to_json
from azul.arena.setup.fingerprints import (
    Fingerprint,
    file_hash,
    fingerprint,
    first_change,
)
from azul.arena.setup.naming import named_fairly
from azul.arena.setup.plan import AskedSize, Plan, TournamentError
from azul.games.lineup import is_built_in
from azul.games.local import LocalRunner
from azul.games.names import distinct
from azul.games.waiting import extra_seconds, waiting_among
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.plugins.spec import PluginSpec
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.patience import PATIENCE_SECONDS
from azul.rules import new_secret, secret_from_seed, secret_hash


@dataclass(frozen=True)
class TournamentRequest:
    """What the organizer asks for. The plan is not sized yet, since a build may fail.

    `log_bytes` is how much of each bot's thoughts to keep of each game. `sandbox_is_implied` if
    nobody asked for the sandbox, but some entrants need it.
    """

    entries: EntryList
    plan: Plan
    size: AskedSize
    name: str = "Tournament"
    seed: int | None = None
    file: Path | None = None
    log_bytes: int = 0
    patience_seconds: float = PATIENCE_SECONDS
    sandbox_is_implied: bool = False

    @cached_property
    def entrants(self) -> list[Entrant]:
        return named_fairly(self.entries)

    @property
    def unread(self) -> dict[str, str]:
        """Why each unread entry is excluded, under a name that no entrant has."""
        unread = self.entries.unread
        names = distinct([*(it.name for it in self.entrants), *(it.name for it in unread)])
        names = names[len(self.entrants) :]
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
        """The same for the same command, so that repeating it resumes.

        So it follows only from what was typed, and not from the names and defaults that we chose.
        """
        if self.file is not None:
            return self.file.with_name(f"{self.file.stem}-results")
        sandbox = None if self.sandbox_is_implied else self.plan.sandbox
        plan = replace(self.plan, sandbox=sandbox, trusted=(), async_seconds=0.0)
        entrants = map(entrant_to_json, with_distinct_names(self.entries.entrants))
        asked = [list(entrants), plan.to_json(), vars(self.size)]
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
    log_bytes: int = 0
    patience_seconds: float = PATIENCE_SECONDS
    notify: Notify | None = None

    @property
    def remote(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.spec == REMOTE]

    @cached_property
    def waiting(self) -> list[Entrant]:
        return waiting_among(self.entrants, self.sandbox)

    def extra_seconds(self, table: Sequence[Entrant]) -> tuple[float, ...]:
        plan = self.manifest.plan
        if not plan.async_seconds:
            return ()
        return extra_seconds(table, self.waiting, plan.async_seconds, plan.clock)

    def local_runner(self, workers: int, **options: Any) -> LocalRunner:
        return LocalRunner(
            workers,
            startup_seconds=self.manifest.plan.startup_seconds,
            sandbox=self.sandbox,
            log_bytes=self.log_bytes,
            patience_seconds=self.patience_seconds,
            on_wait=self.notify,
            **options,
        )


def sandbox_for(plan: Plan, entrants: list[Entrant], *hidden: Path) -> Sandbox | None:
    if plan.sandbox is None:
        return None
    limits = plan.sandbox["memory_mb"], plan.sandbox["processes"]
    sandbox = Sandbox(*limits, trusted=frozenset(plan.trusted))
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
    excluded |= unfit_for(request.plan, [e for e in everyone if e.name not in excluded], sandbox)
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
    for built in {entrant.workplace for entrant in entrants if entrant.build or entrant.archive}:
        flush_all_in(built)
    secret = new_secret() if request.seed is None else secret_from_seed(request.seed)
    manifest = TournamentManifest(
        request.name,
        request.sized(len(entrants), notify),
        _as_stored(entrants, request.plan),
        excluded,
        secret_hash(secret).hex(),
        request.seed is not None,
        str(Path.cwd()),
        [str(entry.path) for entry in request.entries.unread],
        {entrant.name: file_hash(entrant.archive) for entrant in entrants if entrant.archive},
    )
    folder.keep("hidden", list(map(str, _hidden(request))))
    folder.create(manifest, secret, _fingerprints(entrants, request, request.plan, folder))
    return Tournament(
        folder, manifest, entrants, sandbox, request.log_bytes, request.patience_seconds
    )


def _as_stored(entrants: list[Entrant], plan: Plan) -> list[dict[str, Any]]:
    """A sequential test keeps its pairs whole, since even ones are what end it soonest."""
    stored, first = list(map(entrant_to_json, entrants)), dict[object, int]()
    for index, entrant in enumerate(entrants):
        same_as = first.setdefault((entrant.spec, entrant.archive or entrant.folder), index)
        if same_as != index and entrant.spec != REMOTE and not plan.sprt:
            stored[index]["same_as"] = same_as
    return stored


def _resume(folder: TournamentFolder, request: TournamentRequest, notify: Notify) -> Tournament:
    manifest, asked = folder.manifest(), request.plan
    named = request.entrants
    if manifest.version == 1:  # it goes on under the names and the terms that it began with
        named = [
            e for e in request.entries.entrants if manifest.archives is not None or not e.archive
        ]
        named = with_distinct_names(e for e in named if not _is_at(e, manifest.unread))
        asked = replace(asked, trusted=(), async_seconds=0.0)
        if request.sandbox_is_implied and manifest.plan.sandbox is None:
            notify("this tournament began outside the sandbox, so it goes on there")
            asked = replace(asked, sandbox=None)
    elif manifest.unread:  # an excluded entry stays out, even if it has been repaired since
        entries, is_out = request.entries, partial(_is_at, paths=manifest.unread)
        named = named_fairly(entries.without(is_out))
        names = {entrant.name for entrant in named}
        asked = replace(asked, trusted=tuple(name for name in asked.trusted if name in names))
        strangers = [entries.entrants[index] for index in entries.strangers]
        if request.sandbox_is_implied and not manifest.plan.sandbox and all(map(is_out, strangers)):
            asked = replace(asked, sandbox=None, trusted=())
    entrants = [placed(e, folder) for e in named if e.name not in manifest.excluded]
    plan = asked.sized(request.size, max(len(entrants), asked.seats))
    change = _other_terms(manifest, plan, request.seed, entrants)
    if change := change or _other_programs(folder, manifest, request, entrants, notify):
        raise TournamentError(
            f"{folder.path} holds a different tournament: {change}."
            " Undo that to resume, or choose another --out"
        )
    everyone = [placed(entrant, folder) for entrant in (*named, *request.entrants)]
    sandbox = sandbox_for(plan, everyone, folder.path, *_hidden(request))
    if plan.games > manifest.plan.games:
        notify(f"the tournament is extended from {manifest.plan.games:,} games to {plan.games:,}")
        manifest = folder.extend(manifest, plan)
    entrants = [as_admitted(entrant, folder) for entrant in entrants]
    return Tournament(
        folder, manifest, entrants, sandbox, request.log_bytes, request.patience_seconds
    )


def _hidden(request: TournamentRequest) -> list[Path]:
    """What no bot may see, beyond the tournament's folder and its rivals' files."""
    return [*request.entries.sources, *([request.file.resolve()] if request.file else [])]


def _is_at(entrant: Entrant, paths: list[str]) -> bool:
    if not paths or entrant.archive:
        return str(entrant.archive) in paths
    return str(entrant.folder) in paths or str(entrant.file) in paths


def _fingerprints(
    entrants: list[Entrant], request: TournamentRequest, plan: Plan, folder: TournamentFolder
) -> dict[str, Fingerprint]:
    """By name. A bot that has entered many times, perhaps with other options, is read once."""
    by_bot: dict[object, Fingerprint] = {}
    by_name = {}
    for entrant in entrants:
        spec, sandboxed = entrant.spec, plan.confines(entrant.name)
        bot = spec.name if isinstance(spec, PluginSpec) else (spec, entrant.folder, sandboxed)
        if bot not in by_bot:
            by_bot[bot] = fingerprint(
                entrant, request.entries.base, folder.path, sandboxed=sandboxed
            )
        by_name[entrant.name] = by_bot[bot]
    return by_name


def _other_terms(
    manifest: TournamentManifest, plan: Plan, seed: int | None, entrants: list[Entrant]
) -> str | None:
    """The first difference in who plays, or in the settings. More games are none."""
    names = [entrant.name for entrant in entrants]
    if names != manifest.names:
        if odd := sorted(set(names) ^ set(manifest.names)):
            return f"{odd[0]} {'was not in it' if odd[0] in names else 'is missing now'}"
        return "the entrants are in another order"
    if plan.continues(manifest.plan):
        plan = replace(plan, games=manifest.plan.games, rounds=manifest.plan.rounds)
    then, now = manifest.plan.to_json(), plan.to_json()
    for key in then | now:
        if then.get(key) != now.get(key):
            return f"{key} was {json.dumps(then.get(key))}, and is now {json.dumps(now.get(key))}"
    if seed is None:
        if manifest.seeded:
            return "it was started with a seed"
    elif secret_hash(secret_from_seed(seed)).hex() != manifest.secret_hash:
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
    files, prints = folder.kept("files"), _fingerprints(entrants, request, manifest.plan, folder)
    upgraded = []
    for entrant, stored in zip(entrants, manifest.entrants, strict=True):
        name, given = entrant.name, entrant_to_json(entrant)
        for key in ("bot", "build"):
            if given[key] != stored[key]:
                return f"the {key} of {name} was {stored[key]}, and is now {given[key]}"
        if (entrant.archive and file_hash(entrant.archive)) != (manifest.archives or {}).get(name):
            return f"the file {entrant.archive or stored['archive']} has changed ({name})"
        if change := first_change(
            files[name], prints[name], sandboxed=manifest.plan.confines(name)
        ):
            if not is_built_in(entrant):
                return f"the file {change} ({name})"
            upgraded.append(name)
    if upgraded and not folder.published_secret():
        notify(
            "azul-arena has changed since this tournament began, so its built-in bots, such as"
            f" {upgraded[0]}, may play otherwise from here on"
        )
    return None
