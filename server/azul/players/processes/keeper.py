"""A tiny process that stands between us and a child, so that nothing it starts is left behind.

It adopts the child's orphans, drains its stderr and enforces its limits. When the child exits, or
the line to us closes (as it does even on `kill -9`), it kills them all and sends a last report.
It runs as a script under `python -I -S`, so it imports only the standard library, and little of it.
"""

import marshal
import os
import select
import signal
import sys
import time

KEPT_BYTES = 64 * 1024
# Our two requests. It answers either with the stderr that is new, and after FORGET starts afresh.
TAKE, FORGET = b"t", b"f"
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_MEASURE_INTERVAL = 0.05
_LINUX = sys.platform == "linux"


class Stderr:
    """The end of what a child has written to stderr, and how much of it nobody has taken yet."""

    def __init__(self, echo: bool) -> None:
        self.echo = echo
        self.end = b""
        self.written = 0
        self._new = 0

    def add(self, data: bytes) -> None:
        self.end = (self.end + data)[-KEPT_BYTES:]
        self.written += len(data)
        self._new += len(data)
        if self.echo:
            try:
                os.write(2, data)
            except OSError:
                self.echo = False

    def take(self, forget: bool = False) -> str:
        new = self.end[-self._new :].decode(errors="replace") if self._new else ""
        if self._new > KEPT_BYTES:
            new = f"[{self._new - KEPT_BYTES} bytes are left out]\n{new}"
        self._new = 0
        if forget:
            self.end, self.written = b"", 0
        return new


# Windows imports this module for `Stderr` alone, so its type check must stop here.
TYPE_CHECKING = False  # the module `typing` is slow to import
assert not TYPE_CHECKING or sys.platform != "win32"


def _prctl(option: int, value: int) -> None:
    if _LINUX:
        import ctypes

        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def _spawn(argv: list[str], cwd: str, stderr: int) -> int:
    if child := os.fork():
        return child
    try:
        os.dup2(stderr, 2)
        os.setsid()  # so it has no terminal, and its group can be signaled as one
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.chdir(cwd)
        os.execvp(argv[0], argv)
    except OSError as error:
        os.write(2, os.fsencode(f"cannot run {argv[0]}: {error.strerror}\n"))
    finally:
        os._exit(127)


def _processes() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()] if _LINUX else []  # noqa: PTH208


def _status(pid: int, *keys: bytes) -> int:
    """The sum of these numbers in the process's status; 0 if it is gone."""
    try:
        with open(f"/proc/{pid}/status", "rb") as file:  # noqa: PTH123
            return sum(int(line.split()[1]) for line in file if line.startswith(keys))
    except OSError:
        return 0


def _members(group: int) -> list[int]:
    members = []
    for pid in _processes():
        try:
            if os.getpgid(pid) == group:
                members.append(pid)
        except OSError:
            continue
    return members


def _memory(group: int) -> int:
    keys = b"RssAnon:", b"RssShmem:", b"VmSwap:"
    return 1024 * sum(_status(pid, *keys) for pid in _members(group))


def _disk(folder: str, group: int | None) -> int:
    """The bytes that the folder takes, with the files that the group has deleted but holds open."""
    sizes, device = {}, os.stat(folder).st_dev  # noqa: PTH116
    waiting = [(folder, False)]
    waiting += [(f"/proc/{pid}/fd", True) for pid in (_members(group) if group else ())]
    while waiting:
        path, is_open = waiting.pop()
        try:
            entries = list(os.scandir(path))
        except OSError:
            continue
        for entry in entries:
            try:
                status = entry.stat(follow_symlinks=is_open)
            except OSError:
                continue
            if not is_open or (status.st_dev == device and not status.st_nlink):
                sizes[status.st_ino] = max(512 * status.st_blocks, 4096)  # an empty file counts too
            if entry.is_dir(follow_symlinks=False):
                waiting.append((entry.path, False))
    return sum(sizes.values())


class _Keeper:
    def __init__(self, argv: list[str], cwd: str, echo: bool, max_disk: int) -> None:
        self.cwd = cwd
        self.most_in_folder = max_disk and max_disk + _disk(cwd, None)
        self.output, stderr = os.pipe()
        self.child = _spawn(argv, cwd, stderr)
        os.close(stderr)
        os.set_blocking(self.output, False)
        self.stderr = Stderr(echo)
        self.status: int | None = None

    def watch(self, line: int, wakeup: int, max_output: int, max_memory: int) -> str:
        """Returns why the child must go: exit, asked, output, memory or disk."""
        poll = select.poll()
        for fd in (line, wakeup, self.output):
            poll.register(fd, select.POLLIN)
        measures = max_memory or self.most_in_folder
        measured = time.monotonic()
        while True:
            ready = dict(poll.poll(1000 * _MEASURE_INTERVAL if measures else None))
            if self.output in ready and self.drain() == 0:
                poll.unregister(self.output)
            if wakeup in ready:
                os.read(wakeup, 4096)
                self.reap()
                if self.status is not None:
                    return "disk" if self.fills_the_disk() else "exit"
            if line in ready:
                if not (request := os.read(line, 1)):
                    return "asked"
                self.drain()  # one read empties the pipe, so this is all that came before
                _send(line, self.stderr.take(forget=request == FORGET))
            if max_output and self.stderr.written > max_output:
                return "output"
            if measures and time.monotonic() - measured >= _MEASURE_INTERVAL:
                if max_memory and _memory(self.child) > max_memory:
                    return "memory"
                if self.fills_the_disk():
                    return "disk"
                measured = time.monotonic()

    def fills_the_disk(self) -> bool:
        return bool(self.most_in_folder) and _disk(self.cwd, self.child) > self.most_in_folder

    def drain(self) -> int | None:
        try:
            data = os.read(self.output, 1 << 16)
        except BlockingIOError:
            return None
        self.stderr.add(data)
        return len(data)

    def reap(self) -> bool:
        """Collects the dead, and returns whether any child still lives."""
        try:
            while (dead := os.waitpid(-1, os.WNOHANG))[0]:
                if dead[0] == self.child:
                    self.status = os.waitstatus_to_exitcode(dead[1])
        except ChildProcessError:
            return False
        return True

    def kill_all(self) -> None:
        # Each death hands us that process's children, so go on until there are none.
        _kill(-self.child)
        if self.status is None:
            _kill(self.child)  # it may not have its group yet
        pause = 0.0005
        while self.reap():
            if pause > 0.001:
                for pid in _processes():
                    if _status(pid, b"PPid:") == os.getpid():
                        _kill(-pid)
                        _kill(pid)
            time.sleep(pause)
            pause = min(2 * pause, 0.02)


def _send(line: int, value: "int | str | tuple[str, int | None, bytes, str]") -> None:
    data = marshal.dumps(value)
    while data:
        data = data[os.write(line, data) :]


def _kill(pid: int) -> None:
    try:  # noqa: SIM105  (contextlib is slow to import)
        os.kill(pid, signal.SIGKILL)
    except OSError:
        pass


def main() -> None:
    line, max_output, max_memory, max_disk, echo = map(int, sys.argv[1:6])
    os.set_inheritable(line, False)
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    wakeup, ring = os.pipe()
    os.set_blocking(ring, False)
    signal.set_wakeup_fd(ring, warn_on_full_buffer=False)
    # A service manager signals every process of a run; this one must live to clean up.
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    keeper = _Keeper(sys.argv[7:], sys.argv[6], bool(echo), max_disk)
    os.close(0)
    os.close(1)
    cause = "asked"
    try:
        _send(line, keeper.child)
        cause = keeper.watch(line, wakeup, max_output, max_memory)
    except OSError:
        pass  # the line is broken: our parent is gone
    finally:
        keeper.kill_all()
    while keeper.drain():
        pass
    try:
        _send(line, (cause, keeper.status, keeper.stderr.end, keeper.stderr.take()))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
