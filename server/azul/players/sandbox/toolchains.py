"""Finds the system's folders and the language runtimes that a sandbox must show, and no more."""

import os
import shutil
import site
import subprocess
import sys
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from azul.players.plugins import hooks
from azul.players.plugins.registry import OWN_DISTRIBUTION

SYSTEM = tuple(map(Path, ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")))
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")
_SETTINGS = ("alternatives", "ld.so.cache", "ld.so.conf*", "localtime", "java*", "crypto-policies")
# An installation's parts. Never the whole prefix, which may be ~/.local or ~/.cargo.
_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "pyvenv.cfg", "*-linux-gnu")
_GO_PARTS = ("src", "pkg", "go.env", "VERSION")
# What is on the PATH may be a version manager's shim, so the tool is asked where it really is.
_QUESTIONS = {
    "python3": (["-I", "-S", "-c", "import sys; print(sys.executable)"], ""),
    "node": (["-p", "process.execPath"], ""),
    "rustc": (["--print", "sysroot"], "bin/rustc"),
    "go": (["env", "GOROOT"], "bin/go"),
    "java": ([], ""),
    "c++": ([], ""),
}


def system_paths() -> list[Path]:
    settings = [path for pattern in _SETTINGS for path in Path("/etc").glob(pattern)]
    return [path for path in (*SYSTEM, *settings) if path.exists()]


def is_too_wide(folder: Path) -> bool:
    """Whether showing this folder would show much that is no part of any one bot or tool."""
    return folder in _wide_folders(os.environ.get("HOME"), os.environ.get("TMPDIR") or "/tmp")


@cache
def _wide_folders(home: str | None, temporary: str) -> frozenset[Path]:
    homes = [Path(home or "~").expanduser().resolve(), Path("/home"), Path("/root")]
    shared = [Path("/tmp"), Path("/var/tmp"), Path(temporary).resolve()]
    wide = (*homes, *shared, *SYSTEM, Path("/etc"))
    return frozenset(folder for path in wide for folder in (path, *path.parents))


def installation(program: Path) -> list[Path]:
    """What a program needs: its prefix's parts, and those of the program that it links to."""
    paths = []
    for path in dict.fromkeys((program, program.resolve())):
        prefix = path.parent.parent
        if path.parent.name != "bin" or is_too_wide(prefix):
            paths.append(path)
        else:
            parts = _PARTS + _GO_PARTS if path.name == "go" else _PARTS
            paths += [found for part in parts for found in prefix.glob(part)]
    return paths


@cache
def tools() -> tuple[Path, ...]:
    """The real program behind each language's command on the PATH."""
    found = []
    for name, (question, below) in _QUESTIONS.items():
        if (where := shutil.which(name)) is None:
            continue
        program = Path(where).absolute()
        if question and not program.resolve().is_relative_to("/usr"):
            try:
                # From the root, so that no entrant's files can choose the version.
                answer = subprocess.check_output(
                    [program, *question], cwd="/", stderr=subprocess.DEVNULL, timeout=30
                )
            except (OSError, subprocess.SubprocessError):
                continue
            program = Path(os.fsdecode(answer.strip()), below)
        found.append(program)
    return tuple(found)


@cache
def python_paths(with_plugins: bool) -> tuple[Path, ...]:
    """This interpreter and Azul Arena, wherever an editable install has left them."""
    paths = installation(Path(sys.executable))
    paths += [Path(sys.base_prefix, part) for part in ("lib", "lib64") if sys.base_prefix != "/usr"]
    paths += map(Path, site.getsitepackages() + user_site())
    names = {"azul", "azul_client"} | (_plugin_packages() if with_plugins else set())
    paths += _locations(names)
    if with_plugins:
        paths += map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    return tuple(p for p in paths if p.is_absolute() and p.exists() and not is_too_wide(p))


@cache
def built_in_bots() -> tuple[Path, ...]:
    """Each copy of the built-in bots, with their weights, that a sandbox might otherwise show."""
    names = _plugin_packages(OWN_DISTRIBUTION)
    paths = _locations(names)
    for python in (Path(sys.executable), *(tool for tool in tools() if "python" in tool.name)):
        for library in (path for path in installation(python) if path.name in ("lib", "lib64")):
            paths += [
                found for name in names for found in library.glob(f"python*/*-packages/{name}")
            ]
    return tuple({*paths, *(path.resolve() for path in paths)})


def _plugin_packages(distribution: str | None = None) -> set[str]:
    return {
        point.module.partition(".")[0]
        for point in entry_points(group=hooks.PROJECT)
        if distribution is None or (point.dist and point.dist.name == distribution)
    }


def _locations(packages: set[str]) -> list[Path]:
    specs = filter(None, map(find_spec, sorted(packages)))
    return [
        Path(p) for spec in specs for p in spec.submodule_search_locations or [spec.origin or ""]
    ]


def user_site() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
