"""`azul analyze`: the best moves of a position, a record's mistakes, or why a player loses."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click

from azul.cli.rendering import analysis as _analysis
from azul.cli.rendering.board import plain_console
from azul.cli.shared.analysis import Analysis
from azul.cli.shared.cores import on_every_core, with_progress, workers_option
from azul.cli.shared.entrants import ENTRANT, no_sandbox_option, prepare
from azul.cli.shared.logs import check_page_options, logs_option, thoughts_in
from azul.cli.shared.options import (
    FILE,
    SECONDS,
    json_option,
    notice,
    notice_if_interpreted,
    print_json,
    user_errors,
)
from azul.cli.shared.records import check_not_the_record, games_in, is_position
from azul.coach.losses import Summary, losses_in
from azul.games.thoughts import Thought
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.review import REVIEW_NODES, Reviewed, review
from azul.rules import Game, Phase, Record

_POSITION_SECONDS = 1.0
_OTHER_BOTS_SECONDS = 0.1  # in a record; a number of positions means something else to each bot

_Numbered = tuple[int, Record]


@click.command("analyze", epilog="Example: azul analyze results/games.azul --player ada")
@click.argument("words", metavar="POSITION | FILE", nargs=-1, required=True)
@click.option("--game", "only", type=click.IntRange(1), metavar="N", help="Only the Nth game.")
@click.option("--player", metavar="NAME", help="Sum up where this player loses points.")
@click.option(
    "--seconds", type=SECONDS, help=f"Time a search ({_POSITION_SECONDS:g} for a position)."
)
@click.option(
    "--nodes",
    type=click.IntRange(1),
    metavar="N",
    help=f"Positions for a search, so that the answer repeats ({REVIEW_NODES} in a record).",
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
    type=FILE,
    help="Also write the game and its analysis, or the player's summary, as one web page.",
)
@workers_option
@no_sandbox_option
@logs_option
@json_option
def command(
    words: tuple[str, ...],
    only: int | None,
    player: str | None,
    seconds: float | None,
    nodes: int | None,
    count: int,
    entrant: Entrant | None,
    html: Path | None,
    workers: int,
    log_files: tuple[Path, ...],
    as_json: bool,
) -> None:
    """Find the best moves of a position, the mistakes in a record, or why a player loses.

    POSITION is a line that starts with azul1. FILE holds records, or is - for stdin.
    """
    text, of_position = " ".join(words), is_position(words)
    if of_position and (only or html or player):
        raise click.UsageError("--game, --player and --html take a file, not a position.")
    if player and log_files:
        raise click.UsageError("--logs goes with the page of one game, and not with --player.")
    check_not_the_record("--html", html, text)
    check_page_options(html, log_files)
    if seconds is None and nodes is None:
        if of_position or entrant:
            seconds = _POSITION_SECONDS if of_position else _OTHER_BOTS_SECONDS
        else:
            nodes = REVIEW_NODES
    notice_if_interpreted()
    with user_errors():
        prepare([entrant] if entrant else [], None)
        analysis = Analysis.by(entrant, seconds, nodes)
        if of_position:
            _position(text, analysis, count, as_json)
        elif player:
            summary = _sum_up(games_in(text, only), player, analysis, workers, count)
            _show_summary(summary, html, as_json)
        else:
            games = games_in(text, only, just_one=html is not None)
            number = 0
            for number, record, moves in on_every_core(partial(_review, analysis), games, workers):
                _show_record(number, record, moves, count, as_json)
                if html:
                    _write_replay(html, record, moves, thoughts_in(log_files, record, only))
            if number > 1 and not only and not as_json:
                notice("--player NAME sums up where one player loses points in all these games.")


def _position(text: str, analysis: Analysis, count: int, as_json: bool) -> None:
    with user_errors(ValueError):
        game = Game.from_position(text)
    if game.is_over or game.phase is Phase.DEAL:
        why = "the game is over" if game.is_over else "the position waits for a deal"
        raise click.ClickException(f"no move is due: {why}")
    candidates = analysis(game.copy(), count)
    if as_json:
        print_json(_analysis.position_json(game, candidates))
    else:
        plain_console().print(_analysis.position_view(game, candidates))


def _review(
    analysis: Analysis, game: _Numbered, player: str | None = None
) -> tuple[int, Record, list[Reviewed]]:
    number, record = game
    seats = [seat for seat, name in enumerate(record.players) if player in (None, name)]
    return number, record, list(review(record, analysis, analysis.nodes, seats))


def _show_record(
    number: int, record: Record, moves: list[Reviewed], count: int, as_json: bool
) -> None:
    if as_json:
        print_json({"game": number} | _analysis.record_json(record, moves, count))
    else:
        plain_console().print(_analysis.record_view(number, record, moves, count))


def _write_replay(
    path: Path, record: Record, moves: list[Reviewed], thoughts: list[Thought]
) -> None:
    from azul.players.plugins.messages import review_to_proto
    from azul.viewer.page import replay_page

    reviews = [review_to_proto(move) for move in moves]
    path.write_bytes(replay_page(record, reviews, thoughts).encode())


def _sum_up(
    games: Iterator[_Numbered], player: str, analysis: Analysis, workers: int, count: int
) -> Summary:
    names: set[str] = set()

    def played(game: _Numbered) -> bool:
        names.update(game[1].players)
        return player in game[1].players

    summary = Summary(player, count)
    work = partial(_review, analysis, player=player)
    reviews = on_every_core(work, filter(played, games), workers)
    for number, record, moves in with_progress(reviews, "Games reviewed", None):
        summary.add(len(moves), losses_in(number, record, moves))
    if not summary.games:
        some = ", ".join(map(repr, sorted(names)[:20]))
        raise click.UsageError(f"No game has the player {player!r}. There are: {some}.")
    return summary


def _show_summary(summary: Summary, html: Path | None, as_json: bool) -> None:
    if as_json:
        print_json(_analysis.summary_json(summary))
    else:
        plain_console().print(_analysis.summary_view(summary))
    if html:
        from azul.coach.page import summary_page

        html.write_bytes(summary_page(summary).encode())
