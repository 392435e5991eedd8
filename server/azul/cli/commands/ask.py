"""`azul ask`: asks one bot about one position."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from azul.arena.results.folder import RECORDS, TournamentFolder
from azul.arena.setup.entry_list import holds_results
from azul.arena.setup.plan import TournamentError
from azul.cli.shared.entrants import (
    ENTRANT,
    prepare,
    sandbox_options,
    startup_option,
    usual_seconds,
)
from azul.cli.shared.options import (
    SECONDS,
    json_option,
    notice,
    print_json,
    rng_seed_option,
    user_errors,
)
from azul.cli.shared.records import games_in, is_position
from azul.games.asking import Question, Reply, ask
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.shared import waits
from azul.rules import Game
from azul.text import legible


@click.command("ask", epilog="Example: azul ask ./my_bot.py game.txt --move 12")
@click.argument("bot", type=ENTRANT)
@click.argument("words", metavar="POSITION | FILE", nargs=-1, required=True)
@click.option("--move", type=click.IntRange(1), metavar="N", help="Ask for the record's Nth move.")
@click.option("--game", "only", type=click.IntRange(1), metavar="N", help="The file's Nth game.")
@click.option("--fresh", is_flag=True, help="Don't show the bot its earlier turns first.")
@click.option("--seconds", type=SECONDS, help="The limit for a move (10, or 600 if it is async).")
@rng_seed_option
@startup_option
@sandbox_options
@json_option
def command(
    bot: Entrant,
    words: tuple[str, ...],
    move: int | None,
    only: int | None,
    fresh: bool,
    seconds: float | None,
    rng_seed: int | None,
    startup_seconds: float,
    sandbox: Sandbox | None,
    as_json: bool,
) -> None:
    """Ask a bot for its move, and print that with its time, value, note and stderr.

    POSITION is a line that starts with azul1. FILE is a record, or - for stdin; without --move the
    bot is asked where the record stops. It exits with 1 if the bot would have forfeited.
    """
    text = " ".join(words)
    with user_errors(ValueError, TournamentError):
        if is_position(words):
            if move or only:
                raise click.UsageError("--move and --game take a file, not a position.")
            question = Question.at(Game.from_position(text))
        else:
            [(number, record)] = games_in(text, only, just_one=True)
            record.secret = record.secret or _secret_in_tournament(Path(text), number)
            question = Question.about(record, move and move - 1)
            if record.secret is None and rng_seed is None:
                notice("the record has no secret, so the bot gets another random seed than it had")
    if rng_seed is not None:
        question = replace(question, rng_seed=rng_seed)
    prepare([bot], sandbox)
    with user_errors():
        asked = replace(question, earlier=()) if fresh or waits(bot) else question
        reply = ask(
            bot, asked, seconds or usual_seconds(bot, sandbox, 10), startup_seconds, sandbox
        )
    if as_json:
        print_json(_facts(question, reply))
    else:
        click.echo("\n".join(map(legible, _lines(question, reply))))
    sys.exit(1 if reply.failure else 0)


def _secret_in_tournament(file: Path, number: int) -> bytes | None:
    """A tournament keeps its games' secrets out of their records."""
    if file.name != RECORDS or not holds_results(file.parent):
        return None
    folder = TournamentFolder(file.parent)
    played = folder.result(number)
    return None if played is None else folder.game_secret(played)


def _facts(question: Question, reply: Reply) -> dict[str, object]:
    answer, failure = reply.answer, reply.failure
    return {
        "position": question.game.position(),
        "seat": question.game.to_move,
        "turn": reply.turn,
        "move": answer and str(answer.move),
        "seconds": round(reply.seconds, 6),
        "value": answer and answer.value,
        "note": answer.note if answer else "",
        "stderr": reply.stderr,
        "played": question.played and str(question.played),
        "reason": failure.reason if failure else "",
        "detail": failure.detail if failure else "",
    }


def _lines(question: Question, reply: Reply) -> list[str]:
    lines = [f"position: {question.game.position()}"]
    if answer := reply.answer:
        played = f" (the record has {question.played})" if question.played else ""
        lines += [f"move:     {answer.move}{played}", f"time:     {reply.seconds:.3f} s"]
        lines += [] if answer.value is None else [f"value:    {answer.value:+g}"]
        lines += [f"note:     {line}" for line in answer.note.splitlines()]
    lines += [f"stderr:   {line}" for line in reply.stderr.expandtabs().splitlines()]
    if failure := reply.failure:
        early = reply.turn is not None and reply.turn < question.turn
        when = f" at move {(reply.turn or 0) + 1}, which --fresh skips" if early else ""
        lines.append(f"forfeit:  {failure.reason}{when}: {failure.detail}")
    return lines
