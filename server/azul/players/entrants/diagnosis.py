"""Finds the ordinary reasons why a bot's process won't start, and says what to type.

It runs outside the sandbox, so it reads no file that lies outside an entrant's folder.
"""

import os
import re
import shutil
import sys
import unicodedata
from contextlib import suppress
from itertools import islice
from pathlib import Path, PureWindowsPath

from azul.players.entrants import requirements
from azul.players.entrants.entrant import Entrant, locate
from azul.players.entrants.walk import walk
from azul.players.plugins.files import is_plugin_file
from azul.players.plugins.spec import CommandSpec
from azul.players.processes.child import Exit
from azul.players.processes.system import command_line

_MOST_FILES = 2000  # that are searched for a misspelled name
_SHELL_WORDS = {"&&", "||", "|", ";", ">", ">>", "<", "2>", "2>&1"}
_SYSTEMS = {b"MZ": "win32", b"\x7fELF": "linux", b"\xcf\xfa\xed\xfe": "darwin"}
_SYSTEM_NAMES = {"win32": "Windows", "linux": "Linux", "darwin": "macOS"}
_RUNNERS = {".py": "python3", ".js": "node", ".mjs": "node", ".jar": "java -jar", ".sh": "sh"}
_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\r?\n.*^oid ", re.S | re.M)
_LFS_POINTER_BYTES = 1024
LFS_ADVICE = "is only a Git LFS pointer: run `git lfs pull` to get the file itself, or remove it"


def is_lfs_pointer(data: bytes) -> bool:
    """A repository's download may hold these few lines in place of a large file."""
    return len(data) < _LFS_POINTER_BYTES and _LFS_POINTER.match(data) is not None


def diagnose(entrant: Entrant, ended: Exit, packages: Path | None = None) -> str | None:
    """Why the bot's process ended, if its files or its last words show an ordinary mistake."""
    with suppress(OSError, ValueError):
        spec = entrant.spec
        why = _command(entrant, spec.argv, ended) if isinstance(spec, CommandSpec) else None
        why = why or _imports(entrant, ended, packages) or _data_files(entrant, ended)
        return why or _lfs_pointers(entrant)
    return None


def diagnose_build(entrant: Entrant, ended: Exit) -> str | None:
    with suppress(OSError, ValueError):
        if "\r" in (entrant.build or ""):
            return "the build line holds a carriage return: remove it"
        for word in (entrant.build or "").split():
            if _mentions(ended, word) and (why := _script(entrant, word, ended)):
                return why
        return _lfs_pointers(entrant)
    return None


def _lfs_pointers(entrant: Entrant) -> str | None:
    if entrant.folder is None:
        return None
    for entry in islice(walk(entrant.workplace, lambda folder: folder.name == ".git"), _MOST_FILES):
        is_small = (
            entry.is_file(follow_symlinks=False) and entry.stat().st_size < _LFS_POINTER_BYTES
        )
        if is_small and is_lfs_pointer(Path(entry).read_bytes()):
            return f"{Path(entry).relative_to(entrant.workplace).as_posix()} {LFS_ADVICE}"
    return None


def _command(entrant: Entrant, argv: tuple[str, ...], ended: Exit) -> str | None:
    program = argv[0]
    if ended.status in (126, 127) and (
        _SHELL_WORDS & set(argv) or program in ("cd", "source") or re.match(r"\w+=|[~$]", program)
    ):
        return "no shell runs the command: put it in a script, or write cmd:sh -c 'COMMAND'"
    for word in argv:
        if why := _script(entrant, word, ended):
            return why
        file = _own_file(entrant, word)
        if ended.status == 0 and file and file.suffix == ".py" and is_plugin_file(file):
            return f"{word} is a plugin file, which reads no stdin: name it without cmd:"
    for word in argv[1:2]:
        is_code = Path(word).suffix in _RUNNERS and Path(word).name in ended.stderr
        if is_code and (why := _missing(entrant, word)):
            return why
    if re.search(r"GLIBC\w*_[\d.]+' not found|loading shared libraries", ended.stderr):
        return f"{program} needs a library that is not on this machine: build it on this machine"
    if ended.status not in (126, 127) or not _mentions(ended, program):
        return None
    if Path(program).name != program:
        return _missing(entrant, program)
    if _own_file(entrant, program):
        return f"{program} is looked for on the PATH: write ./{program} for the file in its folder"
    if shutil.which(program) is None:
        instead = ", or write python3" if program in ("python", "py") else ""
        return f"{program} is not on the PATH: install it{instead}"
    return None


def _missing(entrant: Entrant, program: str) -> str | None:
    path = locate(program, entrant.directory)
    if entrant.folder is not None and not path.is_relative_to(entrant.workplace):
        return None
    if path.is_dir():
        return f"{program} is a folder: name the program in it"
    if path.exists():
        return None
    for other in path.parent.glob("*"):
        if path.name.lower() in (other.name.lower(), other.stem.lower()):
            return f"there is no {program}, but there is {other.name}: names must match exactly"
    if entrant.build:
        return f"the build did not make {program}: compare the lines build and bot"
    return f"there is no {program} in {entrant.directory}: build it first, or add a build line"


def _script(entrant: Entrant, word: str, ended: Exit) -> str | None:
    """What keeps the system from running one of the entrant's own files."""
    if (path := _own_file(entrant, word)) is None:
        return None
    with path.open("rb") as file:
        head = file.read(256)
    first = head.partition(b"\n")[0]
    refused = ended.status in (126, 127) and _mentions(ended, word)
    is_script = head.startswith(b"#!") or path.suffix == ".sh"
    if is_script and first.endswith(b"\r") and (refused or re.search(r"\r.|\\r", ended.stderr)):
        return f"{word} has Windows line endings (CR LF): save it with LF, or run dos2unix {word}"
    by_env = re.match(r"#!\s*/usr/bin/env\s+(\w\S*)", os.fsdecode(first))
    if by_env and ended.status == 127 and shutil.which(by_env[1]) is None:
        return f"the first line of {word} names {by_env[1]}, which is not on the PATH"
    if not refused:
        return None
    if head.startswith(b"\xef\xbb\xbf#!"):
        return f"{word} starts with a byte order mark: save it as UTF-8 without one"
    made_for = next((name for magic, name in _SYSTEMS.items() if head.startswith(magic)), None)
    if made_for and made_for != sys.platform:
        return f"{word} is a program for {_SYSTEM_NAMES[made_for]}: build it on this machine"
    if not made_for and not head.startswith(b"#!") and path.suffix in _RUNNERS:
        return _no_first_line(word, _RUNNERS[path.suffix])
    if sys.platform != "win32" and not path.stat().st_mode & 0o111 and "denied" in ended.stderr:
        return f"{word} is not marked as a program: run chmod +x {word}"
    if made_for and re.search("format error|No such file|not found", ended.stderr):
        return f"{word} was built for another processor or C library: build it on this machine"
    if head.startswith(b"#!") and sys.platform != "win32":
        interpreter = os.fsdecode(b"".join(first[2:].split()[:1]))
        if not Path(interpreter).exists():
            return f"the first line of {word} names {interpreter}, which is not on this machine"
    elif not made_for and re.search("format error|not a valid", ended.stderr):
        return _no_first_line(word, "INTERPRETER")
    return None


def _no_first_line(word: str, runner: str) -> str:
    add = "" if sys.platform == "win32" else f"start it with a line #!/usr/bin/env {runner}, or "
    return f"the system does not know what runs {word}: {add}write cmd:{runner} {word}"


def _imports(entrant: Entrant, ended: Exit, packages: Path | None) -> str | None:
    last = _last_words(ended)
    home = entrant.file.parent if entrant.file else entrant.directory
    if "attempted relative import" in last:
        return "a bot runs as a script: write `import helper`, not `from . import helper`"
    for name in re.findall(r"(?:module|from) '(\w+)'", last):
        is_clash = name in sys.stdlib_module_names or name == "azul" or "circular" in last
        if is_clash and (home / f"{name}.py").is_file():
            return f"its own {name}.py has the name of another module: rename that file"
    if not (missing := re.search(r"No module named '(\w+)([\w.]*)'", last)):
        return None
    name = missing[1]
    if name == "azul_bots":
        return "the sandbox hides the built-in bots from entrants"
    for other in home.glob("*.py"):
        if other.stem.lower() == name.lower() and other.stem != name:
            return f"it imports {name}, but the file is {other.name}: names must match exactly"
    if (home / f"{name}.py").is_file():
        return f"its own {name}.py is found in place of a package: rename that file"
    return None if missing[2] else _absent_module(entrant, name, packages)


def _absent_module(entrant: Entrant, name: str, packages: Path | None) -> str:
    problem = f"the module {name} is neither beside the bot nor installed"
    if packages is not None:
        return f"{problem}: add its file, or ask the organizer to allow its package"
    if warning := requirements.warning(entrant):
        return warning
    python = sys.executable
    if isinstance(entrant.spec, CommandSpec):
        program = entrant.spec.argv[0]
        python = program if Path(program).name.startswith("py") else "python3"
    install = [python, "-m", "pip", "install"]
    if entrant.file is None and (file := requirements.file_in(entrant.directory)):
        return f"{problem}. If you trust the file, run: {command_line([*install, '-r', str(file)])}"
    return f"{problem}: add its file, or run {command_line(install)} with its package's name"


def _data_files(entrant: Entrant, ended: Exit) -> str | None:
    last = _last_words(ended)
    if "Read-only file system" in last:
        return "in the sandbox a bot can't write to its folder: print to stderr, or write to /tmp"
    if not (missing := re.search(r"No such file or directory: '([^'\n]+)'", last)):
        return None
    opened = missing[1].replace("\\\\", "\\")  # Python shows each backslash twice
    wanted = PureWindowsPath(opened)  # which takes either kind of slash
    relative = wanted.name if wanted.anchor else wanted.as_posix()
    for entry in islice(walk(entrant.directory), _MOST_FILES):
        found = Path(entry).relative_to(entrant.directory).as_posix()
        if found.lower() == relative.lower() and found != opened:
            return f"it opens {opened}, but its file is {found}: write exactly that"
        if found != opened and not found.isascii() and _ascii_of(found) == _ascii_of(relative):
            return (
                f"it opens {opened}, but its file is {found}: the name is in another encoding or"
                " Unicode form, as a zip may leave it, so rename the file with ASCII letters"
            )
    return f"it opens {opened}, which is not there. Paths start from {entrant.directory}"


def _ascii_of(name: str) -> str:
    """What is left of a name in any encoding."""
    return unicodedata.normalize("NFC", name).encode("ascii", "ignore").decode()


def _last_words(ended: Exit) -> str:
    return "\n".join(ended.stderr.strip().splitlines()[-2:])


def _own_file(entrant: Entrant, word: str) -> Path | None:
    path = locate(word, entrant.directory)
    is_own = entrant.folder is None or path.is_relative_to(entrant.workplace)
    return path if is_own and os.path.isfile(path) else None  # noqa: PTH113  (never raises)


def _mentions(ended: Exit, word: str) -> bool:
    return word in ended.stderr.strip().rpartition("\n")[2]
