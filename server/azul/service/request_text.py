"""Reads the text fields of requests, within the server's limits."""

import re
from collections.abc import Mapping

from azul.players.plugins.spec import OptionError, PluginSpec, SpecError, parse_spec
from azul.rules import Game, Record, RecordError, Rules
from azul.service.config import MAX_LABELS, MAX_RECORD_CHARACTERS, MAX_ROUNDS, MAX_SPEC_CHARACTERS
from azul.service.errors import ApiError, invalid
from azul.text import check_name, legible

_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")


def name(text: str, field: str) -> str:
    try:
        return check_name(text)
    except ValueError as error:
        raise invalid(f"`{field}`: {error}") from None


def bot_name(spec: str) -> str:
    """What a hosted bot is called unless it is given a name."""
    return spec[:64].strip()


def player_id(text: str, field: str) -> str:
    return _tag(text, f"`{field}`", 128)


def reason(text: str) -> str:
    return _tag(text, "`reason`", 256).strip()


def labels(given: Mapping[str, str]) -> Mapping[str, str]:
    if len(given) > MAX_LABELS:
        raise invalid(f"`labels` has at most {MAX_LABELS} entries")
    for key, value in given.items():
        if not _tag(key, "a key of `labels`", 64):
            raise invalid("a key of `labels` can't be empty")
        _tag(value, "a value of `labels`", 256)
    return given


def _tag(text: str, what: str, longest: int) -> str:
    if len(text) > longest:
        raise invalid(f"{what} has at most {longest} characters")
    if _CONTROL.search(text):
        raise invalid(f"{what} can't hold a control character")
    return text


def bounded(rules: Rules, reason: str = "INVALID_FIELD") -> Rules:
    """The number of rounds bounds a log, and so the work of loading or replaying it."""
    if rules.max_rounds > MAX_ROUNDS:
        raise ApiError(reason, f"`max_rounds` is at most {MAX_ROUNDS} on a server")
    return rules


def any_position(text: str) -> Game:
    try:
        return Game.from_position(text)
    except ValueError as error:
        raise ApiError("INVALID_POSITION", str(error)) from None


def position(text: str) -> Game:
    """A game that is not over."""
    game = any_position(text)
    if game.is_over:
        raise ApiError("INVALID_POSITION", "the game is over in this position")
    return game


def record(text: str) -> Record:
    if len(text) > MAX_RECORD_CHARACTERS:
        raise ApiError("INVALID_RECORD", f"a record has at most {MAX_RECORD_CHARACTERS} characters")
    try:
        parsed = Record.parse(text)
    except RecordError as error:
        raise ApiError("INVALID_RECORD", f"line {error.line}: {error.message}") from None
    bounded(parsed.rules, "INVALID_RECORD")
    return parsed


def installed_bot(text: str) -> PluginSpec:
    if len(text) > MAX_SPEC_CHARACTERS:
        raise invalid(f"`bot` has at most {MAX_SPEC_CHARACTERS} characters")
    try:
        spec = parse_spec(text)
    except SpecError as error:
        raise bot_refusal(error) from None
    if not isinstance(spec, PluginSpec):
        raise ApiError("UNKNOWN_BOT", "a server hosts only installed bots, never a file or command")
    if legible(str(spec)) != str(spec):  # everyone at the table is shown it
        raise ApiError("INVALID_BOT_OPTION", "a bot's option can't hold a control character")
    return spec


def bot_refusal(error: SpecError) -> ApiError:
    reason = "INVALID_BOT_OPTION" if isinstance(error, OptionError) else "UNKNOWN_BOT"
    return ApiError(reason, str(error))
