"""Reads the games in a file that a command was given."""

import sys
from collections.abc import Iterator

import click

from azul.cli.shared.options import printable
from azul.rules import Record, RecordError, read_records


def games_in(file: str, only: int | None, just_one: bool = False) -> Iterator[tuple[int, Record]]:
    """Each game with its number, or number `only`. At a wrong one, says where and exits with 1."""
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
        click.echo(printable(f"{file}:{error.line}: {error.message}"), err=True)
        sys.exit(1)
    if only:
        raise click.UsageError(f"There is no game {only}: the file holds {count}.")
