"""Remembers the files that an entrant plays with, so that a changed program is noticed."""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from azul.arena.setup.entry_list import REMOTE
from azul.players.entrants.entrant import MANIFEST, Entrant, locate
from azul.players.entrants.walk import walk
from azul.players.plugins import registry
from azul.players.plugins.spec import CommandSpec, PluginSpec

# The SHA-256 hash of each file, by its path from the entrant's folder.
Fingerprint = dict[str, str]

# Bytes of one entrant. A sparse file of a terabyte would otherwise hold up the tournament.
_MOST_HASHED = 2 * 2**30
_BYTES = " bytes"
_NOT_CODE = {".git", "__pycache__"}
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by looking at a folder
_LOG = re.compile(r"\.log(\.\d+)?$|(^|[/\\_.-])log\.txt$", re.IGNORECASE)
_CODE = re.compile(
    r"\.(py[cdw]?|[cm]?[jt]s|wasm|[ch](pp|c)?|rs|go|java|class|jar|kt|cs|rb|lua|jl|pl|php|r"
    r"|sh|bat|cmd|ps1|exe|dll|so|dylib)$",
    re.IGNORECASE,
)


def fingerprint(
    entrant: Entrant, base: Path | None, out: Path, *, sandboxed: bool = False
) -> Fingerprint:
    """The SHA-256 hash of each file that the entrant's play is known to depend on."""
    root, paths = entrant.workplace, set[Path]()
    if isinstance(entrant.spec, PluginSpec):
        root, paths = _plugin_files(entrant.spec, out)
    elif entrant.spec != REMOTE:
        words = entrant.spec.argv if isinstance(entrant.spec, CommandSpec) else [str(entrant.file)]
        # The sandbox shows it nothing outside its folder, whatever it names there.
        within = root if sandboxed and entrant.folder else Path(root.anchor)
        for path in map(root.joinpath, words):
            paths.update(_with_imports(path, within))
        if entrant.folder is not None and (root != base or (root / MANIFEST).exists()):
            paths.update(_walk(root, out))
    return _hashes({os.path.relpath(path, root): path for path in sorted(paths)})


def first_change(then: Fingerprint, now: Fingerprint, *, sandboxed: bool) -> str | None:
    """Compares fingerprints.

    Outside the sandbox a bot can write in its folder, so new files and logs do not count there.
    """
    for path in sorted(then.keys() | now.keys() if sandboxed else then):
        if Path(path).name in _LITTER or (not sandboxed and _LOG.search(path)):
            continue
        if _differ(then.get(path), now.get(path)):
            what = "is new" if path not in then else "has changed" if path in now else "is gone"
            return f"{path} {what}"
    return None


def change_since(entrant: Entrant, then: Fingerprint) -> str | None:
    """The first file of a fingerprint that is no longer the same. Plugins are not looked at."""
    if isinstance(entrant.spec, PluginSpec):
        return None
    paths = {name: entrant.workplace / name for name in then}
    now = _hashes({name: path for name, path in paths.items() if path.is_file()})
    return first_change(then, now, sandboxed=False)


def possible_output(entrant: Entrant, files: Fingerprint) -> dict[str, Path]:
    """Those of its files that a bot might write as it plays: all but its code and its command."""
    if isinstance(entrant.spec, PluginSpec):
        return {}
    root = entrant.workplace
    command = entrant.spec.argv[:2] if isinstance(entrant.spec, CommandSpec) else []
    program = {root / MANIFEST, *(root / word for word in command)}
    return {
        name: path
        for name in files
        if (path := root / name) not in program and not _CODE.search(name) and not _is_binary(path)
    }


def _is_binary(path: Path) -> bool:
    """A compiled program usually has no suffix."""
    return not path.suffix and os.access(path, os.X_OK)


def _plugin_files(spec: PluginSpec, out: Path) -> tuple[Path, set[Path]]:
    package = registry.describe(spec).package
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


def _hashes(paths: dict[str, Path]) -> Fingerprint:
    """The smallest files are hashed first. Past a limit, a file is known only by its size."""
    sizes = {name: _size(path) for name, path in paths.items()}
    smallest_first = sorted(sizes, key=sizes.__getitem__)
    totals = dict(zip(smallest_first, accumulate(sorted(sizes.values())), strict=True))
    return {
        name: file_hash(path) if totals[name] <= _MOST_HASHED else f"{sizes[name]}{_BYTES}"
        for name, path in paths.items()
    }


def _differ(then: str | None, now: str | None) -> bool:
    if then and now and then.endswith(_BYTES) != now.endswith(_BYTES):
        return False  # a size can't be compared with a hash
    return then != now


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return str(error.strerror)
