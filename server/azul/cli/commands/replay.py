"""`azul replay`: checks records, steps through a game, or writes it as a web page."""

import sys
from pathlib import Path

import click

from azul.cli.rendering.board import narrate, plain_console, render, summarize
from azul.cli.shared.logs import check_page_options, logs_option, thoughts_in
from azul.cli.shared.options import FILE, json_option, print_json, user_errors
from azul.cli.shared.records import check_not_the_record, games_in
from azul.match import match_from_record
from azul.rules import Forfeit, Move, Record, Warned
from azul.text import legible


@click.command("replay", epilog="Example: azul replay game.txt --step")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--game", "only", type=click.IntRange(1), metavar="N", help="Only the Nth game.")
@click.option("--step", is_flag=True, help="Show the boards after each move.")
@click.option("--html", type=FILE, help="Write a game as one self-contained web page.")
@logs_option
@json_option
def command(
    files: tuple[str, ...],
    only: int | None,
    step: bool,
    html: Path | None,
    log_files: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Check each game in the files against the rules, and print its result.

    FILE may be - for stdin. At a wrong record this prints FILE:LINE: reason, and exits with 1.
    """
    if step and as_json:
        raise click.UsageError("Give --step or --json, not both.")
    if len(files) > 1 and (html or only):
        raise click.UsageError("--html and --game take one file.")
    check_page_options(html, log_files)
    check_not_the_record("--html", html, files[0])
    with user_errors():
        for file in files:
            for number, record in games_in(file, only, just_one=html is not None):
                if html:
                    from azul.viewer.page import replay_page

                    page = replay_page(record, thoughts=thoughts_in(log_files, record, only))
                    html.write_text(page, encoding="utf-8", newline="\n")
                if step:
                    _step_through(record)
                _report(file if len(files) > 1 else None, number, record, as_json)


def _report(file: str | None, number: int, record: Record, as_json: bool) -> None:
    match = match_from_record(record)
    game, result = match.game, match.result
    if not as_json:
        where = legible(f"{file}: ") if file else ""
        click.echo(f"{where}game {number}: {summarize(game, record.players, result)}")
        return
    forfeits = [{"seat": seat, "reason": it.reason} for seat, it in match.forfeits.items()]
    warned = [entry for entry in record.entries if isinstance(entry, Warned)]
    print_json(
        {
            "game": number,
            "players": record.players,
            "rules": str(game.rules),
            "finished": result is not None,
            "scores": game.scores,
            "winners": result.winners if result else [],
            "ranks": result.ranks if result else [],
            "ending": result.ending if result else None,
            "forfeits": forfeits,
            "warnings": [{"seat": it.seat, "reason": it.reason} for it in warned],
            "rounds": game.round,
            "moves": match.turn,
            "position": game.position(),
        }
        | ({"file": file} if file else {})
    )


def _step_through(record: Record) -> None:
    """At a terminal, waits for a key between the views; otherwise prints them all."""
    console = plain_console()
    game, names = record.start(), record.players
    moves = 0
    views = [] if record.entries and record.position is None else [(["The start"], game.copy(), 0)]
    for entry in record.entries:
        if isinstance(entry, Move):
            caption = narrate(game.preview(entry), names)
            game.play(entry)
            moves += 1
        elif isinstance(entry, Forfeit):
            caption = [legible(f"{names[entry.seat]} forfeits ({entry.reason})")]
        elif isinstance(entry, Warned):
            caption = [legible(f"{names[entry.seat]} is warned ({entry.reason})")]
        else:
            caption = [f"Round {game.round} is dealt"]
            game.deal(entry)
        views.append((caption, game.copy(), moves))
    at = 0
    while at < len(views):
        caption, game, moves = views[at]
        # The caption goes last, since four boards are taller than a small terminal.
        console.print("", render(game, names))
        when = f"Before move {moves + 1}" if game.move_count() else "Position"
        console.print(f"{when}: {game.position()}", soft_wrap=True)  # unbroken, for copying
        console.print("\n".join(caption))
        at += 1
        if sys.stdin.isatty() and console.is_terminal:
            console.print(f"{at}/{len(views)}  Enter: next, b: back, e: end, q: quit", style="dim")
            key = click.getchar().lower()
            if key == "q":
                return
            if key in ("b", "\x1b[d"):  # or the left arrow
                at = max(0, at - 2)
            elif key == "e":
                at = max(at, len(views) - 1)
