"""Reads the logs that `--logs` kept, for a web page that shows them beside each move."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

import click

from azul.games.thoughts import START_UP, Thought, game_mark
from azul.rules import Move, Record
from azul.text import decode_text, legible

logs_option = click.option(
    "--logs",
    "log_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With --html, show this log of the game beside its moves. Repeat it for each bot's log.",
)


def check_page_options(html: Path | None, log_files: tuple[Path, ...]) -> None:
    if log_files and not html:
        raise click.UsageError("--logs goes with --html.")
    if html and html.exists() and any(map(html.samefile, log_files)):
        raise click.UsageError("--html would overwrite the log.")


def thoughts_in(files: Iterable[Path], record: Record, game: int | None = None) -> list[Thought]:
    """Refuses a line that is no thought, or one that can't be from the record's game.

    `game` is the record's number in a file of several.
    """
    movers, mark = _movers(record), game_mark(record)
    thoughts = []
    for file in files:
        for number, line in enumerate(decode_text(file.read_bytes()).split("\n"), 1):
            if not line.strip():
                continue
            where = legible(f"{file}:{number}")
            thought, marked = _parse(line)
            if thought is None:
                raise click.ClickException(f"{where}: this is not a line that --logs writes")
            is_its = marked == mark if marked else _is_filed_as(file, thought, record, game)
            if not (_fits(thought, movers, record) and is_its):
                raise click.ClickException(f"{where}: this log is from another game")
            thoughts.append(thought)
    return thoughts


def _parse(line: str) -> tuple[Thought | None, object]:
    """The thought, and the mark of its game if the line has one."""
    try:
        fields = dict(json.loads(line))
        mark = fields.pop("game", None)
        thought = Thought(**fields)
    except (ValueError, TypeError):
        return None, None
    numbers = isinstance(thought.seat, int) and isinstance(thought.turn, int)
    texts = all(isinstance(it, str) for it in (thought.note, thought.stderr, thought.failure))
    value = thought.value is None or (
        isinstance(thought.value, int | float) and math.isfinite(thought.value)
    )
    return thought if numbers and texts and value else None, mark


def _is_filed_as(file: Path, thought: Thought, record: Record, game: int | None) -> bool:
    """A log of format 1 has no mark, but a tournament names it for its game and its entrant."""
    from azul.arena.results.folder import file_name

    if game is not None and file.stem.isdecimal() and int(file.stem) != game:
        return False
    folders = list(map(file_name, record.players))
    own = file.resolve().parent.name
    if own in folders:
        return folders.index(own) == thought.seat
    return file.resolve().parent.parent.parts[-2:] != ("private", "logs")


def _fits(thought: Thought, movers: list[int], record: Record) -> bool:
    if 0 <= thought.turn < len(movers):
        return movers[thought.turn] == thought.seat
    return thought.turn in (START_UP, len(movers)) and 0 <= thought.seat < len(record.players)


def _movers(record: Record) -> list[int]:
    """The seat that made each move."""
    game, seats = record.start(), []
    for entry in record.entries:
        if isinstance(entry, Move):
            seats.append(game.to_move)
            game.play(entry)
        elif isinstance(entry, tuple):
            game.deal(entry)
    return seats
