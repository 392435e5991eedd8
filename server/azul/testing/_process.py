"""Runs `azul serve` as a child process. Every pytest run loads this, so it imports little."""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from azul_client import Client


class ServerError(RuntimeError):
    """The server did not start. The message ends with its log."""


class ServerProcess:
    """A server on free loopback ports, running once this is made. It ends with this process.

    `flags` go to `azul serve`. Matches are kept in the folder `data`, in the PostgreSQL at the
    URL `database`, or else in memory. `AZUL_*` variables of this process are not passed on; `env`
    adds variables.
    """

    address: str
    http_address: str | None

    def __init__(
        self,
        *flags: object,
        data: str | os.PathLike[str] | None = None,
        database: str | None = None,
        test_mode: bool = True,
        http: bool = False,
        env: Mapping[str, str] | None = None,
        timeout: float = 60.0,
    ) -> None:
        self._command = [sys.executable, "-m", "azul", "serve", "--json", "--exit-with-parent"]
        self._command += [] if data is None else ["--data", os.fspath(data)]
        self._command += [] if database is None else ["--database", database]
        self._command += ["--memory"] if data is None and database is None else []
        self._command += ["--test-mode"] if test_mode else []
        self._flags = [str(flag) for flag in flags]
        self._ports = ["--port", "0", *(["--http-port", "0"] if http else [])]
        self._env = {k: v for k, v in os.environ.items() if not k.startswith("AZUL_")}
        self._env.update(env or {})
        self._timeout = timeout
        self._folder = tempfile.TemporaryDirectory(prefix="azul-server-")
        self._log = Path(self._folder.name, "log")
        self._process: subprocess.Popen[bytes] | None = None
        try:
            self.start()
        except BaseException:
            self._folder.cleanup()
            raise

    def __str__(self) -> str:
        return self.address

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def pid(self) -> int:
        assert self._process is not None
        return self._process.pid

    @property
    def log(self) -> str:
        """What the server has written to stderr, over all its runs."""
        return self._log.read_text("utf-8", errors="replace")

    def client(self, **options: Any) -> "Client":
        """A new `azul_client.Client` for this server, by default with its API key."""
        from azul_client import Client

        words = [word for flag in self._flags for word in flag.split("=", flag.startswith("--"))]
        keys = [key for flag, key in pairwise(words) if flag == "--api-key"]
        options.setdefault("api_key", keys[-1] if keys else self._env.get("AZUL_API_KEY"))
        return Client(self.address, **options)

    def start(self) -> None:
        """Starts a server that was stopped or killed, on the ports that it had."""
        if self._process is not None and self._process.poll() is None:
            raise ServerError("the server is running already")
        with self._log.open("ab") as log:
            self._process = subprocess.Popen(
                [*self._command, *self._ports, *self._flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=self._env,
            )
        try:
            ready = self._read_ready_line(self._process)
        except BaseException:
            self.kill()
            raise
        self.address, self.http_address = ready["grpc"], ready.get("http")
        for flag, address in (("--port", self.address), ("--http-port", self.http_address)):
            if flag in self._ports and (port := str(address).rpartition(":")[2]).isdecimal():
                self._ports[self._ports.index(flag) + 1] = port

    def stop(self) -> int:
        """Asks the server to drain and exit, as SIGTERM does, and returns its exit status."""
        assert self._process is not None
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(self._timeout)
        self.kill()
        return self._process.returncode

    def kill(self) -> None:
        """Ends the server at once, as `kill -9` does."""
        assert self._process is not None and self._process.stdin is not None
        self._process.kill()
        self._process.wait()
        self._process.stdin.close()

    def restart(self) -> None:
        """Kills the server and starts it again. Matches go on if it has a `data` folder."""
        self.kill()
        self.start()

    def close(self) -> None:
        """Stops the server, and removes its log."""
        self.stop()
        self._folder.cleanup()

    def _read_ready_line(self, process: subprocess.Popen[bytes]) -> dict[str, Any]:
        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

        def read() -> None:
            assert process.stdout is not None
            with process.stdout:
                lines.put(process.stdout.readline())
                for _ in process.stdout:  # so that the server never blocks on a full pipe
                    pass

        threading.Thread(target=read, daemon=True).start()
        try:
            ready: dict[str, Any] = json.loads(lines.get(timeout=self._timeout))
        except queue.Empty:
            problem = f"was not ready within {self._timeout:g} s"
        except ValueError:
            problem = "did not start"
        else:
            return ready
        raise ServerError(f"the server {problem}:\n{self.log[-4000:]}".strip())
