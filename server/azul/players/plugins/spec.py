"""The ways to name a bot: `greedy`, `champion:seconds=0.1`, `./my_bot.py` and `cmd:./mybot -x`."""

import re
import shlex
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

MAX_LENGTH = 4096
_NAME = re.compile(r"\w[\w.-]{0,63}")

Options = tuple[tuple[str, str], ...]


class SpecError(ValueError):
    """A specification that is malformed, or names a bot that can't be loaded."""


class OptionError(SpecError):
    """An option that is malformed, or that the bot does not take."""


@dataclass(frozen=True)
class PluginSpec:
    """An installed bot."""

    name: str
    options: Options = ()

    def __str__(self) -> str:
        return self.name + _suffix(self.options)


@dataclass(frozen=True)
class FileSpec:
    """A plugin file. `name` picks among its bots, and is None if it has only one."""

    path: Path
    name: str | None = None
    options: Options = ()

    def __str__(self) -> str:
        path = str(self.path) if self.path.anchor else f"./{self.path.as_posix()}"
        return path + (f":{self.name}" if self.name else "") + _suffix(self.options)


@dataclass(frozen=True)
class CommandSpec:
    """A process that speaks JSON lines. It is given its options as further arguments."""

    argv: tuple[str, ...]
    options: Options = ()

    @property
    def command(self) -> list[str]:
        return [*self.argv, *map("=".join, self.options)]

    def __str__(self) -> str:
        return "cmd:" + shlex.join(self.command)


@dataclass(frozen=True)
class RemoteSpec:
    """A tournament's entrant that runs on its owner's machine."""

    options: Options = ()

    def __str__(self) -> str:
        return "remote"


Spec = PluginSpec | FileSpec | CommandSpec | RemoteSpec


def parse_spec(text: str) -> PluginSpec | FileSpec | CommandSpec:
    """Reads a specification. It opens no file and loads nothing."""
    if len(text) > MAX_LENGTH:
        raise SpecError(f"a bot's specification has at most {MAX_LENGTH} characters")
    if "\0" in text:
        raise SpecError("a bot's specification can't hold a NUL character")
    text = text.strip()
    if text[:4].lower() == "cmd:":
        return _command(text[4:])
    file = re.fullmatch(r"(.*?\.py)(?::(.*))?", text, re.IGNORECASE | re.DOTALL)
    if file and not re.match(r"[\w.-]+:\s*\w+\s*=", file[1]):  # not `name:key=some.py`
        return FileSpec(Path(file[1]), *parse_choice(file[2] or ""))
    name, _, rest = text.partition(":")
    return PluginSpec(_name(name), _options(rest))


def parse_choice(text: str) -> tuple[str | None, Options]:
    """What may follow a file or a folder: a bot's name, options, or both, as in `name:key=1`."""
    name, _, rest = text.partition(":")
    if "=" in name:
        return None, _options(text)
    return _name(name) if name else None, _options(rest)


def is_name(text: str) -> bool:
    """Whether a plugin may give a bot this name. In many scripts, letters come with marks."""
    letters = (char for char in text if not unicodedata.category(char).startswith("M"))
    return _NAME.fullmatch("".join(letters)) is not None


def _command(line: str) -> CommandSpec:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # there a backslash parts the folders of a path
    try:
        argv = list(words)
    except ValueError as error:
        raise SpecError(f"cannot split the command {line!r}: {error}") from None
    if not argv or not argv[0]:
        raise SpecError("cmd: needs a command, as in cmd:./mybot")
    return CommandSpec(tuple(argv))


def _name(text: str) -> str:
    name = text.strip().lower()
    if not is_name(name):
        raise SpecError(
            f"{text[:80]!r} is not a bot: give a name such as greedy, a .py file, a folder with a"
            " bot.toml, or cmd:COMMAND"
        )
    return name


def _options(text: str) -> Options:
    options: dict[str, str] = {}
    # A separator counts only before the next key, so that a value may hold commas and colons.
    for part in re.split(r"[,:](?=\s*\w+\s*=)", text.strip().rstrip(",")) if text.strip() else ():
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not equals or not key.isidentifier():
            raise OptionError(f"{part[:80]!r} is not an option: write key=value")
        if key in options:
            raise OptionError(f"the option {key} is given twice")
        options[key] = value
    return tuple(options.items())


def _suffix(options: Options) -> str:
    return ":" + ",".join(f"{key}={value}" for key, value in options) if options else ""
