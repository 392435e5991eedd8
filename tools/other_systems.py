"""Installs a wheel for another system, and gives the command that runs its Python on this one."""

from pathlib import Path, PureWindowsPath

from release import DOWNLOADS, SYSTEMS, UV, python_of, run

VERSION = "3.11"  # later versions call functions that Wine 8 lacks


def on_windows(wheel: Path, *packages: str) -> list[str]:
    python, prefix = python_of(SYSTEMS["windows"], VERSION), DOWNLOADS / "wine"
    _install(python / "Lib" / "site-packages", "windows", wheel, *packages)
    settings = {
        "WINEPREFIX": prefix,
        "WINEDEBUG": "-all",
        # numpy needs Microsoft's own C library. A crash must not open a debugger and wait.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
        "WINEPATH": f"{_in_wine(python)};{_in_wine(python / 'Library' / 'bin')}",
        "PYTHONDONTWRITEBYTECODE": "",  # each of many processes would compile every module again
    }
    wine = ["env", *(f"{name}={value}" for name, value in settings.items()), "wine"]
    if not prefix.exists():
        run(*wine, "winecfg", "-v", "win10")
    return [*wine, str(python / "python.exe")]


def on_arm(wheel: Path) -> list[str]:
    python = python_of(SYSTEMS["linux-arm64"], VERSION)
    _install(python / "lib" / f"python{VERSION}" / "site-packages", "aarch64-manylinux_2_28", wheel)
    # Python takes this script for itself, so the processes that it starts run under QEMU too.
    script = python / "bin" / "python-under-qemu"
    qemu = 'qemu-aarch64 -L /usr/aarch64-linux-gnu -0 "$0"'
    script.write_text(f'#!/bin/sh\nexec {qemu} "${{0%/*}}/python" "$@"\n', "utf-8")
    script.chmod(0o755)
    return [str(script)]


def _install(folder: Path, platform: str, *packages: object) -> None:
    """By uv, since pip would choose the dependencies that this machine's system needs."""
    where = "--target", folder, "--python-platform", platform, "--python-version", VERSION
    how = "--only-binary=:all:", "--constraints=constraints.txt", "--reinstall-package=azul-arena"
    run(*UV, "pip", "install", *where, *how, *packages)


def _in_wine(path: Path) -> str:
    """Wine shows this machine's files as the drive Z."""
    return str(PureWindowsPath("Z:", path))
