"""Starts the servers that bench/server.py measures. Each gives its part of a job for load.js."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

LOAD = Path(__file__).with_name("server_load")
Job = dict[str, Any]


@contextmanager
def azul(python: str, flags: Sequence[str]) -> Iterator[Job]:
    """One server on SQLite, from the installation that this Python has."""
    with tempfile.TemporaryDirectory() as data:
        place = [] if "--memory" in flags else ["--data", data]
        with _serve(python, [*place, *flags]) as server:
            yield {"servers": [server]}


@contextmanager
def azul_on_postgres(python: str, flags: Sequence[str], servers: int) -> Iterator[Job]:
    with postgres() as (url, pid), ExitStack() as stack:
        flags = ["--database", url, *flags]
        started = [stack.enter_context(_serve(python, flags)) for _ in range(servers)]
        yield {"servers": started, "databasePid": pid}


@contextmanager
def boardgame_io(on_files: bool = False) -> Iterator[Job]:
    env = {"PATH": os.environ["PATH"], "NODE_ENV": "production"}
    with tempfile.TemporaryDirectory() as folder:
        command = ["node", str(LOAD / "baseline_server.js"), *([folder] if on_files else [])]
        with _running(command, env) as (address, pid):
            yield {"servers": [{"address": address, "pid": pid}], "way": "baseline"}


def install_load() -> None:
    if not (LOAD / "node_modules/node-persist").exists():
        install = ["npm", "install", "--no-package-lock", "--ignore-scripts", "--silent"]
        subprocess.run(install, cwd=LOAD, check=True)


@contextmanager
def _serve(python: str, flags: Sequence[str]) -> Iterator[Job]:
    command = [python, "-P", "-m", "azul", "serve", "--json", "--exit-with-parent"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("AZUL_")}
    with _running([*command, "--port", "0", "--http-port", "0", *flags], env) as (line, pid):
        ready = json.loads(line)
        yield {"address": ready["grpc"], "http": ready["http"].removeprefix("http://"), "pid": pid}


@contextmanager
def _running(command: list[str], env: dict[str, str]) -> Iterator[tuple[str, int]]:
    """Gives the first line that a server prints, and its process id."""
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True, env=env
        ) as process,
    ):
        assert process.stdout is not None
        try:
            if not (line := process.stdout.readline().strip()):
                log.seek(0)
                raise SystemExit(f"a server did not start:\n{log.read()[-2000:]}")
            yield line, process.pid
        finally:
            process.kill()


@contextmanager
def postgres() -> Iterator[tuple[str, int]]:
    """A new PostgreSQL on loopback with its default settings, so each commit waits for the disk."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=""
    )
    if not found:
        raise SystemExit("this load needs PostgreSQL's pg_ctl")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*arguments: str) -> None:
            # Not subprocess's own `user`, which forks in a way that gRPC's threads don't survive.
            switch = ["setpriv", "--reuid", user] if user else []
            command = [*switch, found, "--silent", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, cwd=folder, check=True)

        pg_ctl("init", "-o", "--auth=trust --username=azul --no-sync")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}")
        try:
            pid = int(Path(folder, "data/postmaster.pid").read_text().split()[0])
            yield f"postgresql://azul@127.0.0.1:{port}/postgres", pid
        finally:
            pg_ctl("stop", "-m", "immediate")
