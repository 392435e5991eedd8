"""Reads the games or the position that a command was given, and writes a file of games."""

import mmap
import os
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import IO

import click

from azul.files import replacing
from azul.rules import Record, RecordError, read_records
from azul.text import legible

_HEADING = re.compile(rb"^# game (\d+)\r?$", re.MULTILINE)
_BLOCK = 2**20


def is_position(words: tuple[str, ...]) -> bool:
    """Whether a command's arguments are a position, which a shell may have split, or one file."""
    text = " ".join(words)
    if re.match(r"\s*azul\d+\s", text, re.IGNORECASE) and not os.path.isfile(text):  # noqa: PTH113
        return True
    if len(words) > 1:
        raise click.UsageError("Give one file, or a position that starts with azul1.")
    return False


def check_not_the_record(flag: str, out: Path | None, file: str) -> None:
    with suppress(OSError):  # one of the two does not exist
        if out and file != "-" and out.samefile(file):
            raise click.UsageError(f"{flag} would overwrite the record.")


def whole_or_not_at_all(out: str | Path) -> AbstractContextManager[IO[bytes]]:
    """A write that is cut short leaves the file as it was."""
    path = Path(out)
    if out == "-" or (path.exists() and not path.is_file()):  # a pipe or a device
        return click.open_file(str(out), "wb")
    return replacing(path.resolve(), path.stat().st_mode & 0o777 if path.exists() else 0o666)


def games_in(file: str, only: int | None, just_one: bool = False) -> Iterator[tuple[int, Record]]:
    """Each game with its number, or number `only`. At a wrong one, says where and exits with 1."""
    if only and (stored := _in_tournament(Path(file), only)):
        yield only, stored
        return
    count = 0
    try:
        records = read_records(sys.stdin.buffer if file == "-" else file)
        for count, record in enumerate(records, 1):
            if just_one and only is None and next(records, None):
                raise click.UsageError("The file holds several games: choose one with --game.")
            if only in (None, count):
                yield count, record
            if only == count:
                return
        if not count:
            raise RecordError(1, "there is no game in this file")
    except RecordError as error:
        click.echo(legible(f"{file}:{error.line}: {error.message}"), err=True)
        sys.exit(1)
    if only:
        raise click.UsageError(f"There is no game {only}: the file holds {count}.")


def _in_tournament(file: Path, number: int) -> Record | None:
    """A tournament heads each game with its number, so one can be found without reading the rest.

    None for any other file, and for a wrong record, whose line is only known by reading up to it.
    """
    if not file.is_file():  # a pipe can be read only once
        return None
    with suppress(OSError, ValueError), file.open("rb") as source:
        if source.readline(20).strip() != b"# game 1":
            return None
        with mmap.mmap(source.fileno(), 0, access=mmap.ACCESS_READ) as text:

            def game_after(offset: int) -> int:
                found = _HEADING.search(text, offset)
                return int(found[1]) if found else number + 1

            if not _is_numbered_in_order(file, text):
                return None
            start = bisect_left(range(len(text)), number, key=game_after)
            if (heading := _HEADING.search(text, start)) and int(heading[1]) == number:
                start = heading.start()
                end = text.find(b"\n# game ", start)
                return Record.parse(text[start : len(text) if end < 0 else end].decode())
    return None


def _is_numbered_in_order(file: Path, text: mmap.mmap) -> bool:
    """Away from its folder, a file may have lost some games, or have had another joined to it."""
    if file.name == "games.azul" and file.with_name("tournament.json").exists():
        return True
    heading = b"\n# game "
    blocks = (text[at : at + _BLOCK + len(heading) - 1] for at in range(0, len(text), _BLOCK))
    last = _HEADING.search(text, text.rfind(heading) + 1)
    return last is not None and int(last[1]) == 1 + sum(block.count(heading) for block in blocks)
