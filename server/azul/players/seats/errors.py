"""What it means when a Python bot raises an error."""

import traceback

from azul.match import SeatFailure
from azul.players.plugins.spec import SpecError
from azul.players.processes.blame import MachineTrouble, excuse_error
from azul.rules import MalformedMove


def failure_of(error: BaseException) -> SeatFailure | MachineTrouble:
    """For a trusted bot. The error's text may hold anything, so the failure has only its type."""
    if isinstance(error, MalformedMove):
        return SeatFailure("bad_reply", str(error))
    if trouble := excuse_error(str(error)):
        return MachineTrouble(trouble)
    return SeatFailure("crashed", f"it raised {type(error).__name__}")


def bot_traceback(error: BaseException) -> str:
    """The traceback without the frames of ours that lead to the bot's."""
    if isinstance(error, SpecError):
        cause = bot_traceback(error.__cause__) if error.__cause__ else ""
        # A cause of one line has no frames, and the error's own text repeats it.
        return (cause if cause.count("\n") > 1 else "") + f"{error}\n"
    ours = ("azul.players", "importlib", "concurrent")
    frames = error.__traceback__
    while frames and str(frames.tb_frame.f_globals.get("__package__")).startswith(ours):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames))
