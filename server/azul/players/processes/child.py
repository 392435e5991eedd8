"""A child process: pipes that never block past a deadline, and a sure end for all that it starts.

`Child` is the whole of what the rest of the program knows about processes. `system.start` gives
the kind that suits this operating system.
"""

import signal
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from azul.players.processes.blame import MachineTrouble
from azul.players.processes.countdown import Countdown

MAX_STDERR = 64 * 2**20  # for a bot in one game, or for a build
TAIL_BYTES = 4096
_SET_UP_SECONDS = 120.0
_KILL_SIGNALS = (-9, -15)  # SIGKILL and SIGTERM


class LaunchError(MachineTrouble):
    """A process could not be started."""


@dataclass
class Launch:
    """How to start a process. A limit of 0 is none. `held` is closed when the process is gone.

    `max_disk` is how much it may add to the folder `cwd`. Windows has no limit on memory or disk.
    """

    argv: Sequence[str]
    cwd: Path = Path()
    env: Mapping[str, str] | None = None
    pass_fds: Sequence[int] = ()
    max_output: int = 0
    max_memory: int = 0
    max_disk: int = 0
    echo: bool = False  # copy its stderr to ours
    announces: bool = False  # it writes one byte to stdout when our own set-up is done
    held: ExitStack = field(default_factory=ExitStack)


@dataclass(frozen=True)
class Exit:
    """How a process ended, with the last of its stderr.

    `cause` is exit, asked (we stopped it), lost (its keeper died), or a limit: output, memory or
    disk. `memory_ran_out` is whether the system killed any process for memory while it ran.
    """

    cause: str
    status: int | None
    stderr: str
    memory_ran_out: bool = False

    @property
    def from_outside(self) -> bool:
        """Whether it looks ended by an operator, or by a system that ran out of memory."""
        return self.cause == "lost" or (self.cause == "exit" and self.status in _KILL_SIGNALS)

    def __str__(self) -> str:
        if self.cause == "output":
            return "it wrote more to stderr than the limit"
        if self.cause == "memory":
            return "it used more memory than the limit"
        if self.cause == "disk":
            return "it used more room on the disk than the limit"
        if self.cause == "lost":
            return "the process that watched over it was killed"
        if self.cause == "asked" or self.status is None:
            return "it closed its stdout"
        if self.status < 0:
            return f"it was killed by signal {-self.status} ({signal.strsignal(-self.status)})"
        # Windows reports a crash as a large status, which people know in hexadecimal.
        return f"it exited with status {self.status if self.status < 2**16 else hex(self.status)}"


class Child(ABC):
    """Only `kill` may be called from another thread."""

    _exit: Exit | None = None

    @abstractmethod
    def write(self, data: bytes, countdown: Countdown) -> bool:
        """Returns False if time runs out first. A closed pipe shows at the next `read`."""

    @abstractmethod
    def read(self, seconds: float, most: int = 1 << 16) -> bytes | None:
        """Some output; empty at its end; None if there is none within `seconds`."""

    @abstractmethod
    def take_stderr(self, forget: bool = False) -> str:
        """Its stderr since the last call. `forget` also restarts the tail and the limit's count."""

    @abstractmethod
    def set_suspended(self, suspended: bool) -> None:
        """Stops or continues it, with all that it started."""

    @abstractmethod
    def kill(self) -> None:
        """Returns once the child and all that it started are gone."""

    @abstractmethod
    def _await_exit(self, countdown: Countdown) -> None:
        """Closes its stdin, and waits until it exits or time runs out."""

    @abstractmethod
    def _release(self) -> Exit:
        """Frees all that was held for a process that is gone."""

    def read_within(self, countdown: Countdown, most: int = 1 << 16) -> bytes | None:
        """Output that is waiting is returned even when time is up: it may be we who are late."""
        for seconds in countdown.waits():
            if (data := self.read(seconds, most)) is not None:
                return data
        return None

    def await_announcement(self) -> None:
        if not self.read_within(Countdown(_SET_UP_SECONDS), most=1):
            ended = self.stop(grace=1.0)
            raise LaunchError(ended.stderr.strip().rpartition("\n")[2] or str(ended))

    def stop(self, grace: float = 0.0) -> Exit:
        """Closes its stdin, kills what is left after `grace` seconds, and frees everything."""
        if self._exit is None:
            try:
                if grace:
                    self._await_exit(Countdown(grace))
            finally:
                self.kill()
                self._exit = self._release()
        return self._exit
