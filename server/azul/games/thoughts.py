"""What each bot thought, move by move: its value, its note and what it printed."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from azul.match import Answer, Forfeited, Match, Result
from azul.players.seats.seat import Seat, Seating
from azul.rules import Game, Move, Record

LOG_BYTES = 256 * 1024  # for one seat in one game
MOST_LOG_BYTES = 16 * 2**20  # which an `async` bot gets, so that a model's whole exchange is kept
START_UP = -1
_CUT = "[the rest of this game's log is left out]"


@dataclass(frozen=True, slots=True)
class Thought:
    """`turn` counts the moves made before this one.

    It is `START_UP` for what the bot printed before the game. For what it printed after the game,
    it is the number of moves in the game. `failure` says why the turn was forfeited or warned.
    """

    seat: int
    turn: int
    value: float | None = None
    note: str = ""
    stderr: str = ""
    failure: str = ""


def log_lines(thoughts: Iterable[Thought], record: Record) -> Iterator[str]:
    """A log as it is stored. Each line has the mark of its game."""
    mark = game_mark(record)
    for thought in thoughts:
        yield json.dumps(asdict(thought) | {"game": mark}, ensure_ascii=False) + "\n"


def game_mark(record: Record) -> str:
    """Differs between two games, even if they are of one set and have the same moves."""
    moves = [str(entry) for entry in record.entries if isinstance(entry, Move)]
    return hashlib.sha256(json.dumps([list(record.players), moves]).encode()).hexdigest()[:12]


class _Room:
    """Lets text through until a number of bytes is used up."""

    def __init__(self, size: int) -> None:
        self._left = size - len(_CUT)

    def fit(self, text: str) -> str:
        if self._left < 0:
            return ""
        data, left = text.encode(), self._left
        self._left -= len(data)
        return text if self._left >= 0 else data[:left].decode(errors="ignore") + _CUT


class LoggedSeat(Seat):
    """Passes everything on to a seat, and adds what it thought to `kept`.

    Notes have a quarter of `size` to themselves, so that a flood of stderr can't push them out.
    `on_thought` hears each thought at once, before it is cut to fit.
    """

    def __init__(
        self,
        seat: Seat,
        match: Match,
        kept: list[Thought],
        size: int,
        on_thought: Callable[[Thought], None] | None = None,
    ) -> None:
        self._seat, self._match = seat, match
        self._kept = kept
        self._on_thought = on_thought
        self._notes, self._stderr = _Room(size // 4), _Room(size - size // 4)

    def start(self, seating: Seating, seconds: float) -> None:
        self._index = seating.seat
        try:
            self._seat.start(seating, seconds)
        finally:
            self._add(START_UP)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        answer: Move | Answer | None = None
        try:
            answer, used = self._seat.choose(game, number, seconds)
            return answer, used
        finally:
            self._add(number, answer)

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        self._seat.finish(result, forfeits)
        self._add(self._match.turn)

    def counts(self) -> Mapping[str, int]:
        return self._seat.counts()

    def dismiss(self) -> str:
        return self._seat.dismiss()

    def _add(self, turn: int, answer: Move | Answer | None = None) -> None:
        value, note = (answer.value, answer.note) if isinstance(answer, Answer) else (None, "")
        nothing = Thought(self._index, turn)
        thought = Thought(self._index, turn, value, note, self._seat.take_stderr())
        if self._on_thought and thought != nothing:
            self._on_thought(thought)
        thought = replace(
            thought, note=self._notes.fit(note), stderr=self._stderr.fit(thought.stderr)
        )
        if thought != nothing:
            self._kept.append(thought)


def note_failure(kept: list[Thought], seat: int, turn: int, detail: str) -> None:
    """Adds why a turn was lost to the thought of that turn."""
    for index in reversed(range(len(kept))):
        if (kept[index].seat, kept[index].turn) == (seat, turn):
            kept[index] = replace(kept[index], failure=detail)
            return
    kept.append(Thought(seat, turn, failure=detail))
