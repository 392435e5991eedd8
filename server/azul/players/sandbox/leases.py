"""Cores and user ids that no other sandbox on this machine is using.

A lease is a name bound in Linux's abstract socket namespace, which the kernel frees when its holder
dies. Nothing listens on it. Containers don't share those names, so a holder also leaves a mark that
they do share: a lock on one byte of the file that stands for their user namespace. A bot could
leave marks too, so a mark only decides between leases that are free.
"""

import errno
import os
import socket
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from azul.players.processes.blame import MachineTrouble

USERS = range(60_600, 61_184)  # no system hands these out, and a container's 65,536 hold them


@contextmanager
def lease_core(wanted: bool = True) -> Iterator[None]:
    """Pins this thread, and the processes that it starts, to the core with the fewest games."""
    if sys.platform != "linux" or not wanted:
        yield
        return
    allowed = os.sched_getaffinity(0)
    cores = sorted(allowed, reverse=True)
    with _lease((f"core-{games}", cores) for games in count()) as core:
        os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)


@contextmanager
def lease_user() -> Iterator[int]:
    """A user id for one sandbox, since the limit on processes counts all those of a user."""
    with _lease([("user", USERS)]) as user:
        yield user


@contextmanager
def _lease(offers: Iterable[tuple[str, Sequence[int]]]) -> Iterator[int]:
    """A number from the first kind on offer that has one free, and unmarked if there is such."""
    for kind, numbers in offers:
        for insist in (False, True):
            for number in numbers:
                with ExitStack() as held:
                    if _take(f"{kind}-{number}", held) and (_mark_alone(number, held) or insist):
                        yield number
                        return
    raise MachineTrouble("too many sandboxes are running")


def _take(name: str, held: ExitStack) -> bool:
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "the sandbox needs Linux")
    try:
        held.enter_context(socket.socket(socket.AF_UNIX)).bind(f"\0azul-sandbox-{name}")
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    return True


def _mark_alone(number: int, held: ExitStack) -> bool:
    """Leaves our mark, and returns whether nobody else has one there."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            file = held.enter_context(open("/proc/self/ns/user", "rb", 0))  # noqa: PTH123, SIM115
            flock = struct.Struct("hhqqi4x")  # type, whence, start, length, process
            fcntl.fcntl(file, fcntl.F_OFD_SETLK, flock.pack(fcntl.F_RDLCK, 0, number, 1, 0))
            other = fcntl.fcntl(file, fcntl.F_OFD_GETLK, flock.pack(fcntl.F_WRLCK, 0, number, 1, 0))
            return bool(flock.unpack(other)[0] == fcntl.F_UNLCK)
    return True
