"""`azul render`: a position in words, or as a picture."""

from pathlib import Path

import click

from azul.cli.shared.options import FILE, user_errors
from azul.cli.shared.records import check_not_the_record, games_in, is_position
from azul.drawing import render_svg
from azul.rules import Game, render_text


@click.command("render", epilog="Example: azul render game.txt --move 3R2 --out position.svg")
@click.argument("words", metavar="POSITION | FILE", nargs=-1, required=True)
@click.option("--move", metavar="MOVE", help="Mark this move, such as 3R2.")
@click.option("--game", "only", type=click.IntRange(1), metavar="N", help="The file's Nth game.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "svg"], case_sensitive=False),
    help="The form (text, unless --out ends in .svg).",
)
@click.option("--out", type=FILE, help="Write to this file.")
def command(
    words: tuple[str, ...], move: str | None, only: int | None, form: str | None, out: Path | None
) -> None:
    """Show a position as plain English, or as an SVG picture.

    POSITION is a line that starts with azul1. FILE is a record, or - for stdin, and is shown where
    it stops.
    """
    given, names = " ".join(words), None
    is_svg = form == "svg" or (form is None and out is not None and out.suffix.lower() == ".svg")
    with user_errors(ValueError):
        if is_position(words):
            game = Game.from_position(given)
        else:
            [(_, record)] = games_in(given, only, just_one=True)
            game, names = record.replay(), record.players
            check_not_the_record("--out", out, given)
        drawn = (render_svg if is_svg else render_text)(game, move, names) + "\n"
        if out is not None:
            out.write_bytes(drawn.encode())
        else:
            click.echo(drawn.encode() if is_svg else drawn, nl=False)  # an SVG is always UTF-8
