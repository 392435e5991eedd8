"""The rule options, their presets, and their text form."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from numbers import Integral
from typing import Any

from azul.rules._boards import BOARDS, Layout
from azul.rules._move import ALL_MOVES, MOVE_COUNT

# Each option's values. The enums of rules.proto have the same names.
RULE_OPTIONS = {
    "discards": ("lid", "bag"),
    "unfinished": ("keep", "return"),
    "floor": ("free", "forced"),
    "wall": tuple(BOARDS),
    "factories": ("plain", "special"),
}
# The options that override a board's numbers: how many each has, the highest, and an example.
_NUMBERS = {"floor_costs": (7, 9, "1012123"), "bonuses": (3, 99, "3/10/12")}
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
    factories: str = "plain"
    floor_costs: tuple[int, ...] | None = None
    bonuses: tuple[int, ...] | None = None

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
        for option in _NUMBERS:
            if (given := getattr(self, option)) is not None:
                numbers = _numbers(option, given)
                # What the board has anyway is no option, so that equal games have equal rules.
                is_usual = numbers == getattr(BOARDS[self.wall], option)
                object.__setattr__(self, option, None if is_usual else numbers)

    @property
    def layout(self) -> Layout:
        """What is printed on each board."""
        board = BOARDS[self.wall]
        if self.floor_costs is None and self.bonuses is None:
            return board
        costs, bonuses = self.floor_costs or board.floor_costs, self.bonuses or board.bonuses
        return replace(board, floor_costs=costs, bonuses=bonuses)

    @property
    def action_count(self) -> int:
        """Every move that these rules can allow has an `index` below this."""
        return len(ALL_MOVES) if self.factories == "special" else MOVE_COUNT

    @property
    def needs(self) -> tuple[str, ...]:
        """What a bot must say that it understands, or it might play another game than this one."""
        needs = {
            "layout": self.wall not in ("colored", "gray") or self.layout != BOARDS[self.wall],
            "special_factories": self.factories == "special",
        }
        return tuple(word for word, needed in needs.items() if needed)

    @staticmethod
    def official() -> "Rules":
        """The printed rules."""
        return Rules()

    @staticmethod
    def house() -> "Rules":
        """Discards and unfinished lines go back to the bag, and the floor is a last resort."""
        return Rules(discards="bag", unfinished="return", floor="forced")

    @staticmethod
    def parse(text: str, **overrides: Any) -> "Rules":
        """Read a preset and options, such as `house wall=gray`, separated by spaces or commas.

        Options that are given as keywords replace those of the text.
        """
        if len(text) > 1000:
            raise ValueError("the rules are longer than 1000 characters")
        return Rules(**_parse(text) | overrides) if overrides else _parsed(text)

    def __str__(self) -> str:
        return _describe(self)


@lru_cache(maxsize=128)
def _parsed(text: str) -> Rules:
    return Rules(**_parse(text))


def _parse(text: str) -> dict[str, Any]:
    presets = {"official": Rules.official(), "house": Rules.house()}
    words = re.sub(r" ?([=/]) ?", r"\1", " ".join(text.lower().split())).replace(",", " ").split()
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
    return asdict(presets[named.pop() if named else "official"]) | options


def _parse_option(word: str) -> tuple[str, object]:
    if (wall := _OTHER_SPELLINGS.get(word, word)) in BOARDS:
        return "wall", wall
    option, _, value = word.partition("=")
    option = option.replace("-", "_")
    if option == "max_rounds":
        return option, int(value) if value.isdecimal() else value
    if option in _NUMBERS:
        return option, _numbers(option, value)
    if option not in RULE_OPTIONS:
        raise ValueError(
            f"unknown rules {word!r:.40}: use official, house, gray, or OPTION=VALUE "
            f"with {', '.join([*RULE_OPTIONS, *_NUMBERS])} or max_rounds"
        )
    return option, _OTHER_SPELLINGS.get(value, value)


def _numbers(option: str, given: Any) -> tuple[int, ...]:
    """The floor's costs or the bonuses, from their text or from integers."""
    count, highest, example = _NUMBERS[option]
    parts = given
    if isinstance(given, str):
        digits = given.split("/") if "/" in given or highest > 9 else given
        parts = [int(part) if part.isdecimal() else part for part in digits]
    numbers = tuple(parts) if isinstance(parts, Iterable) else ()
    if len(numbers) != count or not all(
        isinstance(number, Integral) and 0 <= int(number) <= highest for number in numbers
    ):
        raise ValueError(
            f"{option} must be {count} numbers from 0 to {highest}, as in {option}={example}, "
            f"not {given!r:.40}"
        )
    return tuple(map(int, numbers))


@lru_cache(maxsize=128)
def _describe(rules: Rules) -> str:
    def against(name: str, preset: Rules) -> list[str]:
        options = [*RULE_OPTIONS, *_NUMBERS, "max_rounds"]
        changed = [it for it in options if getattr(rules, it) != getattr(preset, it)]
        return [name, *(f"{option}={_value_text(rules, option)}" for option in changed)]

    official, house = against("official", Rules()), against("house", Rules.house())
    return " ".join(house if len(house) < len(official) else official)


def _value_text(rules: Rules, option: str) -> str:
    value = getattr(rules, option)
    if option not in _NUMBERS:
        return str(value)
    return ("/" if option == "bonuses" else "").join(map(str, value))
