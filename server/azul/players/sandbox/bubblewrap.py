"""The sandbox: bubblewrap with no network, few files, and limits.

docs/competitions/sandbox.md says what it guarantees.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, fields, replace
from functools import cached_property
from pathlib import Path

from azul.players.plugins.spec import CommandSpec, Spec
from azul.players.processes import system
from azul.players.processes.blame import MachineTrouble, shortage
from azul.players.processes.child import Child, Launch, LaunchError
from azul.players.sandbox import seccomp
from azul.players.sandbox.leases import lease_user
from azul.players.sandbox.mounts import Secrets, mounts
from azul.players.sandbox.occupant import Occupant, program_of
from azul.players.sandbox.toolchains import SYSTEM_PATH, tools, user_site

MEMORY_MB = 1024
PROCESSES = 128
_MIB = 2**20
_SCRATCH_MB, _BUILD_SCRATCH_MB = 64, 2048
_BUILD_MEMORY_MB, _BUILD_PROCESSES, _BUILD_FILE_MB = 4096, 512, 1024
_OPEN_FILES = 1024
_USER = "bot"
_ANNOUNCE = ("/bin/sh", "-c", 'echo; exec "$@"', "sh")  # runs once the sandbox is set up
_APPARMOR = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_HELPERS = {"bwrap": "bubblewrap", "prlimit": "util-linux", "setpriv": "util-linux"}


class SandboxError(MachineTrouble):
    """The sandbox can't run on this machine."""


class _Trial:
    """The occupant of a sandbox that is only started to see whether it works."""

    spec: Spec = CommandSpec((sys.executable,))
    workplace = directory = Path("/")
    names_a_plugin = False
    folder = file = manifest = None


@dataclass(frozen=True)
class Sandbox:
    """`processes` counts threads too. No bot sees `hidden`, or the files of other `entrants`.

    `packages` is a folder of Python packages, as `pip install --target` fills one, that every bot
    may import. A game runs the entrants with the `trusted` names outside it.
    """

    memory_mb: int = MEMORY_MB
    processes: int = PROCESSES
    entrants: tuple[Occupant, ...] = ()
    hidden: tuple[Path, ...] = ()
    packages: Path | None = None
    trusted: frozenset[str] = frozenset()

    def hiding(self, entrants: Iterable[Occupant], *paths: Path | None) -> "Sandbox":
        hidden = tuple(path.resolve() for path in paths if path is not None)
        return replace(self, entrants=(*self.entrants, *entrants), hidden=self.hidden + hidden)

    @property
    def arguments(self) -> list[str]:
        """How to ask for these limits on a command line."""
        memory = ["--memory-mb", str(self.memory_mb)] if self.memory_mb != MEMORY_MB else []
        processes = ["--processes", str(self.processes)] if self.processes != PROCESSES else []
        return ["--sandbox", *memory, *processes]

    def require(self) -> None:
        """Starts Python in a real sandbox, and raises `SandboxError` if that fails."""
        argv = (sys.executable, "-P", "-c", "import azul.rules")
        bare = replace(self, entrants=())
        try:
            ended = system.start(bare._enclose(Launch(argv), _Trial())).stop(grace=60)
        except LaunchError as error:
            raise SandboxError(f"the sandbox is not available: {_explained(str(error))}") from None
        if ended.cause != "exit" or ended.status:
            why = ended.stderr.strip().rpartition("\n")[2] or str(ended)
            raise SandboxError(f"the sandbox is not available: {why}")

    def start(self, launch: Launch, entrant: Occupant, *, building: bool = False) -> Child:
        """Returns once the sandbox is set up, so that this takes none of the bot's time.

        A build may write to the entrant's folder.
        """
        with suppress(LaunchError):
            return system.start(self._enclose(launch, entrant, building))
        if lack := shortage():
            raise LaunchError(lack)
        self.require()
        # Other sandboxes work, so another failure is the entrant's own, and shows as its exit.
        return system.start(replace(self._enclose(launch, entrant, building), announces=False))

    def __getstate__(self) -> dict[str, object]:
        """Another process looks at the files for itself: a build may have changed them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _secrets_from_builds(self) -> Secrets:
        return Secrets(self.entrants, self.hidden, building=True)

    @cached_property
    def _secrets_from_bots(self) -> Secrets:
        return Secrets(self.entrants, self.hidden, building=False)

    def _enclose(self, launch: Launch, entrant: Occupant, building: bool = False) -> Launch:
        if sys.platform != "linux" or not seccomp.supported():
            raise SandboxError("the sandbox is not available: it needs Linux on x86-64 or ARM64")
        try:
            forbidden_calls = seccomp.program()
        except RuntimeError:  # how pyseccomp says that the library is missing
            raise SandboxError("the sandbox is not available: install libseccomp2") from None
        memory = max(self.memory_mb, _BUILD_MEMORY_MB) if building else self.memory_mb
        processes = max(self.processes, _BUILD_PROCESSES) if building else self.processes
        scratch = str(_MIB * (_BUILD_SCRATCH_MB if building else _SCRATCH_MB))
        secrets = self._secrets_from_builds if building else self._secrets_from_bots
        packages = self.packages and self.packages.resolve()
        view = mounts(entrant, secrets, building, packages)

        argv = [_helper("bwrap"), "--die-with-parent", "--hostname", "sandbox"]
        argv += [f"--unshare-{kind}" for kind in ("net", "pid", "ipc", "uts", "cgroup-try")]
        argv += ["--proc", "/proc", "--dev", "/dev"]
        for folder in ("/tmp", "/dev/shm"):
            argv += ["--perms", "1777", "--size", scratch, "--tmpfs", folder]
        argv += [*view, "--chdir", str(entrant.directory)]
        limits = [_helper("prlimit"), f"--data={memory * _MIB}", f"--nproc={processes}"]
        limits += ["--core=0", f"--fsize={_BUILD_FILE_MB * _MIB}", f"--nofile={_OPEN_FILES}", "--"]
        held = ExitStack()
        if os.geteuid() == 0:
            user = group = held.enter_context(lease_user())
            rights, demotion = _demotion(user)
        else:
            user, group, rights, demotion = os.geteuid(), os.getegid(), ["--unshare-user"], []
        fds = [_readable(forbidden_calls, held)]
        argv += [*rights, "--seccomp", str(fds[0])]
        for path, text in _settings(user, group).items():
            fds.append(_readable(text.encode(), held))
            argv += ["--perms", "0644", "--file", str(fds[-1]), path]
        for folder in ("/proc", "/dev", "/"):
            argv += ["--remount-ro", folder]
        argv += ["--", *demotion, *_ANNOUNCE, *limits, *launch.argv]
        return replace(
            launch,
            argv=argv,
            cwd=launch.cwd if launch.max_disk else Path("/"),
            env=_environment(entrant, memory, packages),
            pass_fds=fds,
            max_memory=memory * _MIB,
            announces=True,
            held=held,
        )


def _readable(data: bytes, held: ExitStack) -> int:
    """A file descriptor from which bubblewrap reads these few bytes."""
    reading, writing = os.pipe()
    held.callback(os.close, reading)
    os.write(writing, data)
    os.close(writing)
    return reading


def _settings(user: int, group: int) -> dict[str, str]:
    """Libraries take it for granted that the user has a name, and that there is a localhost."""
    return {
        "/etc/passwd": f"{_USER}:x:{user}:{group}::/tmp:/bin/sh\n",
        "/etc/group": f"{_USER}:x:{group}:\n",
        "/etc/hosts": "127.0.0.1 localhost sandbox\n::1 localhost\n",
    }


def _explained(problem: str) -> str:
    """Adds the remedy to what bubblewrap says when the system keeps it from working."""
    restricted = False
    with suppress(OSError):
        restricted = _APPARMOR.read_text().strip() == "1"
    if re.search("uid map: Permission denied|RTM_NEWADDR", problem) or (
        restricted and re.search("ermi(ssion|tted)", problem)
    ):
        return (
            f"{problem}. On Ubuntu 24.04 and later, AppArmor does this. Give bwrap a profile as"
            " docs/competitions/sandbox.md shows, or run: sudo sysctl"
            " kernel.apparmor_restrict_unprivileged_userns=0"
        )
    if re.search("new namespace|mount proc", problem):
        return (
            f"{problem}. It needs root or user namespaces, and a default Docker container allows"
            " neither: run it outside the container, or in one started with --privileged"
        )
    return f"{problem}. Install bubblewrap 0.7 or later" if "Unknown option" in problem else problem


def _demotion(user: int) -> tuple[list[str], list[str]]:
    """Root ignores the limit on processes, so its bots run as another user.

    That user may pass over file modes, since its files are still root's and may be private. Only
    the mounts decide what it can read and write.
    """
    rights = ["--cap-drop", "ALL"]
    for capability in ("SETUID", "SETGID", "SETPCAP", "DAC_OVERRIDE"):
        rights += ["--cap-add", f"CAP_{capability}"]
    demotion = [_helper("setpriv"), f"--reuid={user}", f"--regid={user}", "--clear-groups"]
    demotion += [f"--{kind}=-all,+dac_override" for kind in ("inh-caps", "ambient-caps")]
    return rights, [*demotion, "--bounding-set=-all,+dac_override", "--"]


def _helper(name: str) -> str:
    found = shutil.which(name, path=None if name == "bwrap" else os.pathsep.join(SYSTEM_PATH))
    if found is None:
        raise SandboxError(f"the sandbox is not available: install {_HELPERS[name]} for {name}")
    return found


def _environment(entrant: Occupant, memory_mb: int, packages: Path | None) -> dict[str, str]:
    # Ours comes first, so that `python3` can import azul.
    programs = [Path(sys.executable), *tools(), *filter(None, [program_of(entrant)])]
    folders = [str(p.parent) for p in programs if str(p.parent) not in SYSTEM_PATH]
    python_path = [packages, os.environ.get("PYTHONPATH"), *user_site()]
    return {
        "PATH": os.pathsep.join(dict.fromkeys([*folders, *SYSTEM_PATH])),
        "HOME": "/tmp",
        "USER": _USER,
        "LOGNAME": _USER,
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(map(str, filter(None, python_path))),
        # These runtimes size their heaps by the machine's memory unless they are told.
        "JAVA_TOOL_OPTIONS": f"-Xms16m -Xmx{memory_mb // 2}m",
        "NODE_OPTIONS": f"--max-old-space-size={memory_mb // 2}",
        "GOMEMLIMIT": f"{memory_mb // 2}MiB",
    }
