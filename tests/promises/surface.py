"""Lists the public Python API and the command line, one promise a line.

Run as a program, it writes surface.txt and names the lines that went. It reads the source and
not the compiled modules, which lose their signatures.
"""

import dataclasses
import enum
import importlib
import inspect
import re
import sys
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path

import click

SNAPSHOT = Path(__file__).with_name("surface.txt")
MODULES = ["azul", "azul.rules", "azul.env", "azul.testing", "azul_client"]


class PreferSource:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name.startswith(("azul.", "azul_bots.")):  # compiled code cannot call the source
            return FileFinder(path[0], (SourceFileLoader, [".py"])).find_spec(name)
        return None


def shown(default):
    plain = default is None or isinstance(default, int | float | str | bytes | tuple)
    return repr(default) if plain else "…"


def parameters(name, function):
    """One line each, so that a new optional parameter is an addition and any other a change."""
    try:
        signature = inspect.signature(function)
    except ValueError:
        return
    given = [p for p in signature.parameters.values() if p.name not in ("self", "cls")]
    given = [p for p in given if not p.name.startswith("_")]
    required = [p.name for p in given if p.default is p.empty and "VAR" not in p.kind.name]
    waits = "async " * inspect.iscoroutinefunction(function)
    yield f"{name} {waits}requires ({', '.join(required)})"
    for index, p in enumerate(given):
        place = "keyword" if p.kind is p.KEYWORD_ONLY else f"#{index}"
        yield f"{name} takes {place} {p.name}" + f"={shown(p.default)}" * (p.default is not p.empty)


def assigned(kind):
    """The attributes that a class sets on its instances."""
    try:
        return re.findall(r"self\.(\w+)(?::[^=\n]+)? = ", inspect.getsource(kind))
    except (OSError, TypeError):  # a generated message
        return []


def members(name, kind):
    if issubclass(kind, enum.Enum):
        yield from (f"{name}.{member.name} = {member.value!r}" for member in kind)
    elif not getattr(kind, "_is_protocol", False):
        yield from parameters(name, kind)
    if issubclass(kind, Exception):
        yield from (f"{name} is a {base.__name__}" for base in kind.__mro__[1:-3])
    if dataclasses.is_dataclass(kind):
        yield from (f"{name}.{f.name}" for f in dataclasses.fields(kind) if f.name[0] != "_")
    for owner in kind.__mro__:
        if owner.__module__.startswith("azul"):
            declared = inspect.get_annotations(owner)
            for attribute in (*vars(owner), *declared, *assigned(owner)):
                if not attribute.startswith("_"):
                    yield f"{name}.{attribute}"
                    if inspect.isroutine(value := getattr(kind, attribute, None)):
                        yield from parameters(f"{name}.{attribute}", value)


def python_api():
    seen = {}
    for module in map(importlib.import_module, MODULES):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            if id(value) in seen:
                yield f"{name} is {seen[id(value)]}"
                continue
            yield name
            if inspect.isclass(value) and value.__module__.startswith("azul"):
                seen[id(value)] = name
                yield from members(name, value)
            elif inspect.isroutine(value):
                seen[id(value)] = name
                yield from parameters(name, value)


def commands_of(group, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield prefix + name, command
        if isinstance(command, click.Group):
            yield from commands_of(command, f"{prefix}{name} ")


def command_line():
    from azul.cli import main

    for name, command in commands_of(main):
        options = command.params
        yield f"$ azul {name} requires ({', '.join(p.name for p in options if p.required)})"
        for p in options:
            value = "" if getattr(p, "is_flag", False) else " VALUE"
            for flag in (*p.opts, *p.secondary_opts):
                yield f"$ azul {name} {flag}{value}"
            if p.envvar:
                yield f"$ azul {name} reads {p.envvar}"
            for choice in getattr(p.type, "choices", ()):
                yield f"$ azul {name} {p.opts[-1]} {choice}"


if __name__ == "__main__":
    sys.meta_path.insert(0, PreferSource)
    lines = {*python_api(), *command_line()}
    if "--print" in sys.argv:
        print("\n".join(sorted(lines)))
    else:
        for line in sorted(set(SNAPSHOT.read_text().splitlines()) - lines):
            print(f"Gone, so if the manual showed it, give an upgrade step: {line}")
        SNAPSHOT.write_text("\n".join(sorted(lines)) + "\n")
