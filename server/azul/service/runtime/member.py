"""One server of a group, as a child process: both the child's program and the parent's handle."""

import asyncio
import json
import os
import pickle
import sys
from contextlib import suppress

from azul.service.config import Config, ServingError
from azul.service.runtime.logs import json_logs
from azul.service.runtime.process import run
from azul.service.runtime.server import Server

_SECONDS_TO_STOP = 30  # after draining; a server that is not stuck needs a few


class Member:
    """It can be started again after it has ended."""

    def __init__(self, config: Config, number: int, log_level: str) -> None:
        self.number = number
        self.metrics_address: str | None = None
        self._config, self._log_level = config, log_level
        self._process: asyncio.subprocess.Process | None = None

    async def start(self) -> None:
        """Returns once it serves, or raises `ServingError`."""
        pipe = asyncio.subprocess.PIPE
        try:
            process = self._process = await asyncio.create_subprocess_exec(
                sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe
            )
        except OSError as error:
            raise ServingError(f"cannot start a process: {error.strerror}") from None
        assert process.stdin is not None and process.stdout is not None
        # Through a pipe, because other users can read a command line, and the settings hold keys.
        process.stdin.write(pickle.dumps((self._config, self.number, self._log_level, os.getpid())))
        process.stdin.close()
        report = json.loads(await process.stdout.readline() or "{}")
        if "grpc" not in report:
            status = await process.wait()
            raise ServingError(report.get("error", f"a server ended with status {status}"))
        self.metrics_address = report["metrics"]

    async def ended(self) -> int:
        """Waits for its end, and returns its exit status."""
        assert self._process is not None
        return await self._process.wait()

    async def stop(self) -> None:
        if self._process is None:
            return
        with suppress(ProcessLookupError):
            self._process.terminate()
            try:
                await asyncio.wait_for(self.ended(), self._config.drain_seconds + _SECONDS_TO_STOP)
            except TimeoutError:
                self._process.kill()
                await self.ended()


def _serve() -> None:
    """Writes one line on stdout: the server's addresses, or why it can't start."""
    config, number, log_level, parent = pickle.load(sys.stdin.buffer)
    report = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # nobody reads stdout after that line

    def ready(server: Server) -> None:
        print(json.dumps(server.addresses), file=report)

    try:
        with json_logs(log_level, server=number):
            run(config, ready, parent)
    except ServingError as error:
        print(json.dumps({"error": str(error)}), file=report)
        sys.exit(1)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):  # Ctrl-C reaches the whole group, also while it starts
        _serve()
