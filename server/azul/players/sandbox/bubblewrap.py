"""The sandbox: bubblewrap with no network, few files, and limits. See docs/sandbox.md."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from azul.players.plugins.spec import CommandSpec, Spec
from azul.players.processes import system
from azul.players.processes.child import Launch
from azul.players.sandbox import seccomp
from azul.players.sandbox.leases import lease_user
from azul.players.sandbox.mounts import mounts, program_of
from azul.players.sandbox.occupant import Occupant
from azul.players.sandbox.toolchains import SYSTEM_PATH, tools, user_site

MEMORY_MB = 1024
PROCESSES = 128
_MIB = 2**20
_SCRATCH_MB, _BUILD_SCRATCH_MB = 64, 2048
_BUILD_MEMORY_MB, _BUILD_PROCESSES, _BUILD_FILE_MB = 4096, 512, 1024
_OPEN_FILES = 1024
_HELPERS = {"bwrap": "bubblewrap", "prlimit": "util-linux", "setpriv": "util-linux"}


class SandboxError(Exception):
    """The sandbox can't run on this machine."""


class _Trial:
    """The occupant of a sandbox that is only started to see whether it works."""

    spec: Spec = CommandSpec((sys.executable,))
    workplace = Path("/")
    folder = file = manifest = None


@dataclass(frozen=True)
class Sandbox:
    """`processes` counts threads too. No bot sees `hidden`, or the files of other `entrants`."""

    memory_mb: int = MEMORY_MB
    processes: int = PROCESSES
    entrants: tuple[Occupant, ...] = ()
    hidden: tuple[Path, ...] = ()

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
        ended = system.start(self.enclose(Launch(argv), _Trial())).stop(grace=60)
        if ended.cause != "exit" or ended.status:
            why = ended.stderr.strip().rpartition("\n")[2] or str(ended)
            raise SandboxError(f"the sandbox is not available: {why}")

    def enclose(self, launch: Launch, entrant: Occupant, *, building: bool = False) -> Launch:
        """The same launch inside the sandbox. A build may write to the entrant's folder."""
        if not seccomp.supported():
            raise SandboxError("the sandbox is not available: it needs Linux on x86-64 or ARM64")
        try:
            forbidden_calls = seccomp.program()
        except RuntimeError:  # how pyseccomp says that the library is missing
            raise SandboxError("the sandbox is not available: install libseccomp2") from None
        memory = max(self.memory_mb, _BUILD_MEMORY_MB) if building else self.memory_mb
        processes = max(self.processes, _BUILD_PROCESSES) if building else self.processes
        scratch = str(_MIB * (_BUILD_SCRATCH_MB if building else _SCRATCH_MB))
        view = mounts(entrant, self.entrants, self.hidden, writable=building)

        argv = [_helper("bwrap"), "--die-with-parent", "--hostname", "sandbox"]
        argv += [f"--unshare-{kind}" for kind in ("net", "pid", "ipc", "uts", "cgroup-try")]
        argv += ["--proc", "/proc", "--dev", "/dev"]
        for folder in ("/tmp", "/dev/shm"):
            argv += ["--perms", "1777", "--size", scratch, "--tmpfs", folder]
        argv += [*view, "--chdir", str(entrant.workplace)]
        for folder in ("/proc", "/dev", "/"):
            argv += ["--remount-ro", folder]
        limits = [_helper("prlimit"), f"--data={memory * _MIB}", f"--nproc={processes}"]
        limits += ["--core=0", f"--fsize={_BUILD_FILE_MB * _MIB}", f"--nofile={_OPEN_FILES}", "--"]
        if os.geteuid() == 0:
            rights, demotion = _demotion(launch.held.enter_context(lease_user()))
        else:
            rights, demotion = ["--unshare-user"], []

        rules, writing = os.pipe()
        launch.held.callback(os.close, rules)
        os.write(writing, forbidden_calls)
        os.close(writing)
        argv += [*rights, "--seccomp", str(rules), "--", *demotion, *limits, *launch.argv]
        env = _environment(entrant, memory)
        return replace(
            launch, argv=argv, cwd=Path("/"), env=env, pass_fds=[rules], max_memory=memory * _MIB
        )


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


def _environment(entrant: Occupant, memory_mb: int) -> dict[str, str]:
    programs = [*tools(), *filter(None, [program_of(entrant)])]
    folders = [str(p.parent) for p in programs if str(p.parent) not in SYSTEM_PATH]
    python_path = [*filter(None, [os.environ.get("PYTHONPATH")]), *user_site()]
    return {
        "PATH": os.pathsep.join(dict.fromkeys([*folders, *SYSTEM_PATH])),
        "HOME": "/tmp",
        "LANG": "C.UTF-8",
        "PYTHONPATH": os.pathsep.join(python_path),
        # These runtimes size their heaps by the machine's memory unless they are told.
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory_mb}m -XX:MaxRAMPercentage=50",
        "NODE_OPTIONS": f"--max-old-space-size={memory_mb // 2}",
        "GOMEMLIMIT": f"{memory_mb // 2}MiB",
    }
