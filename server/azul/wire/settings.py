"""Rules and clocks as messages, and back."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from azul.match import Clock
from azul.rules import RULE_OPTIONS, Rules
from azul.v1 import game_pb2, match_pb2, rules_pb2

_PRESETS = {rules_pb2.PRESET_OFFICIAL: "official", rules_pb2.PRESET_HOUSE: "house"}
# For each option, its enum's numbers by value: `wall` has `gray` for WALL_RULE_GRAY.
_ENUMS = {
    field.name: {value.name.partition("_RULE_")[2].lower(): value.number for value in enum.values}
    for field in rules_pb2.Rules.DESCRIPTOR.fields
    if field.name in RULE_OPTIONS and (enum := field.enum_type)
}


@lru_cache(maxsize=256)
def rules_to_proto(rules: Rules) -> rules_pb2.Rules:
    """The message is shared: copy it before changing it."""
    message = rules_pb2.Rules(
        max_rounds=rules.max_rounds,
        floor_costs=rules.floor_costs,
        bonuses=bonuses_to_proto(rules.bonuses) if rules.bonuses else None,
        text=str(rules),
    )
    for option, numbers in _ENUMS.items():
        setattr(message, option, numbers.get(getattr(rules, option)) or numbers["other"])
    for preset, name in _PRESETS.items():
        if message.text == name:
            message.preset = preset
    return message


def bonuses_to_proto(bonuses: tuple[int, ...]) -> game_pb2.Bonuses:
    return game_pb2.Bonuses(row=bonuses[0], column=bonuses[1], color=bonuses[2])


def rules_from_proto(message: rules_pb2.Rules) -> Rules:
    """Raises ValueError for an unknown value."""
    if message.preset and message.preset not in _PRESETS:
        raise ValueError(f"preset has no value {message.preset}")
    named = f"{_PRESETS.get(message.preset, '')} {message.text}".strip()
    options: dict[str, Any] = {}
    for option, numbers in _ENUMS.items():
        number = getattr(message, option)
        value = next((value for value in numbers if numbers[value] == number), None)
        if value is None or (value == "other" and not message.text):
            raise ValueError(f"{option} has no value {number}")
        if value not in ("unspecified", "other"):
            options[option] = value
    if message.max_rounds:
        options["max_rounds"] = message.max_rounds
    if message.floor_costs:
        options["floor_costs"] = tuple(message.floor_costs)
    if message.HasField("bonuses"):
        options["bonuses"] = message.bonuses.row, message.bonuses.column, message.bonuses.color
    return Rules.parse(named or "official", **options)


def clock_to_proto(clock: Clock) -> match_pb2.Clock:
    return match_pb2.Clock(
        move_seconds=clock.move_seconds,
        reserve_seconds=clock.reserve_seconds,
        increment_seconds=clock.increment_seconds,
        startup_seconds=clock.startup_seconds,
        on_timeout=match_pb2.TimeoutPolicy.Value(f"TIMEOUT_POLICY_{clock.on_timeout.upper()}"),
    )


def clock_from_proto(message: match_pb2.Clock) -> Clock:
    """Raises ValueError for a value that is unknown or out of range."""
    if message.on_timeout not in match_pb2.TimeoutPolicy.values():
        raise ValueError(f"on_timeout has no value {message.on_timeout}")
    clock = Clock(
        message.move_seconds,
        message.reserve_seconds,
        message.increment_seconds,
        message.startup_seconds,
    )
    falls_back = message.on_timeout == match_pb2.TIMEOUT_POLICY_FALLBACK
    return replace(clock, on_timeout="fallback") if falls_back else clock
