"""The rule options, their presets, and their text form."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from numbers import Integral
from typing import Any

# Each option's values. The enums of rules.proto number them in this order, from 1.
RULE_OPTIONS = {
    "discards": ("lid", "bag"),
    "unfinished": ("keep", "return"),
    "floor": ("free", "forced"),
    "wall": ("colored", "gray"),
}
MOST_ROUNDS = 10_000
_OTHER_SPELLINGS = {"grey": "gray", "coloured": "colored"}


@dataclass(frozen=True, slots=True)
class Rules:
    """A rule set. The defaults are the official rules."""

    discards: str = "lid"
    unfinished: str = "keep"
    floor: str = "free"
    wall: str = "colored"
    max_rounds: int = 100

    def __post_init__(self) -> None:
        for option, choices in RULE_OPTIONS.items():
            if (value := getattr(self, option)) not in choices:
                raise ValueError(f"{option} must be {' or '.join(choices)}, not {value!r:.40}")
        rounds: object = self.max_rounds
        if isinstance(rounds, Integral) and not isinstance(rounds, bool):  # one of numpy's, too
            object.__setattr__(self, "max_rounds", int(rounds))
        if type(self.max_rounds) is not int or not 1 <= self.max_rounds <= MOST_ROUNDS:
            raise ValueError(
                f"max_rounds must be a number from 1 to {MOST_ROUNDS}, not {self.max_rounds!r:.40}"
            )

    @staticmethod
    def official() -> "Rules":
        """The printed rules."""
        return Rules()

    @staticmethod
    def house() -> "Rules":
        """Discards and unfinished lines go back to the bag, and the floor is a last resort."""
        return Rules(discards="bag", unfinished="return", floor="forced")

    @staticmethod
    def parse(text: str) -> "Rules":
        """Read a preset and options, such as `house wall=gray`, separated by spaces or commas."""
        if len(text) > 1000:
            raise ValueError("the rules are longer than 1000 characters")
        return _parse(text)

    def __str__(self) -> str:
        return _describe(self)


@lru_cache(maxsize=128)
def _parse(text: str) -> Rules:
    presets = {"official": Rules.official(), "house": Rules.house()}
    words = "=".join(part.strip() for part in text.lower().split("=")).replace(",", " ").split()
    if not words:
        raise ValueError("no rules are named: try official or house")
    named = {word for word in words if word in presets}
    if len(named) > 1:
        raise ValueError("the rules can be official or house, not both")
    options: dict[str, Any] = {}
    for word in words:
        if word not in presets:
            option, value = _parse_option(word)
            if options.setdefault(option, value) != value:
                raise ValueError(f"{option} is given twice, with different values")
    return Rules(**asdict(presets[named.pop() if named else "official"]) | options)


def _parse_option(word: str) -> tuple[str, str | int]:
    if word in ("gray", "grey"):
        return "wall", "gray"
    option, _, value = word.partition("=")
    option = option.replace("-", "_")
    if option == "max_rounds":
        return option, int(value) if value.isdecimal() else value
    if option not in RULE_OPTIONS:
        raise ValueError(
            f"unknown rules {word!r:.40}: use official, house, gray, or OPTION=VALUE "
            f"with {', '.join(RULE_OPTIONS)} or max_rounds"
        )
    return option, _OTHER_SPELLINGS.get(value, value)


@lru_cache(maxsize=128)
def _describe(rules: Rules) -> str:
    def against(name: str, preset: Rules) -> list[str]:
        changed = [item for item in asdict(rules).items() if item not in asdict(preset).items()]
        return [name, *(f"{option}={value}" for option, value in changed)]

    official, house = against("official", Rules()), against("house", Rules.house())
    return " ".join(house if len(house) < len(official) else official)
