"""Checks the files that `make release` left in dist/, as far as one Linux machine can."""

import json
import os
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

from check_install import require, use
from other_systems import VERSION, on_arm, on_windows
from release import DIST, SYSTEMS, UV, python_of, require_tools, run

MOST_MEGABYTES = 130
MACH_O_FOR_ARM64 = bytes.fromhex("cffaedfe0c000001")
# Each of the champion's two searches, the second of which uses floating point.
GAMES = [["champion:nodes=3000"] * seats for seats in (2, 4)]


def wheel_for(system: str) -> Path:
    found = list(DIST.glob(f"*-cp{VERSION.replace('.', '')}-{SYSTEMS[system].wheel_tag}.whl"))
    require(found, f"dist/ has the wheel for {system}: run make release PYTHONS={VERSION}")
    return found[0]


def install_and_serve(folder: Path) -> Path:
    """With an empty cache and no compiler. Returns the new environment's bin folder."""
    python = python_of(SYSTEMS["linux-x64"], VERSION) / "bin" / "python"
    began = time.monotonic()
    run(*UV, "venv", "--python", python, folder)
    install = "pip", "install", "--no-cache", "--only-binary=:all:", "--python", folder
    run(*UV, *install, wheel_for("linux-x64"))
    size = sum(path.lstat().st_size for path in folder.rglob("*")) / 1e6
    serve = [folder / "bin" / "azul", "serve", "--test-mode", "--port=0", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        ready = server.stdout.readline()
        server.terminate()
    require(json.loads(ready)["grpc"], "a server starts")
    print(f"From nothing to a server: {time.monotonic() - began:.1f} s and {size:.0f} MB")
    require(size < MOST_MEGABYTES, f"an install is under {MOST_MEGABYTES} MB")
    return folder / "bin"


def seeded_games(python: list[str]) -> list[bytes]:
    run(*python, "-c", "from azul.rules import COMPILED; assert COMPILED", cwd=Path.cwd())
    records = []
    for bots in GAMES:
        run(*python, "-m", "azul", "match", *bots, "--seed=7", "--record=game.txt", cwd=Path.cwd())
        records.append(Path("game.txt").read_bytes())
        Path("game.txt").unlink()
    return records


def inspect_wheels() -> None:
    for wheel in DIST.glob("*.whl"):
        with zipfile.ZipFile(wheel) as files:
            names = [name for name in files.namelist() if name.endswith((".so", ".pyd"))]
            modules = list(map(files.read, names))
        require(modules, f"{wheel.name} is compiled")
        for folder in (Path.home(), DIST.parent):
            require(all(bytes(folder) + b"/" not in it for it in modules), f"none names {folder}")
        if "macosx" in wheel.name:
            require(all(it.startswith(MACH_O_FOR_ARM64) for it in modules), "a Mac's is for ARM64")


def main() -> None:
    require_tools("micromamba", "wine", "qemu-aarch64")
    wheels = {name: wheel_for(name) for name in SYSTEMS}
    run("sha256sum", "--check", "SHA256SUMS", cwd=DIST)
    inspect_wheels()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        programs = install_and_serve(Path(scratch, "environment"))
        use(programs, compiled=True, extras=False)
        here = seeded_games([str(programs / "python")])
        require(seeded_games(on_windows(wheels["windows"])) == here, "Windows plays the same")
        require(seeded_games(on_arm(wheels["linux-arm64"])) == here, "ARM64 plays the same")
    print("The champion's seeded games have the same bytes on Linux, Windows and ARM64.")


if __name__ == "__main__":
    main()
