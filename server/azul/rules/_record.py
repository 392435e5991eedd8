"""Records: a game as text that a person can type at a table. See docs/playing/records.md."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from azul.rules._game import Game
from azul.rules._move import Move
from azul.rules._options import Rules
from azul.rules._reader import LONGEST_LINE, Reader, name_text, split_line
from azul.rules._replay import Replay, write_entries
from azul.rules._values import Deal, Forfeit, RecordError, Warned
from azul.text import check_name, decode_stream

_LINE_END = re.compile("\r\n|\r|\n")


@dataclass(slots=True)
class Record:
    """A game's setup and everything that happened in it. `str(record)` is its text.

    With a `position`, the game starts there, under that position's rules and turn. With a
    `secret`, each deal is checked against it.
    """

    players: list[str]
    rules: Rules = field(default_factory=Rules)
    first_player: int = 0
    entries: list[Deal | Move | Forfeit | Warned] = field(default_factory=list)
    position: str | None = None
    secret: bytes | None = None

    @staticmethod
    def parse(text: str) -> "Record":
        """Read the one game in `text`, or raise RecordError."""
        games = _read(_lines([text]))
        first = next(games, None)
        if first is None:
            raise RecordError(1, "there is no game in this record")
        if (second := next(games, None)) is not None:
            raise RecordError(second.first_line, "a second game starts here")
        return _record(first)

    def start(self) -> Game:
        """The game before the first entry. It waits for each deal."""
        seats = len(self.players)
        if self.position is None:
            return Game(seats, rules=self.rules, first_player=self.first_player, manual_deals=True)
        game = Game.from_position(self.position)
        if game.players != seats:
            raise ValueError(f"the position has {game.players} players, and the record {seats}")
        return game

    def replay(self) -> Game:
        """The game after the last entry, finished or not."""
        replay = Replay(self.start(), self.secret)
        for entry in self.entries:
            replay.enter(entry)
        return replay.game

    def __str__(self) -> str:
        game = self.start()
        lines = [f"player: {name_text(check_name(name))}" for name in self.players]
        lines.append(f"rules: {game.rules}")
        if self.position is None or self.first_player:
            lines.append(f"first: {self.first_player + 1}")
        if self.position is not None:
            lines.append(f"position: {game.position()}")
        if self.secret is not None:
            lines.append(f"secret: {self.secret.hex()}")
        return "\n".join([*lines, "", *write_entries(Replay(game, self.secret), self.entries), ""])


def read_records(source: IO[bytes] | str | os.PathLike[str]) -> Iterator[Record]:
    """Each game of a binary file or a path, as a stream. Raises RecordError at a wrong one."""
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            yield from read_records(file)
    else:
        yield from map(_record, _read(_lines(decode_stream(source))))


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """The lines of a stream. A line past LONGEST_LINE comes out cut, but still too long."""
    pending, count = "", 0
    try:
        for block in blocks:
            pending += block
            # A CR at the end may be half of a CRLF.
            held = "\r" if pending.endswith("\r") else ""
            *lines, pending = _LINE_END.split(pending.removesuffix("\r"))
            count += len(lines)
            yield from lines
            if len(pending) > LONGEST_LINE:
                break
            pending += held
    except UnicodeError as error:
        raise RecordError(count + 1, str(error)) from None
    yield pending.removesuffix("\r")


def _read(lines: Iterable[str]) -> Iterator[Reader]:
    reader = Reader()
    for number, line in enumerate(lines, 1):
        keyword, rest = split_line(number, line)
        if reader.ends_before(keyword):
            reader.begin(reader.first_line)
            yield reader
            reader = Reader()
        reader.read(number, keyword, rest)
    if reader.lines:
        reader.begin(reader.first_line)
        yield reader


def _record(read: Reader) -> Record:
    return Record(
        read.players, read.rules, read.first_player, read.entries, read.position, read.secret
    )
