"""Processes on Linux and macOS. Each child runs behind a keeper, which keeper.py describes."""

import marshal
import mmap
import os
import select
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from azul.players.processes.child import Child, Exit, Launch
from azul.players.processes.countdown import Countdown
from azul.players.processes.keeper import FORGET

assert sys.platform != "win32"

_KEEPER = str(Path(__file__).with_name("keeper.py"))


class PosixChild(Child):
    def __init__(self, launch: Launch) -> None:
        self._held = launch.held
        self._line, theirs = socket.socketpair()
        self._held.enter_context(self._line).setblocking(True)  # whatever the default timeout is
        numbers = (theirs.fileno(), launch.max_output, launch.max_memory, int(launch.echo))
        keeper = [sys.executable, "-I", "-S", _KEEPER, *map(str, numbers), str(launch.cwd)]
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
        assert self._keeper.stdin and self._keeper.stdout
        self._stdin = self._held.enter_context(self._keeper.stdin)
        self._stdout = self._held.enter_context(self._keeper.stdout)
        os.set_blocking(self._stdin.fileno(), False)
        self._readable = _poller(self._stdout.fileno(), select.POLLIN)
        self._writable = _poller(self._stdin.fileno(), select.POLLOUT)
        self._group = int.from_bytes(self._line.recv(4, socket.MSG_WAITALL))
        assert self._group, "the keeper did not start"

    def write(self, data: bytes, countdown: Countdown) -> bool:
        while data:
            try:
                data = data[os.write(self._stdin.fileno(), data) :]
            except BlockingIOError:
                if not _wait(self._writable, countdown):
                    return False
            except BrokenPipeError:
                break
        return True

    def read(self, seconds: float) -> bytes | None:
        return (
            os.read(self._stdout.fileno(), 1 << 16) if self._readable.poll(1000 * seconds) else None
        )

    def forget_stderr(self) -> None:
        """Waits for the keeper, which could otherwise forget what the child writes next, too."""
        with suppress(OSError):
            self._line.send(FORGET)
            if self._line.recv(1, socket.MSG_PEEK) == FORGET:  # or else it is the last report
                self._line.recv(1)

    def set_suspended(self, suspended: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that is dead
            os.killpg(self._group, signal.SIGSTOP if suspended else signal.SIGCONT)

    def kill(self) -> None:
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
        self._keeper.wait()

    def _await_exit(self, countdown: Countdown) -> None:
        self._stdin.close()
        _wait(_poller(self._line.fileno(), select.POLLIN), countdown)

    def _release(self) -> Exit:
        with self._held, suppress(OSError, EOFError):
            cause, status, tail = marshal.loads(self._line.recv(1 << 16))
            return Exit(cause, status, tail.decode(errors="replace"))
        return Exit("exit", -signal.SIGKILL, "")  # the keeper was killed


def _poller(fd: int, event: int) -> "select.poll":
    poller = select.poll()
    poller.register(fd, event)
    return poller


def _wait(poller: "select.poll", countdown: Countdown) -> bool:
    return any(poller.poll(1000 * seconds) for seconds in countdown.waits())


def share_memory(size: int, launch: Launch) -> tuple[mmap.mmap, str]:
    """Memory that the launched process can open too, and the name by which it does."""
    file = launch.held.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    file.truncate(size)
    launch.pass_fds = [*launch.pass_fds, file.fileno()]
    return mmap.mmap(file.fileno(), size), str(file.fileno())


def open_memory(size: int, name: str) -> mmap.mmap:
    return mmap.mmap(int(name), size)


def shell_command(line: str) -> Sequence[str]:
    """Runs a line in the system's shell, with no input, and with all its output on stderr."""
    return ["/bin/sh", "-c", f"exec </dev/null >&2\n{line}"]


def command_line(argv: Sequence[str]) -> str:
    """The command as a person would type it."""
    return shlex.join(argv)


def lower_priority() -> None:
    os.nice(5)
