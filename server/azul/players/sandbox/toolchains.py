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
    homes = [Path("~").expanduser().resolve(), Path("/home"), Path("/root")]
    shared = [Path("/tmp"), Path("/var/tmp"), Path(os.environ.get("TMPDIR") or "/tmp").resolve()]
    return any(path.is_relative_to(folder) for path in (*homes, *shared, *SYSTEM, Path("/etc")))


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
    names = {"azul", "azul_client"} | {
        point.module.partition(".")[0]
        for point in entry_points(group=hooks.PROJECT)
        if with_plugins or (point.dist and point.dist.name == "azul-arena")
    }
    for spec in filter(None, map(find_spec, sorted(names))):
        paths += map(Path, spec.submodule_search_locations or [spec.origin or ""])
    if with_plugins:
        paths += map(Path, filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    return tuple(p for p in paths if p.is_absolute() and p.exists() and not is_too_wide(p))


def user_site() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
