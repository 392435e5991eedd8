"""Runs a Python bot as a process that speaks JSON lines. It loads no protobuf, to start sooner."""

import faulthandler
import gc
import os
import sys
from contextlib import suppress

from azul.players.plugins.bot import Unavailable
from azul.players.plugins.files import act_as_script
from azul.players.plugins.python_bot import SeatedBot
from azul.players.plugins.registry import load
from azul.players.plugins.spec import CommandSpec, FileSpec, PluginSpec, SpecError, parse_spec
from azul.players.processes.stdio import claim_stdio
from azul.players.seats.asides import counts_line, outage_line
from azul.rules import Game, MalformedMove
from azul.wire.json_lines import READY_LINE, ProtocolError, answer_line, error_line, parse_message

SAY_WHEN_LOADED = "--say-when-loaded"


def serve(spec: PluginSpec | FileSpec, say_when_loaded: bool = False) -> None:
    """Plays games until stdin ends. What the bot prints, also at import, goes to stderr.

    With `say_when_loaded`, it first makes a bot on trial, and says `ready` or what is wrong.
    """
    reading, writing = claim_stdio()
    stderr = sys.stderr
    try:
        if isinstance(spec, FileSpec) and spec.path.is_file():
            act_as_script(spec.path)
        make = load(spec)
        if say_when_loaded:
            make()
            os.write(writing, READY_LINE)
    except SpecError as error:
        if not say_when_loaded or isinstance(error.__cause__, ImportError):
            raise  # the parent can tell more from stderr
        os.write(writing, error_line(str(error)))
        return
    bot: SeatedBot | None = None
    with os.fdopen(reading, "rb") as lines:
        for line in filter(bytes.strip, lines):
            kind, values = parse_message(line)
            try:
                if kind == "start":
                    bot, reply = SeatedBot(make, *values), READY_LINE
                elif kind == "turn":
                    if bot is None:
                        raise ProtocolError("`turn` came before `start`")
                    reply = _answer(bot, *values)
                else:
                    if kind == "over" and bot is not None:
                        bot.finish(*values)
                    continue
            except Unavailable as outage:
                reply = outage_line(outage)
            with suppress(ValueError):  # the bot may have closed it
                stderr.flush()  # so that an unfinished line counts to this move
            os.write(writing, (counts_line(bot.counts) if bot and bot.counts else b"") + reply)


def _answer(bot: SeatedBot, game: Game, number: int, seconds: float | None) -> bytes:
    try:
        return answer_line(number, bot.choose(game, number, seconds))
    except MalformedMove as error:
        _print_traceback(error)
        return error_line(str(error))


def _print_traceback(error: Exception) -> None:
    from azul.players.seats.errors import bot_traceback  # which every game would pay to import

    sys.stderr.write(bot_traceback(error))
    sys.stderr.flush()


def main() -> None:
    gc.freeze()  # the collector need not look through our own modules, now or at the exit
    faulthandler.enable()
    spec = parse_spec(sys.argv[1])
    assert not isinstance(spec, CommandSpec)
    try:
        serve(spec, SAY_WHEN_LOADED in sys.argv)
    except Exception as error:
        _print_traceback(error)
        os._exit(1)  # a thread of the bot's would hold up a normal exit


if __name__ == "__main__":
    main()
