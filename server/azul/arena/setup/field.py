"""The field: who has entered, and what of theirs is remembered, so that a change is noticed."""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from azul.arena.results.folder import MANIFEST as TOURNAMENT_MANIFEST
from azul.players.entrants.entrant import MANIFEST, Entrant, locate, no_manifest
from azul.players.entrants.walk import walk
from azul.players.plugins import registry
from azul.players.plugins.spec import CommandSpec, PluginSpec, SpecError, parse_spec
from azul.rules import check_name

REMOTE = PluginSpec("remote")
_NOT_CODE = {".git", "__pycache__"}


@dataclass
class Field:
    """`excluded` maps a name to the reason. `base` is a folder that the entrants only share.

    `skipped` holds the files of a folder of entrants that may have been meant as entries.
    """

    entrants: list[Entrant] = field(default_factory=list)
    excluded: dict[str, str] = field(default_factory=dict)
    base: Path | None = None
    skipped: list[str] = field(default_factory=list)

    def enter(self, text: str) -> None:
        """Takes a bot, `remote:NAME`, an entrant's folder, or a folder of entrants."""
        if remote := remote_entrant(text):
            self.entrants.append(remote)
        elif _holds_entrants(text):
            self.enter_all(Path(text))
        else:
            entrant = Entrant.parse(text)
            entrant.verify()
            self.entrants.append(entrant)

    def enter_all(self, folder: Path) -> None:
        """Takes each folder and `.py` file in it. One that can't be read excludes only itself."""
        before = len(self.entrants)
        for path in sorted(folder.iterdir()):
            if path.name.startswith((".", "_")) or holds_results(path):
                continue
            try:
                if path.is_dir() and not os.path.lexists(path / MANIFEST):
                    raise no_manifest(path)
                if path.is_dir() or path.suffix.lower() == ".py":
                    self.entrants.append(_entry(path))
                elif path.suffix.lower() not in (".md", ".toml", ".txt"):
                    self.skipped.append(path.name)
            except SpecError as error:
                # With its slash, the folder ada/ can't take the entrant ada.py out with it.
                self.excluded[path.name + "/" * path.is_dir()] = str(error)
        if len(self.entrants) == before:
            raise SpecError(
                f"{folder} holds no entrant: no .py file, and no folder with {MANIFEST}"
            )


def holds_results(path: Path) -> bool:
    """Whether it is a tournament's folder, and not an entrant's whose build wrote such a file."""
    return os.path.lexists(path / TOURNAMENT_MANIFEST) and not os.path.lexists(path / MANIFEST)


def remote_entrant(text: str) -> Entrant | None:
    kind, colon, name = (part.strip() for part in text.partition(":"))
    return Entrant(named(name if colon else kind), REMOTE) if kind.lower() == REMOTE.name else None


def named(name: str) -> str:
    try:
        return check_name(name)
    except ValueError as error:
        raise SpecError(f"{name[:80]!r} can't name an entrant: {error}") from None


def entrant_to_json(entrant: Entrant) -> dict[str, Any]:
    return {
        "name": entrant.name,
        "bot": str(entrant.spec),
        "folder": str(entrant.folder) if entrant.folder else None,
        "build": entrant.build,
    }


def entrant_from_json(data: dict[str, Any]) -> Entrant:
    folder = Path(data["folder"]) if data["folder"] else None
    return Entrant(data["name"], parse_spec(data["bot"]), folder, data["build"])


def fingerprint(
    entrant: Entrant, base: Path | None, out: Path, *, sandboxed: bool = False
) -> dict[str, str]:
    """The SHA-256 hash of each file that the entrant's play is known to depend on."""
    root, paths = entrant.workplace, set[Path]()
    if isinstance(entrant.spec, PluginSpec):
        if entrant.spec != REMOTE:
            root, paths = _plugin_files(entrant.spec, out)
    else:
        words = entrant.spec.argv if isinstance(entrant.spec, CommandSpec) else [str(entrant.file)]
        # The sandbox shows it nothing outside its folder, whatever it names there.
        within = root if sandboxed and entrant.folder else Path(root.anchor)
        for path in map(root.joinpath, words):
            paths.update(_with_imports(path, within))
        if entrant.folder is not None and (root != base or (root / MANIFEST).exists()):
            paths.update(_walk(root, out))
    return {os.path.relpath(path, root): _hash(path) for path in sorted(paths)}


def first_change(then: dict[str, str], now: dict[str, str], *, strict: bool) -> str | None:
    """Compares fingerprints. New files count only if `strict`, since a bot may keep a log."""
    for path in sorted(then.keys() | now.keys() if strict else then):
        if then.get(path) != now.get(path):
            what = "is new" if path not in then else "has changed" if path in now else "is gone"
            return f"{path} {what}"
    return None


def change_since(entrant: Entrant, then: dict[str, str]) -> str | None:
    """The first file of a fingerprint that is no longer the same. Plugins are not looked at."""
    if isinstance(entrant.spec, PluginSpec):
        return None
    paths = {name: entrant.workplace / name for name in then}
    now = {name: _hash(path) for name, path in paths.items() if path.is_file()}
    return first_change(then, now, strict=False)


def _entry(path: Path) -> Entrant:
    if path.is_dir():
        entrant = Entrant.from_folder(path)
    else:
        entrant = Entrant.parse(str(locate(path, Path())))
    entrant.verify()
    return entrant


def _holds_entrants(text: str) -> bool:
    # By os.path, since Path raises on a word that is too long to be a file's name.
    if not os.path.isdir(text) or (Path(text) / MANIFEST).exists():  # noqa: PTH112
        return False
    return text.lower() not in registry.installed().bots


def _plugin_files(spec: PluginSpec, out: Path) -> tuple[Path, set[Path]]:
    factory = registry.describe(spec).factory
    package = getattr(factory, "func", factory).__module__.partition(".")[0]
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    if file.stem == "__init__":
        files = set(_walk(file.parent, out))
        # What is compiled from a source beside it differs from one machine to the next.
        built = {p for p in files if p.suffix == ".so"}
        built = {p for p in built if p.with_name(p.name.partition(".")[0] + ".py") in files}
        return file.parent.parent, files - built
    return file.parent, {file} if file.is_file() else set()


def _walk(root: Path, out: Path) -> Iterator[Path]:
    results = str(out.resolve())
    entries = walk(root, skip=lambda folder: folder.name in _NOT_CODE or folder.path == results)
    # A link may point at anything, and a pipe would never end.
    return (Path(entry) for entry in entries if entry.is_file(follow_symlinks=False))


def _with_imports(file: Path, within: Path) -> set[Path]:
    """A file and, if it is Python, the modules beside it that it imports."""
    found, waiting, modules = set[Path](), [file], set[str]()
    while waiting:
        path = waiting.pop()
        if not os.path.isfile(path) or not path.resolve().is_relative_to(within):  # noqa: PTH113
            continue
        found.add(path)
        for module in _imports(path) - modules:
            modules.add(module)
            waiting.append(file.parent / f"{module}.py")
            if locate(module, file.parent).is_relative_to(within):
                package = walk(file.parent / module)
                waiting += (Path(entry) for entry in package if entry.name.endswith(".py"))
    return found


def _imports(path: Path) -> set[str]:
    if path.suffix != ".py" or path.stat().st_size > 1 << 20:
        return set()
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError, RecursionError, MemoryError, OSError):
        return set()  # it will forfeit its games
    modules = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    modules += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module]
    return {module.partition(".")[0] for module in modules}


def _hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return str(error.strerror)
