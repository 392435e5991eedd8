"""The system calls that a sandboxed bot may not make, as a seccomp program for bubblewrap.

A bot is suspended by stopping its process group. So it must not leave the group, nor arrange for
anything to send it SIGCONT. Nor may it leave its core, or hold memory that no process maps.
"""

import errno
import platform
import signal
import sys
from functools import cache

# These report success and do nothing, so that a runtime that makes them still runs.
_IGNORED = ("setsid", "setpgid", "sched_setaffinity")
_MEMFD_SECRET = 447  # on both machines; libseccomp has known its name only since 2.5.2
_ABSENT: tuple[str | int, ...] = (
    *("clone3", "timer_create", "mq_open", "ptrace", "io_uring_setup", "perf_event_open"),
    *("memfd_create", _MEMFD_SECRET, "shmget", "msgget", "semget"),
    *("unshare", "bpf", "userfaultfd", "add_key", "request_key", "keyctl"),
)
_INT = 0xFFFFFFFF  # the kernel ignores the upper half of an argument that is an int
_CLONE_NEWUSER, _F_SETSIG, _PR_SET_PDEATHSIG, _AF_VSOCK = 0x10000000, 10, 1, 40


def supported() -> bool:
    return platform.system() == "Linux" and platform.machine() in ("x86_64", "aarch64")


@cache
def program() -> bytes:
    """Compiled by libseccomp. It also kills a 32-bit program, whose calls have other numbers."""
    if sys.platform != "linux":
        raise NotImplementedError
    import pyseccomp

    from azul.players.processes import posix

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)

    def refuse(call: str | int, error: int, *arguments: tuple[int, int, int]) -> None:
        """Fails the call if each (index, mask, value) holds of its arguments."""
        tests = [
            pyseccomp.Arg(at, pyseccomp.MASKED_EQ, mask, value) for at, mask, value in arguments
        ]
        rules.add_rule(pyseccomp.ERRNO(error), call, *tests)

    for call in _IGNORED:
        refuse(call, 0)
    for absent in _ABSENT:
        refuse(absent, errno.ENOSYS)
    wake = signal.SIGCONT
    for call in ("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"):
        refuse(call, errno.EPERM, (1, _INT, wake))
    for call in ("tgkill", "rt_tgsigqueueinfo"):
        refuse(call, errno.EPERM, (2, _INT, wake))
    refuse("fcntl", errno.EPERM, (1, _INT, _F_SETSIG), (2, _INT, wake))
    refuse("prctl", errno.EPERM, (0, _INT, _PR_SET_PDEATHSIG), (1, _INT, wake))
    refuse("clone", errno.EPERM, (0, 0xFF, wake))  # the signal that a child's exit sends
    refuse("clone", errno.EPERM, (0, _CLONE_NEWUSER, _CLONE_NEWUSER))
    refuse("socket", errno.EAFNOSUPPORT, (0, _INT, _AF_VSOCK))  # network namespaces miss it
    with posix.memory_file() as file:  # a full disk must not matter
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
