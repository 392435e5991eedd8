"""What comes back when a bot is asked for a move, other than the bare move."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import SupportsFloat

from azul.rules import MalformedMove, Move

LONGEST_NOTE = 1000


@dataclass(frozen=True, slots=True, init=False)
class Answer:
    """A move, with what the bot thought of it. Only the bot's owner sees the value and the note.

    `value` is the final lead in points that the bot expects for itself. One that is no finite
    number is dropped, and a note is cut at 1,000 characters, so that neither can cost a game.
    """

    move: Move
    value: float | None
    note: str

    def __init__(
        self, move: Move | str, value: SupportsFloat | None = None, note: str = ""
    ) -> None:
        if not isinstance(move, Move | str):
            raise MalformedMove("MALFORMED_MOVE", f"an answer needs a move, not {move!r:.80}")
        number = math.nan
        if value is not None:
            with suppress(TypeError, ValueError, OverflowError):
                number = float(value)
        text = "" if note is None else str(note)[:LONGEST_NOTE].encode(errors="replace").decode()
        object.__setattr__(self, "move", Move.parse(move) if isinstance(move, str) else move)
        object.__setattr__(self, "value", number if math.isfinite(number) else None)
        object.__setattr__(self, "note", text)


class SeatFailure(Exception):
    """The seat forfeits this game: timeout, crashed, bad_reply, illegal_move or resigned.

    Where `detail` quotes the bot's own words or files, `public` is what its opponents are told.
    """

    def __init__(self, reason: str, detail: str, public: str = "") -> None:
        super().__init__(reason, detail, public)
        self.reason = reason
        self.detail = detail.encode(errors="replace").decode()  # a lone surrogate can't be stored
        self.public = public or self.detail

    def __str__(self) -> str:
        return self.detail


def late(seconds: float) -> SeatFailure:
    return SeatFailure("timeout", f"no move within {seconds:.3g} s")


def unready(seconds: float) -> SeatFailure:
    return SeatFailure("timeout", f"not ready within {seconds:.3g} s")
