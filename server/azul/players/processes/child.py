"""A child process behind a keeper: pipes that never block past a deadline, and a sure end."""

import marshal
import math
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from azul.players.processes.keeper import FORGET

_KEEPER = str(Path(__file__).with_name("keeper.py"))
_LONGEST_POLL = 3600.0


@dataclass
class Launch:
    """How to start a process. A limit of 0 is none. `held` is closed when the process is gone."""

    argv: Sequence[str]
    cwd: Path = Path()
    env: Mapping[str, str] | None = None
    pass_fds: Sequence[int] = ()
    max_output: int = 0
    max_memory: int = 0
    echo: bool = False  # copy its stderr to ours
    held: ExitStack = field(default_factory=ExitStack)


@dataclass(frozen=True)
class Exit:
    """How a process ended. `cause` is exit, asked, output or memory."""

    cause: str
    status: int | None
    stderr: str

    def __str__(self) -> str:
        if self.cause == "output":
            return "it wrote more to stderr than the limit"
        if self.cause == "memory":
            return "it used more memory than the limit"
        if self.cause == "asked" or self.status is None:
            return "it closed its stdout"
        if self.status < 0:
            return f"it was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        return f"it exited with status {self.status}"


class Child:
    """Deadlines are on the `monotonic` clock. Only `kill` may be called from another thread."""

    def __init__(self, launch: Launch) -> None:
        self._held = launch.held
        self._exit: Exit | None = None
        self._line, theirs = socket.socketpair()
        self._held.enter_context(self._line)
        numbers = (theirs.fileno(), launch.max_output, launch.max_memory, int(launch.echo))
        keeper = [sys.executable, "-I", "-S", _KEEPER, *map(str, numbers), str(launch.cwd)]
        try:
            with theirs:
                self._keeper = subprocess.Popen(
                    [*keeper, *launch.argv],
                    bufsize=0,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=None if launch.echo else subprocess.DEVNULL,
                    env=launch.env,
                    pass_fds=(theirs.fileno(), *launch.pass_fds),
                    start_new_session=True,  # out of reach of whatever kills our group
                )
        except BaseException:
            self._held.close()
            raise
        assert self._keeper.stdin and self._keeper.stdout
        self._stdin = self._held.enter_context(self._keeper.stdin)
        self._stdout = self._held.enter_context(self._keeper.stdout)
        os.set_blocking(self._stdin.fileno(), False)
        self._readable = _poller(self._stdout.fileno(), select.POLLIN)
        self._writable = _poller(self._stdin.fileno(), select.POLLOUT)
        self._line.setblocking(True)  # whatever `setdefaulttimeout` says
        self._group = int.from_bytes(self._line.recv(4, socket.MSG_WAITALL), "big")

    def write(self, data: bytes, deadline: float = math.inf) -> bool:
        """Returns False if the deadline passes. A closed pipe shows at the next `read`."""
        while data:
            try:
                data = data[os.write(self._stdin.fileno(), data) :]
            except BlockingIOError:
                if not _wait(self._writable, deadline):
                    return False
            except BrokenPipeError:
                break
        return True

    def read(self, deadline: float = math.inf) -> bytes | None:
        """Some output; empty at its end; None if there is none by the deadline.

        Output that is waiting is returned even after the deadline: it may be we who are late.
        """
        return os.read(self._stdout.fileno(), 1 << 16) if _wait(self._readable, deadline) else None

    def signal(self, number: int) -> None:
        """Signals the child's whole group."""
        if self._group:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, number)

    def forget_stderr(self) -> None:
        """Waits for the keeper, which could otherwise forget what the child writes next, too."""
        with suppress(OSError):
            self._line.send(FORGET)
            if self._line.recv(1, socket.MSG_PEEK) == FORGET:  # or else it is the last report
                self._line.recv(1)

    def kill(self) -> None:
        """Returns once the child and all that it started are gone."""
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
        self._keeper.wait()

    def stop(self, grace: float = 0.0) -> Exit:
        """Closes its stdin, kills what is left after `grace` seconds, and frees everything."""
        if self._exit is None:
            with self._held:
                try:
                    if grace:
                        self._stdin.close()
                        _wait(_poller(self._line.fileno(), select.POLLIN), monotonic() + grace)
                finally:
                    self.kill()
                    self._exit = Exit("exit", -signal.SIGKILL, "")  # if the keeper was killed
                with suppress(OSError, EOFError):
                    cause, status, tail = marshal.loads(self._line.recv(1 << 16))
                    self._exit = Exit(cause, status, tail.decode(errors="replace"))
        return self._exit


def _poller(fd: int, event: int) -> "select.poll":
    poller = select.poll()
    poller.register(fd, event)
    return poller


def _wait(poller: "select.poll", deadline: float) -> bool:
    while True:
        left = deadline - monotonic()
        if poller.poll(1000 * min(max(left, 0.0), _LONGEST_POLL)):
            return True
        if left <= 0:
            return False
