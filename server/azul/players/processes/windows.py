"""Processes on Windows. Each child runs in a job object, which holds all that it starts.

Windows ends a job when its last handle closes, so nothing outlives us even if we are killed. Its
pipes can't be polled, so threads do the reading and the writing.
"""

# ruff: noqa: E402  (the imports follow the line that tells a type checker which system this is for)

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import mmap
import msvcrt
import os
import queue
import secrets
import subprocess
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from ctypes import wintypes
from pathlib import Path

from azul.players.processes.child import TAIL_BYTES, Child, Exit, Launch
from azul.players.processes.countdown import LOOK, Countdown
from azul.players.processes.keeper import Stderr

_CREATE_SUSPENDED = 0x4
_DIE_ON_UNHANDLED_EXCEPTION, _KILL_ON_JOB_CLOSE = 0x400, 0x2000  # the first shows no crash dialog
_BASIC_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_PIPE_BYTES = 1 << 20
_OUT_OF_RESOURCES = (4, 8, 14, 1450, 1455, 1816)  # Windows' codes for too few handles or memory
_RUNNABLE = (".exe", ".com", ".bat", ".cmd", "")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only the flags."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("most_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _JobAccounting(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("started", wintypes.DWORD),
        ("active", wintypes.DWORD),
        ("terminated", wintypes.DWORD),
    )


def _checked(result: int) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class _JobObject:
    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        setting = _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._handle, *setting))

    def adopt(self, process: "subprocess.Popen[bytes]") -> None:
        """Takes a suspended process, which can have started nothing yet, and lets it run."""
        handle = wintypes.HANDLE(
            _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, process.pid)
        )
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, handle))
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
        except OSError:
            process.kill()
            raise
        finally:
            _kernel.CloseHandle(handle)

    def kill_all(self) -> None:
        accounts = _JobAccounting()
        query = _BASIC_ACCOUNTING, ctypes.byref(accounts), ctypes.sizeof(accounts), None
        _kernel.TerminateJobObject(self._handle, 1)
        while _kernel.QueryInformationJobObject(self._handle, *query) and accounts.active:
            time.sleep(0.005)

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)


class WindowsChild(Child):
    def __init__(self, launch: Launch) -> None:
        self._held = launch.held
        self._job = _JobObject()
        self._held.callback(self._job.close)
        self._errors, theirs = _winapi.CreatePipe(None, _PIPE_BYTES)
        self._held.callback(_winapi.CloseHandle, self._errors)
        with os.fdopen(msvcrt.open_osfhandle(theirs, 0), "wb") as stderr:
            self._process = _spawn(launch, stderr.fileno())
        assert self._process.stdin
        self._stdin = self._held.enter_context(self._process.stdin)
        self._stdout = self._process.stdout and self._held.enter_context(self._process.stdout)
        self._job.adopt(self._process)
        self._stderr = Stderr(launch.echo)
        self._stderr_lock = threading.Lock()
        self._cause = ""
        self._asked = threading.Event()
        self._output: queue.Queue[bytes] = queue.Queue(maxsize=16)
        self._unread: bytes | None = None  # empty once the output has ended
        self._writer = self._held.enter_context(ThreadPoolExecutor(1))
        self._reader = threading.Thread(target=self._read_output, daemon=True)
        self._keeper = threading.Thread(target=self._keep, args=[launch.max_output], daemon=True)
        self._reader.start()
        self._keeper.start()

    def write(self, data: bytes, countdown: Countdown) -> bool:
        writing = self._writer.submit(self._stdin.write, data)
        return any(wait([writing], seconds).done for seconds in countdown.waits())

    def read(self, seconds: float, most: int = 1 << 16) -> bytes | None:
        if self._unread is None:
            try:
                self._unread = self._output.get(timeout=seconds)
            except queue.Empty:
                return None
        data = self._unread[:most]
        if data:
            self._unread = self._unread[most:] or None
        return data

    def take_stderr(self, forget: bool = False) -> str:
        with self._stderr_lock:
            if self._exit is None:
                self._drain()
            return self._stderr.take(forget)

    def set_suspended(self, suspended: bool) -> None:
        raise NotImplementedError("only the sandbox suspends a bot, and it needs Linux")

    def kill(self) -> None:
        self._asked.set()
        self._keeper.join()

    def _await_exit(self, countdown: Countdown) -> None:
        self._writer.submit(self._stdin.close)
        for seconds in countdown.waits():
            self._keeper.join(seconds)
            if not self._keeper.is_alive():
                return

    def _release(self) -> Exit:
        with self._held:
            while self.read(LOOK) != b"":  # the reader may be waiting for room in the queue
                pass
            tail = self._stderr.end[-TAIL_BYTES:].decode(errors="replace")
            return Exit(self._cause, self._process.wait(), tail)

    def _read_output(self) -> None:
        with suppress(OSError):
            while self._stdout and (data := self._stdout.read(1 << 16)):
                self._output.put(data)
        self._output.put(b"")

    def _keep(self, max_output: int) -> None:
        """Drains stderr until the child must go, and then ends all that is in its job."""
        while not self._cause:
            with self._stderr_lock:
                busy = self._drain()
            if self._process.poll() is not None:
                self._cause = "exit"
            elif max_output and self._stderr.written > max_output:
                self._cause = "output"
            elif self._asked.wait(0 if busy else LOOK):
                self._cause = "asked"
        self._job.kill_all()
        with self._stderr_lock:
            self._drain()

    def _drain(self) -> bool:
        with suppress(BrokenPipeError):
            waiting = _winapi.PeekNamedPipe(self._errors)[0]
            if isinstance(waiting, int) and waiting:
                self._stderr.add(_winapi.ReadFile(self._errors, waiting)[0])
                return True
        return False


def _spawn(launch: Launch, stderr: int) -> "subprocess.Popen[bytes]":
    def popen(argv: Sequence[str], cwd: Path | None) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            argv,
            # Without this, Windows would not run a file whose name has no extension.
            executable=None if isinstance(argv, str) else argv[0],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=stderr if isinstance(argv, str) else subprocess.PIPE,  # see `shell_command`
            stderr=stderr,
            cwd=cwd,
            env=launch.env,
            creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,  # no Ctrl-C
        )

    argv = launch.argv
    try:
        if not isinstance(argv, str):
            argv = [*_program(argv[0], launch.cwd), *argv[1:]]
        return popen(argv, launch.cwd)
    except OSError as error:
        if error.winerror in _OUT_OF_RESOURCES:
            raise
        # As on other systems, the caller gets a child that says why, and exits with 127.
        complain = "import sys; sys.stderr.buffer.write(sys.argv[1].encode()); sys.exit(127)"
        message = f"cannot run {launch.argv[0]}: {error.strerror}\n"
        return popen([sys.executable, "-I", "-S", "-c", complain, message], None)


def _program(word: str, cwd: Path) -> list[str]:
    """Finds a program as other systems do. Windows would look in our folder, not in the child's."""
    is_path = Path(word).name != word
    folders = [cwd.absolute()] if is_path else list(map(Path, os.get_exec_path()))
    paths = (folder / (word + end) for folder in folders for end in _RUNNABLE)
    found = next((path for path in paths if path.is_file()), None)
    # Python's installer makes no python3, and the one in WindowsApps may only open the Store.
    if word in ("python", "python3") and (found is None or found.parent.name == "WindowsApps"):
        return [sys.executable]
    if found is None:
        raise FileNotFoundError(2, "No such file or directory")
    return [sys.executable, str(found)] if found.suffix.lower() == ".py" else [str(found)]


def share_memory(size: int, launch: Launch) -> tuple[mmap.mmap, str]:
    name = f"azul-{secrets.token_hex(16)}"
    return open_memory(size, name), name


def open_memory(size: int, name: str) -> mmap.mmap:
    return mmap.mmap(-1, size, tagname=name)


def shell_command(line: str) -> Sequence[str]:
    """One string, since cmd.exe has its own rules for quotes. Each line runs if the last did.

    A child that is started from one string gets all its output on stderr.
    """
    steps = " && ".join(filter(None, map(str.strip, line.splitlines())))
    return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c "{steps}"'


def in_folder(folder: Path, argv: Sequence[str]) -> list[str]:
    return ["cmd", "/d", "/c", "cd", "/d", str(folder), "&&", str(Path(argv[0])), *argv[1:]]


def command_line(argv: Sequence[str]) -> str:
    return subprocess.list2cmdline(argv)


def lower_priority() -> None:
    own = wintypes.HANDLE(_winapi.GetCurrentProcess())
    _kernel.SetPriorityClass(own, subprocess.BELOW_NORMAL_PRIORITY_CLASS)
