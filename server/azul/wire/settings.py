"""Rules and clocks as messages, and back."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from azul.match import Clock
from azul.rules import RULE_OPTIONS, Rules
from azul.v1 import match_pb2, rules_pb2

_PRESETS = {rules_pb2.PRESET_OFFICIAL: Rules.official(), rules_pb2.PRESET_HOUSE: Rules.house()}


@lru_cache(maxsize=256)
def rules_to_proto(rules: Rules) -> rules_pb2.Rules:
    """The message is shared: copy it before changing it."""
    message = rules_pb2.Rules(max_rounds=rules.max_rounds)
    for option, values in RULE_OPTIONS.items():
        setattr(message, option, values.index(getattr(rules, option)) + 1)
    for preset, its_rules in _PRESETS.items():
        if rules == its_rules:
            message.preset = preset
    return message


def rules_from_proto(message: rules_pb2.Rules) -> Rules:
    """Raises ValueError for an unknown value."""
    preset = _PRESETS.get(message.preset or rules_pb2.PRESET_OFFICIAL)
    if preset is None:
        raise ValueError(f"preset has no value {message.preset}")
    options: dict[str, Any] = {"max_rounds": message.max_rounds or preset.max_rounds}
    for option, values in RULE_OPTIONS.items():
        number = getattr(message, option)
        if not 0 <= number <= len(values):
            raise ValueError(f"{option} has no value {number}")
        options[option] = values[number - 1] if number else getattr(preset, option)
    return Rules(**options)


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
