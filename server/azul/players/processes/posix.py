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
from typing import IO, Any

from azul.players.processes.blame import memory_kills
from azul.players.processes.child import TAIL_BYTES, Child, Exit, Launch, LaunchError
from azul.players.processes.countdown import Countdown
from azul.players.processes.keeper import FORGET, KEPT_BYTES, TAKE

assert sys.platform != "win32"

_KEEPER = str(Path(__file__).with_name("keeper.py"))


class PosixChild(Child):
    def __init__(self, launch: Launch) -> None:
        self._held = launch.held
        self._report: Exit | None = None
        self._last_stderr = ""
        self._memory_kills = memory_kills()
        self._line, theirs = socket.socketpair()
        self._held.enter_context(self._line).setblocking(True)  # whatever the default timeout is
        self._replies = self._held.enter_context(self._line.makefile("rb"))
        limits = launch.max_output, launch.max_memory, launch.max_disk
        numbers = (theirs.fileno(), *limits, int(launch.echo))
        keeper = [sys.executable, "-I", "-S", _KEEPER, *map(str, numbers), str(launch.cwd)]
        with theirs:
            # Room for the keeper's last report, so that it can exit before we read that.
            theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 5 * KEPT_BYTES)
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
        self._group: int = self._hear()
        if not self._group:
            raise LaunchError(f"its keeper failed, with status {self._keeper.wait()}")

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

    def read(self, seconds: float, most: int = 1 << 16) -> bytes | None:
        return os.read(self._stdout.fileno(), most) if self._readable.poll(1000 * seconds) else None

    def take_stderr(self, forget: bool = False) -> str:
        new = None
        if self._report is None:
            with suppress(OSError):
                self._line.send(FORGET if forget else TAKE)
            new = self._hear()
        last, self._last_stderr = self._last_stderr, ""
        return new or last

    def set_suspended(self, suspended: bool) -> None:
        if self._exit is None:
            with suppress(ProcessLookupError, PermissionError):  # macOS refuses a dead group
                os.killpg(self._group, signal.SIGSTOP if suspended else signal.SIGCONT)

    def kill(self) -> None:
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)
        self._keeper.wait()

    def _await_exit(self, countdown: Countdown) -> None:
        self._stdin.close()
        _wait(_poller(self._line.fileno(), select.POLLIN), countdown)

    def _release(self) -> Exit:
        with self._held:
            while self._report is None:
                self._hear()
        return self._report

    def _hear(self) -> Any:
        """The keeper's next reply. Its last report may come in place of any, and is put aside."""
        try:
            reply = marshal.load(self._replies)
        except (OSError, EOFError):
            reply = "lost", None, b"", ""
        if not isinstance(reply, tuple):
            return reply
        cause, status, end, self._last_stderr = reply
        ran_out = bool(status) and memory_kills() > self._memory_kills
        self._report = Exit(cause, status, end[-TAIL_BYTES:].decode(errors="replace"), ran_out)
        return None


def _poller(fd: int, event: int) -> "select.poll":
    poller = select.poll()
    poller.register(fd, event)
    return poller


def _wait(poller: "select.poll", countdown: Countdown) -> bool:
    return any(poller.poll(1000 * seconds) for seconds in countdown.waits())


def memory_file() -> IO[bytes]:
    """A file with no name. On Linux it is on no disk, so a full one does not matter."""
    if hasattr(os, "memfd_create"):  # a Python that was built for older systems lacks it
        return os.fdopen(os.memfd_create("azul"), "r+b")
    return tempfile.TemporaryFile(dir="/dev/shm" if os.access("/dev/shm", os.W_OK) else None)


def share_memory(size: int, launch: Launch) -> tuple[mmap.mmap, str]:
    """Memory that the launched process can open too, and the name by which it does."""
    file = launch.held.enter_context(memory_file())
    file.truncate(size)
    launch.pass_fds = [*launch.pass_fds, file.fileno()]
    return mmap.mmap(file.fileno(), size), str(file.fileno())


def open_memory(size: int, name: str) -> mmap.mmap:
    return mmap.mmap(int(name), size)


def shell_command(line: str) -> Sequence[str]:
    """Runs a line in the system's shell, with no input, and with all its output on stderr."""
    return ["/bin/sh", "-c", f"exec </dev/null >&2\n{line}"]


def in_folder(folder: Path, argv: Sequence[str]) -> list[str]:
    """A command that runs this one in another folder."""
    return ["env", "-C", str(folder), *argv]


def command_line(argv: Sequence[str]) -> str:
    """The command as a person would type it."""
    return shlex.join(argv)


def lower_priority() -> None:
    os.nice(5)
