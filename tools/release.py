"""Writes a release's files to dist/: python tools/release.py [PYTHON…], such as 3.11.

One Linux machine builds for every system. zig is the C compiler, and each system's headers come
from conda-forge's Python. What is downloaded stays in build/release. Nothing is published.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from azul import __version__

ROOT = Path(__file__).resolve().parent.parent
DIST = ROOT / "dist"
DOWNLOADS = ROOT / "build" / "release"
UV = [sys.executable, "-m", "uv"]
TOOLS = {
    "micromamba": "micromamba, from https://mamba.readthedocs.io",
    "npm": "Node.js 20 or later",
    "mvn": "Maven and a JDK, as in: apt-get install maven default-jdk",
    "cargo": "Rust, from https://rustup.rs",
    "wine": "Wine, as in: apt-get install wine wine64",
    "qemu-aarch64": "QEMU, as in: apt-get install qemu-user libstdc++6-arm64-cross",
}
# mypyc makes warnings errors, and its own C draws some on Windows. Without the last flag, ARM would
# round some sums differently, and seeded games would differ.
C_FLAGS = "-w -DNDEBUG -fwrapv -fno-strict-aliasing -ffp-contract=off"


@dataclass(frozen=True)
class System:
    wheel_tag: str
    conda: str
    zig: str
    suffix: str  # of a compiled module's file, where {} is as 311
    linking: str = ""


SYSTEMS = {
    "linux-x64": System(
        "manylinux_2_17_x86_64",
        "linux-64",
        "x86_64-linux-gnu.2.17",
        ".cpython-{}-x86_64-linux-gnu.so",
    ),
    "linux-arm64": System(
        "manylinux_2_17_aarch64",
        "linux-aarch64",
        "aarch64-linux-gnu.2.17",
        ".cpython-{}-aarch64-linux-gnu.so",
    ),
    "windows": System("win_amd64", "win-64", "x86_64-windows-gnu", ".cp{}-win_amd64.pyd"),
    "macos": System(
        "macosx_11_0_arm64",
        "osx-arm64",
        "aarch64-macos.11.0",
        ".cpython-{}-darwin.so",
        # The install name would otherwise be a path on the machine that built it.
        "-undefined dynamic_lookup -install_name azul",
    ),
}


def run(*command: object, cwd: Path = ROOT, env: dict[str, str] | None = None) -> str:
    words = list(map(str, command))
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{shlex.join(words)} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def require_tools(*programs: str) -> None:
    if sys.platform != "linux":
        sys.exit("A release is built on Linux.")
    if missing := [TOOLS[program] for program in programs if not shutil.which(program)]:
        sys.exit("\n  ".join(["Install these first:", *missing]))


def supported_pythons() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    prefix = "Programming Language :: Python :: "
    return [line.removeprefix(prefix) for line in project["classifiers"] if line.startswith(prefix)]


def python_of(system: System, version: str) -> Path:
    """The folder of that system's Python."""
    folder = DOWNLOADS / f"{system.conda}-{version}"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        where = ["--prefix", folder, "--platform", system.conda, "--channel", "conda-forge"]
        run("micromamba", "create", "--quiet", "--yes", *where, f"python={version}")
        (folder / "complete").touch()
    return folder


def build_sdist(out: Path) -> Path:
    run(*UV, "build", "--sdist", "--python", sys.executable, "--out-dir", out)
    return out / f"azul_arena-{__version__}.tar.gz"


def build_wheel(sdist: Path, system: System, version: str, out: Path) -> Path:
    """mypyc writes C for the version of Python that runs it, so this machine's runs the build."""
    digits, python = version.replace(".", ""), python_of(system, version)
    compiler = shlex.join([sys.executable, "-m", "ziglang", "cc", "-target", system.zig])
    headers, libraries = python / "include" / f"python{version}", ""
    if system is SYSTEMS["windows"]:
        headers = python / "include"
        libraries = shlex.quote(str(python / "libs" / f"python{digits}.lib"))
    env = {
        "AZUL_REQUIRE_COMPILED": "1",
        "CC": compiler,
        "CFLAGS": f"{C_FLAGS} -I{shlex.quote(str(headers))}",
        "LDSHARED": f"{compiler} -shared -s {system.linking} {libraries}",
        "SETUPTOOLS_EXT_SUFFIX": system.suffix.format(digits),
    }
    here = python_of(SYSTEMS["linux-x64"], version) / "bin" / "python"
    tag = f"--config-setting=--build-option=--plat-name={system.wheel_tag}"
    run(*UV, "build", "--wheel", "--python", here, tag, "--out-dir", out, sdist, env=env)
    return out / f"azul_arena-{__version__}-cp{digits}-cp{digits}-{system.wheel_tag}.whl"


def pack_clients(out: Path) -> None:
    typescript, java, rust = (ROOT / "clients" / name for name in ("typescript", "java", "rust"))
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=typescript)
    run("npm", "pack", "--pack-destination", out, cwd=typescript)
    run("mvn", "--batch-mode", "--quiet", "package", "-DskipTests", cwd=java)
    shutil.copy(java / "target" / f"azul-client-{__version__}.jar", out)
    shutil.copy(java / "pom.xml", out / f"azul-client-{__version__}.pom")
    run("cargo", "package", "--no-verify", "--allow-dirty", "--target-dir", "target", cwd=rust)
    shutil.copy(rust / "target" / "package" / f"azul-client-{__version__}.crate", out)


def write_checksums(folder: Path) -> None:
    """In the form that `sha256sum --check SHA256SUMS` reads."""
    files = sorted(folder.iterdir())
    lines = [f"{hashlib.sha256(file.read_bytes()).hexdigest()}  {file.name}\n" for file in files]
    (folder / "SHA256SUMS").write_text("".join(lines), "utf-8")


def main() -> None:
    versions = sys.argv[1:] or supported_pythons()
    if not set(versions) <= set(supported_pythons()):
        sys.exit(f"The Pythons that are supported are {', '.join(supported_pythons())}.")
    require_tools("micromamba", "npm", "mvn", "cargo")
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    # dist/ is replaced only by a whole release.
    with tempfile.TemporaryDirectory(dir=DOWNLOADS) as scratch:
        out = Path(scratch, "dist")
        sdist = build_sdist(out)
        pack_clients(out)
        wheels = [(system, version) for version in versions for system in SYSTEMS.values()]
        for system, version in wheels:
            python_of(system, version)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for wheel in pool.map(lambda wanted: build_wheel(sdist, *wanted, out), wheels):
                print(wheel.name, flush=True)
        (out / ".gitignore").unlink()  # uv's
        write_checksums(out)
        shutil.rmtree(DIST, ignore_errors=True)
        out.rename(DIST)
    print(f"Release {__version__} is in {DIST.name}/.")


if __name__ == "__main__":
    main()
