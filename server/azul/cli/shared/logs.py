"""Reads the logs that `--logs` kept, for a web page that shows them beside each move."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

import click

from azul.cli.shared.options import printable
from azul.games.thoughts import START_UP, Thought
from azul.rules import Move, Record
from azul.text import decode_text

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


def thoughts_in(files: Iterable[Path], record: Record) -> list[Thought]:
    """Refuses a line that is no thought, or one that can't be from the record's game."""
    movers = _movers(record)
    thoughts = []
    for file in files:
        for number, line in enumerate(decode_text(file.read_bytes()).split("\n"), 1):
            if not line.strip():
                continue
            where = printable(f"{file}:{number}")
            thought = _parse(line)
            if thought is None:
                raise click.ClickException(f"{where}: this is not a line that --logs writes")
            if not _fits(thought, movers, record):
                raise click.ClickException(f"{where}: this log is from another game")
            thoughts.append(thought)
    return thoughts


def _parse(line: str) -> Thought | None:
    try:
        thought = Thought(**json.loads(line))
    except (ValueError, TypeError):
        return None
    numbers = isinstance(thought.seat, int) and isinstance(thought.turn, int)
    texts = isinstance(thought.note, str) and isinstance(thought.stderr, str)
    value = thought.value is None or (
        isinstance(thought.value, int | float) and math.isfinite(thought.value)
    )
    return thought if numbers and texts and value else None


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
