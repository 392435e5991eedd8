"""`azul analyze`: the best moves of a position, or the lead and the mistakes in a record."""

import re
import sys
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from azul.cli.rendering import analysis as _analysis
from azul.cli.shared.entrants import ENTRANT, prepare
from azul.cli.shared.logs import check_page_options, logs_option, thoughts_in
from azul.cli.shared.options import (
    SECONDS,
    json_option,
    notice_if_interpreted,
    print_json,
    user_errors,
)
from azul.cli.shared.records import games_in
from azul.players.entrants.entrant import Entrant
from azul.players.loader import analyst_for
from azul.players.plugins import registry
from azul.players.plugins.bot import Candidate
from azul.players.plugins.review import Analyze, Reviewed, review
from azul.players.seats.analyst import NoAnalyst
from azul.rules import Game, Move, Phase, Record

_POSITION_SECONDS = 1.0
_RECORD_SECONDS = 0.1


@click.command("analyze", epilog="Example: azul analyze game.txt --seconds 0.2")
@click.argument("words", metavar="POSITION | FILE", nargs=-1, required=True)
@click.option("--game", "only", type=click.IntRange(1), metavar="N", help="Only the Nth game.")
@click.option(
    "--seconds",
    type=SECONDS,
    help=f"Time a search ({_POSITION_SECONDS:g} for a position, {_RECORD_SECONDS} in a record).",
)
@click.option(
    "--nodes",
    type=click.IntRange(1),
    metavar="N",
    help="Positions for a search, in place of a time, so that the answer repeats.",
)
@click.option(
    "--count",
    type=click.IntRange(1),
    default=5,
    metavar="N",
    help="How many best moves, or costliest moves, to show (5).",
)
@click.option("--bot", "entrant", type=ENTRANT, help="The bot that analyzes (champion).")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Also write the game and its analysis as one self-contained web page.",
)
@logs_option
@json_option
def command(
    words: tuple[str, ...],
    only: int | None,
    seconds: float | None,
    nodes: int | None,
    count: int,
    entrant: Entrant | None,
    html: Path | None,
    log_files: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Find the best moves of a position, or how the lead moved in a record and what cost the most.

    POSITION is a line that starts with azul1. FILE is a record, or - for stdin.
    """
    text = " ".join(words)
    is_position = re.match(r"\s*azul\d+\s", text, re.IGNORECASE) and not _is_file(text)
    if is_position and (only or html):
        raise click.UsageError("--game and --html take a file, not a position.")
    if html and _is_file(text) and html.exists() and html.samefile(text):
        raise click.UsageError("--html would overwrite the record.")
    check_page_options(html, log_files)
    if len(words) > 1 and not is_position:
        raise click.UsageError("Give one file, or a position that starts with azul1.")
    if seconds is None and nodes is None:
        seconds = _POSITION_SECONDS if is_position else _RECORD_SECONDS
    notice_if_interpreted()
    with user_errors():
        analyze = _analyzer(entrant or Entrant.of(registry.analyst()), seconds, nodes)
        if is_position:
            _position(text, analyze, count, as_json)
        else:
            for number, record in games_in(text, only, just_one=html is not None):
                thoughts = thoughts_in(log_files, record)
                moves = _record(number, record, analyze, count, as_json)
                if html:
                    from azul.players.plugins.messages import review_to_proto
                    from azul.viewer.page import replay_page

                    page = replay_page(record, [review_to_proto(move) for move in moves], thoughts)
                    html.write_text(page, encoding="utf-8")


def _is_file(text: str) -> bool:
    try:
        return Path(text).is_file()
    except OSError:  # too long for a name
        return False


def _analyzer(entrant: Entrant, seconds: float | None, nodes: int | None) -> Analyze:
    prepare([entrant], None)
    try:
        bot = analyst_for(entrant)
    except NoAnalyst as error:
        raise click.UsageError(str(error)) from None

    def analyze(game: Game, count: int) -> list[Candidate]:
        candidates = list(bot.analyze(game, seconds=seconds, nodes=nodes, count=count))
        if not candidates:
            raise click.ClickException(f"the bot found no move in {game.position()}")
        return candidates[:count]

    return analyze


def _position(text: str, analyze: Analyze, count: int, as_json: bool) -> None:
    with user_errors(ValueError):
        game = Game.from_position(text)
    if game.is_over or game.phase is Phase.DEAL:
        why = "the game is over" if game.is_over else "the position waits for a deal"
        raise click.ClickException(f"no move is due: {why}")
    candidates = analyze(game.copy(), count)
    if as_json:
        print_json(_analysis.position_json(game, candidates))
    else:
        _console().print(_analysis.position_view(game, candidates))


def _record(
    number: int, record: Record, analyze: Analyze, count: int, as_json: bool
) -> list[Reviewed]:
    moves = list(
        track(
            review(record, analyze),
            f"Game {number}",
            total=sum(isinstance(entry, Move) for entry in record.entries),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
    )
    if as_json:
        print_json({"game": number} | _analysis.record_json(record, moves, count))
    else:
        _console().print(_analysis.record_view(number, record, moves, count))
    return moves


def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False)
