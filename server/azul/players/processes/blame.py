"""Decides whose fault a failure is, and how often the work is tried again.

A failure is a bot's only if the same bot would fail on a healthy machine. Anything else raises
`MachineTrouble`, which never becomes a forfeit, a refusal or a grade.
"""

import errno
import os
import re
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from azul.players.processes.child import Exit

TRIES = 3
_RETRY_SECONDS = 0.5
_LEAST_DISK = 2**20
_LEAST_MEMORY = 32 * 2**20
_NO_ROOM = re.compile(f"{os.strerror(errno.ENOSPC)}|disk quota exceeded", re.IGNORECASE)
_KILLED = (-9, 128 + 9)  # as the system reports SIGKILL, and as a shell or bubblewrap does


class MachineTrouble(OSError):
    """The machine or our own set-up failed. The work is to be tried again, at no bot's cost."""


class Tries:
    """Counts the troubles of one piece of work, such as a game or a hosted bot's move."""

    def __init__(self) -> None:
        self.failures = 0

    @property
    def retried(self) -> bool:
        return self.failures > 0

    def before_another(self, trouble: MachineTrouble) -> None:
        """Pauses, since what the machine lacked may soon be free. After the last try it raises."""
        self.failures += 1
        if self.failures == TRIES:
            raise MachineTrouble(f"{TRIES} tries failed, by no bot's fault: {trouble}") from None
        time.sleep((self.failures - 1) * _RETRY_SECONDS)


def excuse(ended: "Exit", *, repeated: bool, folder: Path | None = Path()) -> str | None:
    """Why a process that died while a bot ran in it is not that bot's fault. None if it is.

    A kill from outside is excused once. If it is `repeated`, the bot is taken to have done it.
    `folder` is where the bot runs, or None for one in the sandbox. Such a bot is excused only by
    what it can't stage: it writes to no disk, and reaches no process of ours.
    """
    if ended.cause in ("output", "memory", "disk"):
        return None
    if ended.status in _KILLED and ended.memory_ran_out:
        return "the machine ran out of memory"
    if folder is None:
        return str(ended) if ended.cause == "lost" else shortage()
    if ended.from_outside and not repeated:
        return str(ended)
    return excuse_error(ended.stderr, folder)


def excuse_error(stderr: str, folder: Path = Path()) -> str | None:
    """The same for a trusted bot that failed with these last words."""
    if _NO_ROOM.search(stderr.strip().rpartition("\n")[2]):
        return "a disk is full"
    return shortage(folder, temporary_folder())


def excuse_build(ended: "Exit", folders: list[Path], room: int) -> str | None:
    """The same for a build, which may write `room` bytes in each of these folders.

    A compiler deletes what it could not finish, so the disk need not be full any more.
    """
    if ended.cause in ("output", "memory", "disk"):
        return None
    for folder in filter(Path.is_dir, folders):
        if _NO_ROOM.search(ended.stderr) and shutil.disk_usage(folder).free < room:
            return f"the disk of {folder} is too full for a build"
    return excuse(ended, repeated=True, folder=None) or shortage(*folders)


def temporary_folder() -> Path:
    """`tempfile.gettempdir` would pass over one that is full."""
    return Path(tempfile.tempdir or os.environ.get("TMPDIR") or "/tmp")


def shortage(*folders: Path) -> str | None:
    """What the machine lacks right now: memory, or room in one of these folders."""
    for folder in folders:
        with suppress(OSError):
            disk = shutil.disk_usage(folder)
            if disk.free < _LEAST_DISK <= disk.total and os.access(folder, os.W_OK):
                return f"the disk of {folder.absolute()} is full"
    available = _kernel_count("/proc/meminfo", "MemAvailable:")
    if available is not None and 1024 * available < _LEAST_MEMORY:
        return "the machine is out of memory"
    return None


def memory_kills() -> int:
    """How many processes Linux has killed for lack of memory since it started."""
    return _kernel_count("/proc/vmstat", "oom_kill") or 0


def _kernel_count(file: str, key: str) -> int | None:
    with suppress(OSError):
        if found := re.search(rf"^{key}\s+(\d+)", Path(file).read_text(), re.MULTILINE):
            return int(found[1])
    return None
