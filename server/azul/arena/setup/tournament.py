"""Opens a tournament: builds and records a new one, or checks that a stored one is the same."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from azul.arena.results.folder import Folder, Manifest
from azul.arena.setup.field import REMOTE, Field, entrant_to_json, fingerprint, first_change
from azul.arena.setup.plan import Plan, Size, TournamentError
from azul.players.entrants.build import BuildError, build
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import new_secret, secret_from_seed, secret_hash

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Request:
    """What the organizer asks for. The plan is not sized yet, since a build may fail."""

    field: Field
    plan: Plan
    size: Size
    name: str = "Tournament"
    seed: int | None = None
    file: Path | None = None

    @property
    def entrants(self) -> list[Entrant]:
        return with_distinct_names(self.field.entrants)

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
            rounded = per_pair - per_pair % -plan.seats
            notify(f"{per_pair:,} games a pair can't be balanced, so there will be {rounded:,}")
        return plan


@dataclass(frozen=True)
class Tournament:
    """A tournament whose folder is locked and ready for its next game."""

    folder: Folder
    manifest: Manifest
    entrants: list[Entrant]
    sandbox: Sandbox | None

    @property
    def remote(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.spec == REMOTE]


def sandbox_for(plan: Plan, entrants: list[Entrant], *hidden: Path) -> Sandbox | None:
    if plan.sandbox is None:
        return None
    sandbox = Sandbox(memory_mb=plan.sandbox["memory_mb"], processes=plan.sandbox["processes"])
    sandbox.require()
    return sandbox.hiding(entrants, *hidden)


def open_tournament(folder: Folder, request: Request, notify: Notify) -> Tournament:
    """The caller holds the folder's lock."""
    hidden = [path.resolve() for path in (folder.path, request.file) if path]
    sandbox = sandbox_for(request.plan, request.entrants, *hidden)
    if folder.started:
        manifest = folder.manifest()
        entrants = [e for e in request.entrants if e.name not in manifest.excluded]
        if change := _first_difference(folder, manifest, request, entrants):
            raise TournamentError(
                f"{folder.path} holds a different tournament: {change}."
                " Undo that to resume, or choose another --out"
            )
        return Tournament(folder, manifest, entrants, sandbox)
    excluded = request.field.excluded | _build_all(request.entrants, sandbox, notify)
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
    manifest = Manifest(
        request.name,
        request.sized(len(entrants), notify),
        [entrant_to_json(entrant) for entrant in entrants],
        excluded,
        secret_hash(secret).hex(),
        request.seed is not None,
        str(Path.cwd()),
    )
    files = {entrant.name: _files(entrant, request, folder) for entrant in entrants}
    folder.create(manifest, secret, files)
    return Tournament(folder, manifest, entrants, sandbox)


def _files(entrant: Entrant, request: Request, folder: Folder) -> dict[str, str]:
    sandboxed = request.plan.sandbox is not None
    return fingerprint(entrant, request.field.base, folder.path, sandboxed=sandboxed)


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
    return {e.name: why for e in entrants if (why := failures.get((e.workplace, e.build)))}


def _first_difference(
    folder: Folder, manifest: Manifest, request: Request, entrants: list[Entrant]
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
    files = folder.kept("files")
    for entrant, stored in zip(entrants, manifest.entrants, strict=True):
        given = entrant_to_json(entrant)
        for key in ("bot", "build"):
            if given[key] != stored[key]:
                return f"the {key} of {entrant.name} was {stored[key]}, and is now {given[key]}"
        prints = _files(entrant, request, folder)
        # Only in the sandbox is it sure that a new file is not the bot's own work.
        if change := first_change(files[entrant.name], prints, strict=bool(then["sandbox"])):
            return f"the file {change} ({entrant.name})"
    return None
