"""A real PostgreSQL of the tests' own, on a loopback port and in a folder that is removed after.

A test that uses the fixture `postgres` or `database_url` must be marked slow.
"""

import asyncio
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

PASSWORD = "s3cret-of-the-tests"


def programs():
    """The folder of `initdb` and `pg_ctl`, which Debian keeps off the PATH."""
    if found := shutil.which("initdb"):
        return Path(found).resolve().parent
    return max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)


def as_its_user(*command):
    """PostgreSQL refuses to run as root. Not subprocess's own `user`, which forks in a way that
    gRPC's threads don't survive."""
    return [*(["setpriv", "--reuid", "postgres"] if os.geteuid() == 0 else []), *command]


class Postgres:
    def __init__(self, *settings, tls=False, env=None):
        """`env` has more variables for the database's processes."""
        self._folder = Path(tempfile.mkdtemp(prefix="azul-postgres-"))
        self._env = env or {}
        self._numbers = itertools.count()
        self._settings = settings
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        (self._folder / "password").write_text(PASSWORD)
        if os.geteuid() == 0:
            shutil.chown(self._folder, "postgres")
        self._run("initdb", "--no-sync", "-U", "azul", "-A", "md5", "--pwfile", "password", "data")
        if tls:
            self._settings += ("ssl=on",)
            self.certificate = self._folder / "data/server.crt"
            request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=db -keyout data/server.key"
            names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", self.certificate]
            command = as_its_user("openssl", *request.split(), *names)
            subprocess.run(command, cwd=self._folder, check=True, capture_output=True)
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()
        shutil.rmtree(self._folder)

    @property
    def pid(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def start(self):
        settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", *self._settings]
        options = " ".join([f"-p {self.port}", *(f"-c {setting}" for setting in settings)])
        self._run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def crash(self):
        """Stops it with no checkpoint, so that the next start has to recover."""
        if (self._folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "-D", "data", "-m", "immediate")

    def url(self, name="postgres", port=None):
        return f"postgresql://azul:{PASSWORD}@127.0.0.1:{port or self.port}/{name}"

    def new_database(self):
        name = f"test_{next(self._numbers)}"
        sql(self.url(), f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        variables = [f"{name}={value}" for name, value in self._env.items()]
        command = as_its_user("env", *variables, programs() / program, *arguments)
        subprocess.run(command, cwd=self._folder, check=True, stdout=subprocess.DEVNULL)


def sql(url, statement, *values):
    import asyncpg

    async def run():
        connection = await asyncpg.connect(url)
        try:
            return [tuple(row) for row in await connection.fetch(statement, *values)]
        finally:
            await connection.close()

    return asyncio.run(run())


def run_script(url, script):
    command = [programs() / "psql", "-q", "-v", "ON_ERROR_STOP=1", url]
    subprocess.run(command, input=script, text=True, check=True, stdout=subprocess.DEVNULL)


def require_postgres():
    if programs() is None and not os.environ.get("CI"):
        pytest.skip("it needs PostgreSQL")


@pytest.fixture(scope="session")
def postgres():
    require_postgres()
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()
