"""Finds bots, in installed plugins and in plugin files, and loads the one that is named."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import pluggy

from azul.players.plugins import hooks
from azul.players.plugins.bot import Bot
from azul.players.plugins.files import import_file
from azul.players.plugins.options import Option, convert, options_of
from azul.players.plugins.spec import FileSpec, OptionError, PluginSpec, SpecError, is_name

OWN_DISTRIBUTION = "azul-arena"


@dataclass(frozen=True)
class BotInfo:
    name: str
    factory: Callable[..., Bot]
    source: str  # the distribution or file that gives it

    @property
    def description(self) -> str:
        return inspect.cleandoc(self._unwrapped.__doc__ or "").partition("\n")[0]

    @property
    def options(self) -> list[Option]:
        return options_of(self.factory)

    @property
    def analyzes(self) -> bool:
        return hasattr(self.factory, "analyze")

    @property
    def waits(self) -> bool:
        return inspect.iscoroutinefunction(getattr(self._unwrapped, "choose", None))

    @property
    def hosted(self) -> bool:
        return bool(getattr(self._unwrapped, "hosted", True))

    @property
    def package(self) -> str:
        return self._unwrapped.__module__.partition(".")[0]

    @property
    def _unwrapped(self) -> Callable[..., Bot]:
        return self.factory.func if isinstance(self.factory, partial) else self.factory


@dataclass
class Registry:
    """Bots by name, and a sentence for each plugin or name that could not be taken."""

    bots: dict[str, BotInfo] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def add(self, source: str, load_plugin: Callable[[], object]) -> BaseException | None:
        """Takes one plugin's bots. A broken plugin is noted, and its error returned."""
        try:
            with redirect_stdout(sys.stderr):  # stdout may be carrying JSON
                bots = _ask(load_plugin())
        except (Exception, SystemExit) as error:
            self.problems.append(f"{source} failed to load: {type(error).__name__}: {error}")
            return error
        for name, factory in bots.items():
            if name in self.bots:
                self.problems.append(
                    f"the name {name} is given by both {self.bots[name].source} and {source};"
                    " the first is used"
                )
            else:
                self.bots[name] = BotInfo(name, factory, source)
        return None

    def find(self, name: str) -> BotInfo:
        if name in self.bots:
            return self.bots[name]
        import difflib  # which every bot's process would pay to import

        close = difflib.get_close_matches(name, self.bots, n=1)
        names = ", ".join(sorted(self.bots)) or "none"
        hint = f"did you mean {close[0]}?" if close else f"there are {names}"
        broken = " (a plugin failed to load: see `azul bots`)" if self.problems else ""
        raise SpecError(f"no bot is named {name}: {hint}{broken}")


@cache
def installed() -> Registry:
    """The bots of every installed plugin. The built-in ones come first, so keep their names."""
    from importlib.metadata import entry_points  # slow to import, and a plugin file needs none

    registry = Registry()
    points = [(p.dist.name if p.dist else p.name, p) for p in entry_points(group=hooks.PROJECT)]
    # One by one, since pluggy's own loader stops at the first broken plugin.
    for source, point in sorted(points, key=lambda pair: (pair[0] != OWN_DISTRIBUTION, pair[0])):
        registry.add(source, point.load)
    return registry


@cache
def from_file(path: Path) -> Registry:
    """The bots of a plugin file. This runs the file's code in this process."""
    if not path.is_file():
        raise SpecError(f"{path}: no such file")
    registry = Registry()
    if error := registry.add(str(path), partial(import_file, path.resolve())):
        raise SpecError(registry.problems[0]) from error
    return registry


def describe(spec: PluginSpec | FileSpec) -> BotInfo:
    if isinstance(spec, PluginSpec):
        return installed().find(spec.name)
    registry = from_file(spec.path)
    if spec.name is not None:
        return registry.find(spec.name)
    if len(registry.bots) != 1:
        names = ", ".join(registry.bots) or "none"
        raise SpecError(f"{spec.path} must give one bot, or be named as FILE:BOT; it gives {names}")
    return next(iter(registry.bots.values()))


def load(spec: PluginSpec | FileSpec) -> Callable[[], Bot]:
    """A callable that makes the bot. A ValueError from its class becomes an `OptionError`."""
    info = describe(spec)
    options = convert(info.name, info.factory, spec.options)
    return partial(_make, info.name, info.factory, options) if options else info.factory


def _make(name: str, factory: Callable[..., Bot], options: dict[str, object]) -> Bot:
    try:
        return factory(**options)
    except ValueError as error:
        raise OptionError(f"{name}: {error}") from error


def analyst() -> PluginSpec:
    """The bot that analyzes unless another is named: `champion`, or else the first that can."""
    able = [info.name for info in installed().bots.values() if info.analyzes]
    if not able:
        raise SpecError("no installed bot can analyze")
    return PluginSpec("champion" if "champion" in able else able[0])


def _ask(plugin: object) -> dict[str, Callable[..., Bot]]:
    manager = pluggy.PluginManager(hooks.PROJECT)
    manager.add_hookspecs(hooks)
    manager.register(plugin)
    if not manager.hook.azul_bots.get_hookimpls():
        raise TypeError(
            "it has no function azul_bots marked with @azul.hookimpl. Add one that returns"
            ' {"NAME": YourClass}; or, if it reads stdin, name it as "cmd:python3 FILE"'
        )
    answers = manager.hook.azul_bots()
    if not answers or not isinstance(answers[0], Mapping):
        raise TypeError("azul_bots must return a dict of names and classes")
    for name, factory in answers[0].items():
        if not isinstance(name, str) or not is_name(name) or name.lower() == "cmd":
            raise TypeError(f"{name!r} can't name a bot: use letters, digits, _ and -")
        if not callable(factory):
            raise TypeError(f"azul_bots must map {name} to a class, not to an instance")
    return {name.lower(): factory for name, factory in answers[0].items()}
