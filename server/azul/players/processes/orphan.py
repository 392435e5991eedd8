"""Ends a child process when its parent dies, even if the child is stuck inside C code."""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1


def die_with_parent(parent_pid: int) -> None:
    """Linux only; elsewhere a child must notice for itself that its pipe has closed.

    The kernel watches the parent's thread that started this process, so that thread must last.
    """
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    if os.getppid() != parent_pid:  # it died before the request was made
        os._exit(1)
