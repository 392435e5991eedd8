"""Runs a Python bot as a process that speaks JSON lines. It loads no protobuf, to start sooner."""

import faulthandler
import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any

from azul.match import Result
from azul.players.plugins.python_bot import SeatedBot
from azul.players.plugins.registry import load
from azul.players.plugins.spec import CommandSpec, FileSpec, PluginSpec, SpecError, parse_spec
from azul.rules import Game, MalformedMove, Move, Rules


class ProtocolError(ValueError):
    """A line on stdin is not what a referee would say."""


def claim_stdio() -> tuple[int, int]:
    """Takes stdin and stdout for a protocol. From now on prints, from C too, go to stderr."""
    sys.stdout.flush()
    fds = os.dup(0), os.dup(1)
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return fds


def serve(spec: PluginSpec | FileSpec) -> None:
    """Plays games until stdin ends. What the bot prints, also at import, goes to stderr."""
    reading, writing = claim_stdio()
    make = load(spec)
    bot: SeatedBot | None = None
    with os.fdopen(reading, "rb") as lines:
        for line in filter(bytes.strip, lines):
            kind, values = _read(line)
            reply: object
            if kind == "start":
                bot, reply = SeatedBot(make, *values), {"ready": {}}
            elif kind == "turn":
                if bot is None:
                    raise ProtocolError("`turn` came before `start`")
                try:
                    reply = {"answer": {"turn": values[1], "move": _move(bot.choose(*values))}}
                except MalformedMove as error:
                    sys.stderr.write(bot_traceback(error))
                    reply = {"error": str(error)}  # the referee refuses this, and quotes it
            else:
                if kind == "over" and bot is not None:
                    bot.finish(*values)
                continue
            os.write(writing, json.dumps(reply, separators=(",", ":")).encode() + b"\n")


def _read(line: bytes) -> tuple[str, tuple[Any, ...]]:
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
    names = ("discards", "unfinished", "floor", "wall")
    options: dict[str, Any] = {name: fields[name].rpartition("_")[2].lower() for name in names}
    return Rules(max_rounds=fields["maxRounds"], **options)


def _result(fields: dict[str, Any]) -> Result:
    forfeits = {
        forfeit.get("seat", 0): forfeit["reason"].removeprefix("FORFEIT_REASON_").lower()
        for forfeit in fields.get("forfeits", ())
    }
    ending = fields["ending"].removeprefix("ENDING_").lower()
    winners, ranks = fields.get("winners", []), fields.get("ranks", [])
    return Result(ending, fields["scores"], winners, ranks, forfeits)


def _move(move: Move) -> object:
    if move.color is None:
        assert move.line is not None and move.column is not None
        return {"place": {"line": move.line + 1, "column": move.column + 1}}
    source = {"center": True} if move.factory is None else {"factory": move.factory + 1}
    destination = {"floor": True} if move.line is None else {"line": move.line + 1}
    return {"take": {**source, "color": f"COLOR_{move.color.name}", **destination}}


def bot_traceback(error: BaseException) -> str:
    """The traceback without the frames of ours that lead to the bot's."""
    if isinstance(error, SpecError):
        cause = bot_traceback(error.__cause__) if error.__cause__ else ""
        # A cause of one line has no frames, and the error's own text repeats it.
        return (cause if cause.count("\n") > 1 else "") + f"{error}\n"
    ours = ("azul.players", "importlib")
    frames = error.__traceback__
    while frames and str(frames.tb_frame.f_globals.get("__package__")).startswith(ours):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))


def main() -> None:
    faulthandler.enable()
    spec = parse_spec(sys.argv[1])
    assert not isinstance(spec, CommandSpec)
    try:
        serve(spec)
    except Exception as error:
        sys.stderr.write(bot_traceback(error))
        sys.stderr.flush()
        os._exit(1)  # a thread of the bot's would hold up a normal exit


if __name__ == "__main__":
    main()
