"""Cores and user ids that no other sandbox on this machine is using.

A lease is a name bound in Linux's abstract socket namespace, which the kernel frees when its
holder dies. Nothing listens on it.
"""

import errno
import os
import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count

USERS = range(60_600, 61_184)  # no system hands these out, and a container's 65,536 hold them


@contextmanager
def lease_core(wanted: bool = True) -> Iterator[None]:
    """Pins this thread, and the processes that it starts, to the core with the fewest games."""
    if sys.platform != "linux" or not wanted:
        yield
        return
    allowed = os.sched_getaffinity(0)
    offers = ((f"core-{core}-{n}", core) for n in count() for core in sorted(allowed)[::-1])
    with _lease(offers) as core:
        os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, allowed)


@contextmanager
def lease_user() -> Iterator[int]:
    """A user id for one sandbox, since the limit on processes counts all those of a user."""
    with _lease((f"user-{user}", user) for user in USERS) as user:
        yield user


@contextmanager
def _lease(offers: Iterable[tuple[str, int]]) -> Iterator[int]:
    if sys.platform != "linux":
        raise OSError(errno.ENOSYS, "the sandbox needs Linux")
    with socket.socket(socket.AF_UNIX) as holder:
        for name, value in offers:
            try:
                holder.bind(f"\0azul-sandbox-{name}")
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                yield value
                return
    raise OSError(errno.EAGAIN, "too many sandboxes are running")
