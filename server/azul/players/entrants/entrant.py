"""An entrant: a bot with a name, and perhaps a folder and a build command of its own."""

import difflib
import errno
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from azul.players.entrants.toml import parse_toml
from azul.players.plugins.spec import (
    MAX_LENGTH,
    CommandSpec,
    FileSpec,
    PluginSpec,
    Spec,
    SpecError,
    parse_choice,
    parse_spec,
)
from azul.players.processes.system import in_folder
from azul.text import repair_name

MANIFEST = "bot.toml"
_MAX_MANIFEST = 64 * 1024
NUMBERED_NAME = 56  # leaves room for a number within a record's limit


@dataclass(frozen=True)
class Entrant:
    """`folder` is where a file or command is found, built and run; by default the current one.

    `build` is a line for the system's shell: `sh`, or `cmd.exe` on Windows. `archive` is the zip
    file that the folder was unpacked from, if there is one.
    """

    name: str
    spec: Spec
    folder: Path | None = None
    build: str | None = None
    archive: Path | None = None

    @classmethod
    def parse(cls, text: str) -> "Entrant":
        """Reads a bot in any form: a specification, or a folder that holds `bot.toml`.

        Options may follow a folder, as in `./ada:depth=2`. It runs nothing.
        """
        if named := folder_named(text):
            folder, choice = named
            if not os.path.isfile(folder / MANIFEST):  # noqa: PTH113  (never raises)
                raise no_manifest(folder)
            return cls.from_folder(folder).choosing(choice)
        try:
            return cls.of(parse_spec(text))
        except SpecError as error:
            raise SpecError(_about_path(text) or str(error)) from None

    @classmethod
    def of(cls, spec: Spec) -> "Entrant":
        return cls(_tidy(_name_of(spec)), spec)

    @classmethod
    def from_folder(cls, folder: Path) -> "Entrant":
        """Reads `bot.toml`: `bot` (a specification), and optionally `name` and `build`."""
        path, folder = folder / MANIFEST, folder.resolve()
        try:
            if not is_plain_file(path):
                raise ValueError("it must be a plain file, and not a link")
            with path.open("rb") as file:
                data = file.read(_MAX_MANIFEST + 1)
            if len(data) > _MAX_MANIFEST:
                raise ValueError(f"it is larger than {_MAX_MANIFEST} bytes")
            values = {key.lower(): value for key, value in parse_toml(data).items()}
            for key, value in values.items():
                if key not in ("name", "bot", "build"):
                    close = difflib.get_close_matches(key, ("name", "bot", "build"), n=1)
                    hint = f"did you mean {close[0]}?" if close else "use bot, name and build"
                    raise ValueError(f"unknown key {key}: {hint}")
                if not isinstance(value, str) or "\0" in value:
                    raise ValueError(f"{key} must be text in quotes")
            if "bot" not in values:
                raise ValueError('it needs a line such as bot = "cmd:./mybot"')
            spec = parse_spec(values["bot"])
        except (OSError, ValueError) as error:
            if is_machines_fault(error):
                raise
            raise SpecError(f"{path}: {error}") from None
        return cls(_tidy(values.get("name", folder.name)), spec, folder, values.get("build"))

    def choosing(self, choice: str) -> "Entrant":
        """The entrant with these options, as in `depth=2`, on top of those that it has."""
        if not choice:
            return self
        spec, (name, options) = self.spec, parse_choice(choice)
        spec = replace(spec, options=tuple(dict(spec.options + options).items()))
        if name:
            if not isinstance(spec, PluginSpec | FileSpec):
                raise SpecError(f"{self.name} is a command, which takes only options: key=value")
            spec = replace(spec, name=name)
        return replace(self, name=_tidy(f"{self.name}:{choice.strip()}"), spec=spec)

    @property
    def file(self) -> Path | None:
        """The absolute path of a `.py` entrant."""
        if not isinstance(self.spec, FileSpec):
            return None
        return locate(self.spec.path, self.workplace)

    @property
    def anchored(self) -> Spec:
        """The specification, with a file's path made absolute."""
        if isinstance(self.spec, FileSpec) and self.file:
            return replace(self.spec, path=self.file)
        return self.spec

    @property
    def workplace(self) -> Path:
        """The absolute folder from which its paths start."""
        return (self.folder or Path()).resolve()

    @property
    def directory(self) -> Path:
        """The folder in which it runs. For a `.py` file on its own, that is the file's folder."""
        file = self.file
        return file.parent if file and not self.build and not self.manifest else self.workplace

    @property
    def names_a_plugin(self) -> bool:
        """Whether it is an installed bot by its own `bot.toml`, and not by the organizer's word."""
        if not isinstance(self.spec, PluginSpec) or self.manifest is None:
            return False
        with suppress(SpecError):
            written = Entrant.from_folder(self.workplace).spec
            return isinstance(written, PluginSpec) and written.name == self.spec.name
        return False

    @property
    def manifest(self) -> Path | None:
        """The `bot.toml` in its folder, if there is one."""
        path = self.workplace / MANIFEST
        return path if self.folder is not None and is_plain_file(path) else None

    @property
    def argument(self) -> str:
        """How to name this entrant on a command line."""
        if isinstance(self.spec, CommandSpec):
            choice = ",".join(map("=".join, self.spec.options))
        else:
            choice = str(self.spec).partition(".py:")[2] if self.file else ""
        if self.archive is not None:
            return f"{self.archive}:{choice}" if choice else str(self.archive)
        if self.folder is None or isinstance(self.spec, PluginSpec):
            return str(self.spec)
        with suppress(SpecError):
            written = Entrant.from_folder(self.folder)
            if written.spec == self.spec:
                return str(self.workplace)
            if written.choosing(choice).spec == self.spec:
                return f"{self.workplace}:{choice}"
        if isinstance(self.spec, CommandSpec):
            return str(replace(self.spec, argv=tuple(in_folder(self.workplace, self.spec.argv))))
        return str(self.anchored)

    def verify(self) -> None:
        """Raises `SpecError` for an unknown bot or option, or a missing file. Runs no entrant."""
        if self.folder is not None and not self.folder.is_dir():
            raise SpecError(f"{self.folder}: no such folder")
        if isinstance(self.spec, PluginSpec):
            from azul.players.plugins.registry import installed, load

            name = self.spec.name
            if name not in installed().bots:
                if (self.workplace / f"{name}.py").is_file():
                    raise SpecError(f"no bot is named {name}: did you mean ./{name}.py?")
                if (self.workplace / name).is_file():
                    raise SpecError(f"no bot is named {name}: did you mean cmd:./{name}?")
            load(self.spec)
        elif isinstance(self.spec, FileSpec) and not self.build:
            assert self.file is not None
            try:
                found = self.file.is_file()
            except OSError as error:
                raise SpecError(f"{self.spec.path}: {error.strerror}") from None
            if not found:
                path = str(self.spec.path)
                hint = f'. To run a command, write "cmd:{path}"' if " " in path else ""
                for other in self.file.parent.glob("*.[pP][yY]"):
                    if other != self.file and other.name.lower() == self.file.name.lower():
                        hint = f", but there is {other.name}: names must match exactly"
                raise SpecError(f"{path}: no such file{hint}")


def folder_named(text: str) -> tuple[Path, str] | None:
    """The folder that a text names, by its own path or by that of `bot.toml`, and the options."""
    # By os.path, since Path raises on a name that is too long.
    colons = [colon.start() for colon in re.finditer(":", text[:MAX_LENGTH])]
    for end in (len(text), *colons):
        path, choice = os.path.expanduser(text[:end]), text[end + 1 :]  # noqa: PTH111
        is_path = "/" in path or os.sep in path
        if Path(path).name == MANIFEST and os.path.isfile(path):  # noqa: PTH113
            return Path(path).parent, choice
        if path and os.path.isfile(os.path.join(path, MANIFEST)):  # noqa: PTH113, PTH118
            if not choice or is_path or not _is_installed(path):
                return Path(path), choice
        elif is_path and os.path.isdir(path):  # noqa: PTH112
            return Path(path), choice
    return None


def _about_path(text: str) -> str | None:
    """What is wrong with a text that is no specification, if it looks like a path."""
    if not re.fullmatch(r"[\w.~/\\ -]{1,200}", text) or Path(text).name == text:
        return None
    path = locate(text, Path())
    if os.path.isfile(path):  # noqa: PTH113  (never raises)
        return f'{text} is no .py file or folder: to run it as a program, write "cmd:{text}"'
    hint = f": did you mean {text}.py?" if os.path.isfile(f"{path}.py") else ""  # noqa: PTH113
    return f"there is no file or folder {text}{hint}"


def _is_installed(name: str) -> bool:
    from azul.players.plugins.registry import installed

    return name.lower() in installed().bots


def no_manifest(folder: Path) -> SpecError:
    """An archive often unpacks one level too deep, and an editor may add to a file's name."""
    near = [path for path in folder.glob("*") if path.name.lower().startswith(MANIFEST)]
    near += folder.glob(f"*/{MANIFEST}")
    if len(near) == 1:
        return SpecError(
            f"{folder} has no {MANIFEST}, only {near[0].relative_to(folder).as_posix()}"
        )
    return SpecError(
        f'{folder} has no {MANIFEST}: add one, with a line such as bot = "bot.py" or'
        ' bot = "cmd:./mybot"'
    )


def is_machines_fault(error: Exception) -> bool:
    """Whether a file could not be read or written for a reason that no entry is to blame for."""
    shortages = errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO
    return isinstance(error, OSError) and error.errno in shortages


def is_plain_file(path: Path) -> bool:
    """A link may lead to the organizer's own files, and reading a pipe would never end."""
    return not path.is_symlink() and path.is_file()


def locate(path: Path | str, base: Path) -> Path:
    """The absolute path. By os.path, since Path raises on an unknown ~user or a loop of links."""
    return Path(os.path.realpath(base / os.path.expanduser(path)))  # noqa: PTH111


def with_distinct_names(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Numbers the repeats of a name: `random`, `random-2`."""
    named: dict[str, Entrant] = {}
    for entrant in entrants:
        name, number = entrant.name, 1
        while name in named:
            number += 1
            name = f"{entrant.name[:NUMBERED_NAME]}-{number}"
        named[name] = replace(entrant, name=name)
    return list(named.values())


def _name_of(spec: Spec) -> str:
    if isinstance(spec, CommandSpec):
        # `python3 ada.py` is better known as ada.
        files = [word for word in spec.argv[1:] if re.fullmatch(r"[^-].*\.[a-z]+", word)]
        return Path(files[0] if files else spec.argv[0]).stem
    if isinstance(spec, FileSpec):
        return str(PluginSpec(spec.name or spec.path.stem, spec.options))
    return str(spec)


def _tidy(name: str) -> str:
    return repair_name(name) or "bot"
