"""A bot's options: the keyword parameters of its class, given as text."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from azul.players.plugins.spec import OptionError, Options

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_WANTED = {"int": "a whole number", "float": "a number", "bool": "true or false"}


@dataclass(frozen=True)
class Option:
    name: str
    type: str  # int, float, bool or str
    default: str  # empty if it has none, or None
    required: bool


def options_of(factory: Callable[..., object]) -> list[Option]:
    options = []
    for p in _parameters(factory):
        if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY):
            required = p.default is p.empty
            default = "" if required or p.default is None else str(p.default)
            options.append(Option(p.name, _type_of(p), default, required))
    return options


def convert(bot: str, factory: Callable[..., object], given: Options) -> dict[str, object]:
    """The options as keyword arguments, each of the type of its annotation or default."""
    known = {option.name: option for option in options_of(factory)}
    takes_any = any(p.kind is p.VAR_KEYWORD for p in _parameters(factory))
    values: dict[str, object] = {}
    for key, text in given:
        if key not in known and not takes_any:
            has = f"its options are {', '.join(known)}" if known else "it takes none"
            raise OptionError(f"{bot} has no option {key!r}: {has}")
        kind = known[key].type if key in known else "str"
        try:
            values[key] = _value(kind, text)
        except (KeyError, ValueError):
            raise OptionError(f"{bot}: {key} must be {_WANTED[kind]}, not {text!r}") from None
    for option in known.values():
        if option.required and option.name not in values:
            raise OptionError(f"{bot} needs an option, as in {bot}:{option.name}=VALUE")
    return values


def _parameters(factory: Callable[..., object]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(factory).parameters.values())
    except ValueError:  # a compiled class may have no signature
        return []


def _type_of(parameter: inspect.Parameter) -> str:
    # By name, since an annotation may be a string that can't be evaluated from here.
    annotated = parameter.annotation is not parameter.empty
    words = re.findall(r"\w+", str(parameter.annotation if annotated else type(parameter.default)))
    return next((kind for kind in ("str", "float", "int", "bool") if kind in words), "str")


def _value(kind: str, text: str) -> object:
    if kind == "bool":
        return _TRUTH[text.lower()]
    if kind == "int":
        return int(text)
    if kind == "float":
        if not math.isfinite(float(text)):
            raise ValueError(text)
        return float(text)
    return text
