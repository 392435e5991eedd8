"""The `Play` conversation as lines of JSON, for both of its ends: the referee and a bot's process.

A line is a `PlayResponse` or a `PlayRequest` in canonical JSON, default values included. A bot may
also reply in the shorter forms that people write. Only `line_of` and `turn_line` load protobuf.
A bot's process never calls them, so it starts sooner.
"""

import json
import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from azul.match import Answer, Result
from azul.rules import RULE_OPTIONS, Color, Game, MalformedMove, Move, Rules

if TYPE_CHECKING:
    from google.protobuf.message import Message

READY_LINE = b'{"ready":{"understands":["layout","special_factories"]}}\n'
MAX_LINE = 64 * 1024

# How C, Go, Rust and Python print a value that is no finite number. It must not cost the game.
_NOT_FINITE = re.compile(r'("value"\s*:\s*)[-+]?(?:nan|inf(?:inity)?)\b', re.IGNORECASE)
# Nearly every answer has this form. There are few moves, so each one's text is read only once.
USUAL_ANSWER = re.compile(
    r'{"answer": ?{"turn": ?(0|[1-9][0-9]{0,8}), ?"move": ?({"\w+": ?{[^{}]{1,80}}})}}'
)
_decode = json.JSONDecoder(strict=False).decode  # which lets a note hold a raw tab
_KINDS = {"take", "place", "send"}
_COLORS = {
    word: color
    for color in Color
    for word in (f"COLOR_{color.name}", color.name, color.letter, str(color + 1))
}


class ProtocolError(ValueError):
    """A line is not what the other end may say."""


def line_of(message: "Message") -> bytes:
    """Any message. For a turn use `turn_line`, since protobuf prints one in milliseconds."""
    from google.protobuf.json_format import MessageToDict

    return _line(MessageToDict(message, always_print_fields_with_no_presence=True))


def turn_line(game: Game, number: int, seconds: float | None) -> bytes:
    from azul.wire.views import turn_json

    return turn_json(game, number, seconds) + b"\n"


def move_fields(move: Move) -> dict[str, Any]:
    """A move as the fields of a `Move` message, which are also its canonical JSON."""
    factory, color, line, column = move.factory, move.color, move.line, move.column
    fields = {
        "factory": None if factory is None else factory + 1,
        "center": factory is None and move.kind == "take",
        "color": None if color is None else f"COLOR_{color.name}",
        "line": None if line is None else line + 1,
        "floor": line is None and move.kind == "take",
        "column": None if column is None else column + 1,
    }
    return {move.kind: {name: value for name, value in fields.items() if value}}


@cache
def move_json(move: Move) -> bytes:
    return _line(move_fields(move)).strip()


def answer_line(number: int, answer: Move | Answer) -> bytes:
    move, thought = answer.move if isinstance(answer, Answer) else answer, ""
    if isinstance(answer, Answer):
        thought = "" if answer.value is None else f',"value":{answer.value!r}'
        thought += f',"note":{json.dumps(answer.note)}'
    return b'{"answer":{"turn":%d,"move":%b%b}}\n' % (number, move_json(move), thought.encode())


def error_line(message: str) -> bytes:
    """A bot's word that it has no move. The referee refuses this line, and quotes the message."""
    return _line({"error": message})


def _line(fields: dict[str, Any]) -> bytes:
    return json.dumps(fields, separators=(",", ":")).encode() + b"\n"


def parse_message(line: bytes) -> tuple[str, tuple[Any, ...]]:
    """What the referee says: its kind, and the arguments for the bot. An unknown kind is empty."""
    try:
        message = json.loads(line)
        if (turn := message.get("turn")) is not None:
            game = Game.from_position(turn["state"]["position"])
            return "turn", (game, int(turn.get("number", 0)), turn.get("seconds"))
        if (start := message.get("start")) is not None:
            seat, seed = int(start.get("seat", 0)), int(start.get("rngSeed", 0))
            return "start", (seat, list(start["players"]), _rules(start["rules"]), seed)
        if (over := message.get("over")) is not None:
            return "over", (_result(over["result"]),)
    except KeyError as error:
        raise ProtocolError(f"a message on stdin lacks the field {error}") from None
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ProtocolError(f"stdin must carry one JSON message a line: {error}") from None
    return "", ()


def _rules(fields: dict[str, Any]) -> Rules:
    if "text" in fields:
        return Rules.parse(fields["text"])
    options = {it: fields[it].rpartition("_")[2].lower() for it in RULE_OPTIONS if it in fields}
    return Rules(max_rounds=fields["maxRounds"], **options)


def _result(fields: dict[str, Any]) -> Result:
    forfeits = {
        forfeit.get("seat", 0): forfeit["reason"].removeprefix("FORFEIT_REASON_").lower()
        for forfeit in fields.get("forfeits", ())
    }
    ending = fields["ending"].removeprefix("ENDING_").lower()
    winners, ranks = fields.get("winners", []), fields.get("ranks", [])
    return Result(ending, fields["scores"], winners, ranks, forfeits)


def check_ready(line: bytes, rules: Rules) -> None:
    """Raises `ProtocolError` unless a bot's `ready` says that it understands what the rules need.

    A bot that knows nothing of a variant would misread the position, and play another game.
    """
    if not rules.needs:
        return
    try:
        ready = _fields(_fields(_decode(_text_of(line)), "a reply")["ready"], "`ready`")
        missing = set(rules.needs).difference(ready["understands"])
    except (ValueError, LookupError, TypeError):
        missing = set(rules.needs)
    if missing:
        wanted = _line({"ready": {"understands": rules.needs}}).decode().strip()
        raise ProtocolError(
            f"it does not say that it can play {rules}: a bot that can answers `start` with "
            f"{wanted}, as the starters of `azul new-bot` do"
        )


def _text_of(line: bytes) -> str:
    return line.decode(errors="replace").strip().lstrip("\ufeff")


def parse_reply(line: bytes) -> tuple[Move | Answer, int | None] | None:
    """An answer and the turn that it names, or None for `ready`. Else raises `ProtocolError`."""
    text = _text_of(line)
    try:
        if usual := USUAL_ANSWER.fullmatch(text):
            return _move_in(usual[2]), int(usual[1])
        if text.startswith(("{", '"')):
            return _reply(_decode(_NOT_FINITE.sub(r"\1null", text)))
        if text.lower() == "ready":
            return None
        return Move.parse(text), None
    except ProtocolError:
        raise
    except (json.JSONDecodeError, RecursionError):
        problem = "it is not one whole JSON object"
    except ValueError as error:
        stray = isinstance(error, MalformedMove) and not text.startswith(("{", '"'))
        problem = "it is neither JSON nor a move; print logs to stderr" if stray else str(error)
    shown = repr(text[:120]) + ("..." if len(text) > 120 else "")
    raise ProtocolError(f"cannot read the line {shown}: {problem[:200]}")


@lru_cache(maxsize=2048)
def _move_in(text: str) -> Move:
    return _move(_decode(text))


def _reply(value: Any) -> tuple[Move | Answer, int | None] | None:
    if isinstance(value, str):
        return Move.parse(value), None
    fields = _fields(value, "a reply")
    if "answer" in fields:
        if isinstance(fields["answer"], str):
            return _reply(fields["answer"])
        fields = _fields(fields["answer"], "`answer`")
    elif "ready" in fields:
        return None
    elif fields.keys() == {"error"}:
        raise ProtocolError(str(fields["error"])[:1000])
    turn = _number(fields, "turn", 0, 2**31 - 1) if "turn" in fields else None
    if not fields.keys() & {"move", "notation", *_KINDS}:
        raise ValueError('it must be {"ready":{}} or {"answer":{"turn":N,"move":MOVE}}')
    move = _move(fields.get("notation") or fields.get("move", fields))
    if "value" in fields or "note" in fields:
        return Answer(move, fields.get("value"), fields.get("note", "")), turn
    return move, turn


def _move(value: Any) -> Move:
    if isinstance(value, str):
        return Move.parse(value)
    fields = _fields(value, "`move`")
    if len(fields.keys() & _KINDS) != 1:
        raise ValueError("`move` needs one of `take`, `place` and `send`")
    if "send" in fields:
        send = _fields(fields["send"], "`send`")
        return Move.send(_color(send), _number(send, "factory", 1, 9) - 1)
    if "place" in fields:
        place = _fields(fields["place"], "`place`")
        return Move.place(_number(place, "line", 1, 5) - 1, _number(place, "column", 1, 5) - 1)
    take = _fields(fields["take"], "`take`")
    color = _color(take)
    return Move.take(
        _either(take, "factory", 9, "center"), color, _either(take, "line", 5, "floor")
    )


def _color(fields: dict[str, Any]) -> Color:
    color = _COLORS.get(str(fields.get("color")).upper())
    if color is None:
        raise ValueError("`color` must be a color, such as COLOR_RED")
    return color


def _either(take: dict[str, Any], name: str, highest: int, flag: str) -> int | None:
    """An index from 0, or None if the flag is set. A struct may print both, one of them as zero."""
    if take.get(flag) is not True:
        return _number(take, name, 1, highest) - 1
    if take.get(name):
        raise ValueError(f"give `{name}` or `{flag}`, not both")
    return None


def _fields(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be an object")
    return {key.lower(): field for key, field in value.items() if field is not None}


def _number(fields: dict[str, Any], name: str, lowest: int, highest: int) -> int:
    value = fields.get(name)
    if isinstance(value, str) and value.isdecimal() and len(value) < 12:
        value = int(value)
    if type(value) not in (int, float) or not lowest <= value <= highest or value % 1:  # type: ignore[operator]
        raise ValueError(f"`{name}` must be a whole number from {lowest} to {highest}")
    return int(value)  # type: ignore[arg-type]
