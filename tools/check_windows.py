"""Runs tests with Windows' own Python, under Wine: python tools/check_windows.py [ARGUMENTS].

The arguments are pytest's. It needs Wine and micromamba, and keeps what it installs in
build/windows. That Python imports the working tree as it is, so nothing is compiled.
"""

import os
import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path, PureWindowsPath

ROOT = Path(__file__).resolve().parent.parent
HOME = ROOT / "build" / "windows"
PYTHON = HOME / "python"
PACKAGES = PYTHON / "Lib" / "site-packages"
VERSION = "3.11"  # later versions call functions that Wine 8 lacks
SOURCES = ("server", "plugins", "clients/python", "clients/web")
TESTS = (
    "tests/players",
    "--ignore=tests/players/plugins/test_registry.py",  # it needs pip and setuptools
    "tests/service/test_overloaded_bots.py",
    "tests/arena/test_duels.py",
    "tests/arena/test_folders.py",
    "tests/arena/test_resuming.py",
    "tests/arena/test_tournaments.py",
)


def on_windows(path: Path) -> str:
    """Wine shows this machine's files as the drive Z."""
    return str(PureWindowsPath("Z:", path))


def environment() -> dict[str, str]:
    return os.environ | {
        "WINEPREFIX": str(HOME / "wine"),
        "WINEDEBUG": "-all",
        # numpy needs Microsoft's own C library. A crash must not open a debugger and wait.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
        "WINEPATH": f"{on_windows(PYTHON)};{on_windows(PYTHON / 'Library' / 'bin')}",
        "PYTHONPYCACHEPREFIX": on_windows(HOME / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",  # each of many processes would compile every module again
    }


def install_python() -> None:
    HOME.mkdir(parents=True, exist_ok=True)
    create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(PYTHON)]
    create += ["--platform", "win-64", "--channel", "conda-forge", f"python={VERSION}"]
    subprocess.run(create, check=True)
    configure = ["wine", "winecfg", "-v", "win10"]
    subprocess.run(configure, env=environment(), stderr=subprocess.DEVNULL, check=True)


def install_packages() -> None:
    """By uv, since pip would choose the dependencies that this machine's system needs."""
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--target", str(PACKAGES)]
    install += ["--python-platform", "windows", "--python-version", VERSION, "--only-binary=:all:"]
    install += ["--constraints", "constraints.txt", "--requirements", "pyproject.toml"]
    subprocess.run([*install, "hypothesis", "pytest", "pytest-timeout"], cwd=ROOT, check=True)
    paths = "".join(f"{on_windows(ROOT / source)}\n" for source in SOURCES)
    (PACKAGES / "azul_arena.pth").write_text(paths)
    project = distribution("azul-arena")
    metadata = PACKAGES / f"azul_arena-{project.version}.dist-info"
    metadata.mkdir(exist_ok=True)
    for name in ("METADATA", "entry_points.txt"):
        (metadata / name).write_text(project.read_text(name) or "", encoding="utf-8")


def run_tests(arguments: list[str]) -> int:
    """Through pipes, since under Wine Python fails to start if its stdout is a plain file."""
    command = ["wine", str(PYTHON / "python.exe"), "-m", "pytest", "-q", *arguments]
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    with subprocess.Popen(
        command, cwd=ROOT, env=environment(), stdin=pipe, stdout=pipe, stderr=merged
    ) as tests:
        assert tests.stdout is not None
        while output := os.read(tests.stdout.fileno(), 4096):
            os.write(sys.stdout.fileno(), output)
    return tests.returncode


def main() -> None:
    for program in ("wine", "micromamba"):
        if shutil.which(program) is None:
            sys.exit(f"This check needs {program}: see docs/bots/writing.md.")
    if not (HOME / "wine").exists():
        install_python()
    install_packages()
    sys.exit(run_tests(sys.argv[1:] or list(TESTS)))


if __name__ == "__main__":
    main()
