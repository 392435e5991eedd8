"""The system calls that a sandboxed bot may not make, as a seccomp program for bubblewrap.

A bot is suspended by stopping its process group. So it must not leave the group, nor arrange for
anything to send it SIGCONT. Nor may it leave its core, or hold memory that no process maps.
"""

import errno
import platform
import signal
import struct

# AUDIT_ARCH values, and each call's number on x86-64 and on ARM64.
_MACHINES = {"x86_64": (0xC000003E, 0), "aarch64": (0xC00000B7, 1)}
_CALLS = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "clone": (56, 220),
    "clone3": (435, 435),
    "fcntl": (72, 25),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "mq_open": (240, 180),
    "msgget": (68, 186),
    "perf_event_open": (298, 241),
    "pidfd_send_signal": (424, 424),
    "prctl": (157, 167),
    "ptrace": (101, 117),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122),
    "semget": (64, 190),
    "setpgid": (109, 154),
    "setsid": (112, 157),
    "shmget": (29, 194),
    "socket": (41, 198),
    "tgkill": (234, 131),
    "timer_create": (222, 107),
    "tkill": (200, 130),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
}
# These report success and do nothing, so that a runtime that makes them still runs.
_IGNORED = ("setsid", "setpgid", "sched_setaffinity")
_ABSENT = (
    *("clone3", "timer_create", "mq_open", "ptrace", "io_uring_setup", "perf_event_open"),
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget"),
    *("unshare", "bpf", "userfaultfd", "add_key", "request_key", "keyctl"),
)
_ALL = 0xFFFFFFFF
_CLONE_NEWUSER, _F_SETSIG, _PR_SET_PDEATHSIG, _AF_VSOCK = 0x10000000, 10, 1, 40
_X32_CALLS = 0x40000000

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _ARGUMENTS = 0, 4, 16  # offsets in struct seccomp_data
_ALLOW, _ERRNO, _KILL = 0x7FFF0000, 0x00050000, 0x80000000


def supported() -> bool:
    return platform.system() == "Linux" and platform.machine() in _MACHINES


def program() -> bytes:
    arch, column = _MACHINES[platform.machine()]
    code = [(_LOAD, 0, 0, _ARCH), (_IF_EQUAL, 1, 0, arch), (_RETURN, 0, 0, _KILL)]
    code += [(_LOAD, 0, 0, _NUMBER), (_IF_AT_LEAST, 0, 1, _X32_CALLS), (_RETURN, 0, 0, _KILL)]

    def refuse(call: str, error: int, *arguments: tuple[int, int, int]) -> None:
        """Fails the call if each (index, mask, value) holds of its arguments' low 32 bits."""
        tests = [(_NUMBER, _ALL, _CALLS[call][column])]
        tests += [(_ARGUMENTS + 8 * index, mask, value) for index, mask, value in arguments]
        for done, (offset, mask, value) in enumerate(tests, 1):
            to_next_rule = 3 * (len(tests) - done) + 1
            code.append((_LOAD, 0, 0, offset))
            code.append((_AND, 0, 0, mask))
            code.append((_IF_EQUAL, 0, to_next_rule, value))
        code.append((_RETURN, 0, 0, _ERRNO | error))

    for call in _IGNORED:
        refuse(call, 0)
    for call in _ABSENT:
        refuse(call, errno.ENOSYS)
    wake = signal.SIGCONT
    for call in ("kill", "tkill", "rt_sigqueueinfo", "pidfd_send_signal"):
        refuse(call, errno.EPERM, (1, _ALL, wake))
    for call in ("tgkill", "rt_tgsigqueueinfo"):
        refuse(call, errno.EPERM, (2, _ALL, wake))
    refuse("fcntl", errno.EPERM, (1, _ALL, _F_SETSIG), (2, _ALL, wake))
    refuse("prctl", errno.EPERM, (0, _ALL, _PR_SET_PDEATHSIG), (1, _ALL, wake))
    refuse("clone", errno.EPERM, (0, 0xFF, wake))  # the signal that a child's exit sends
    refuse("clone", errno.EPERM, (0, _CLONE_NEWUSER, _CLONE_NEWUSER))
    refuse("socket", errno.EAFNOSUPPORT, (0, _ALL, _AF_VSOCK))  # network namespaces miss it
    code.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in code)
