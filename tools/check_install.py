"""Installs the last commit in each supported way, into an empty environment, and uses it there.

python tools/check_install.py [WAY…] [--python PYTHON]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WAYS = {
    "wheel": "a wheel, built from the source distribution",
    "sdist": "the source distribution",
    "git": "a git URL",
    "no-compiler": "a machine with no C compiler",
    "lowest": "the lowest versions of the dependencies, with every extra",
}


def run(*command: object, env: dict[str, str] | None = None, code: int = 0) -> tuple[str, str]:
    words = list(map(str, command))
    done = subprocess.run(words, capture_output=True, text=True, env={**os.environ, **(env or {})})
    if done.returncode != code:
        sys.exit(f"{' '.join(words)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout, done.stderr


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"Not so: {what}")


def lowest_versions() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    lines = project["dependencies"] + [line for e in extras if e != "dev" for line in extras[e]]
    return [re.sub(r">=([\d.]+)[^;]*", r"==\1", line) for line in lines]


def install(way: str, python: str, sdist: Path) -> Path:
    """Returns the new environment's bin folder."""
    run(python, "-m", "venv", way)
    pip = Path(way, "bin", "pip").absolute()
    if way in ("wheel", "lowest"):
        if not Path("wheels").exists():
            run(pip, "wheel", "--no-deps", "--no-cache-dir", "-w", "wheels", sdist)
        run(pip, "install", *Path("wheels").iterdir(), *(lowest_versions() * (way == "lowest")))
    elif way == "git":
        run(pip, "install", f"git+{ROOT.as_uri()}")
    else:
        missing = {"CC": "no-such-compiler"} if way == "no-compiler" else {}
        run(pip, "install", "--no-cache-dir", sdist, env=missing)
    return pip.parent


def use(bin_folder: Path, compiled: bool, extras: bool) -> None:
    azul = bin_folder / "azul"
    out, notices = run(azul, "match", "greedy", "champion:nodes=20", "--seed", 7, "--json")
    require(json.loads(out)["winners"], "a match has a winner")
    require(("not compiled" in notices) != compiled, "only an interpreted install says so")

    folder = bin_folder.parent / "tournament"
    file = bin_folder.parent / "cup.toml"
    file.write_text('[[entrant]]\nbot = "greedy"\n[[entrant]]\nbot = "random"\n', "utf-16")
    out, _ = run(azul, "tournament", file, "--games", 4, "--out", folder, "--json")
    require(json.loads(out)["standings"][0]["name"] == "greedy", "greedy wins a tournament")
    require((folder / "report.html").exists(), "a tournament writes its report")

    run(azul, "new-bot", bin_folder.parent / "starter", "--lang", "python")
    run(azul, "check", bin_folder.parent / "starter")
    if extras:
        run(bin_folder / "python", ROOT / "tools" / "use_extras.py")
    else:
        _, said = run(bin_folder / "python", "-c", "from azul.env import env", code=1)
        require("[env]" in said, "a missing extra says how to install it")

    serve = [azul, "serve", "--memory", "--test-mode", "--port", "0", "--http-port", "0", "--json"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout is not None
            addresses = json.loads(server.stdout.readline())
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            page = direct.open(f"http://{addresses['http']}/").read().decode()
            script = re.findall(r'<script[^>]* src="\.?/?([^"]+)"', page)[0]
            require(direct.open(f"http://{addresses['http']}/{script}").read(), "the table loads")
            run(azul, "conformance", "--server", addresses["grpc"])
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ways", nargs="*", help=f"of {', '.join(WAYS)}; all by default")
    parser.add_argument("--python", default=sys.executable, help="the Python to install for")
    arguments = parser.parse_args()
    require(set(arguments.ways) <= set(WAYS), f"the ways are among {', '.join(WAYS)}")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        run("git", "clone", ROOT, "clone")
        run(sys.executable, "-m", "build", "--sdist", "--no-isolation", "-o", "dist", "clone")
        sdist = next(Path("dist").absolute().iterdir())
        for way in arguments.ways or WAYS:
            use(
                install(way, arguments.python, sdist),
                compiled=way != "no-compiler",
                extras=way == "lowest",
            )
            print(f"Works: {WAYS[way]}", flush=True)


if __name__ == "__main__":
    main()
