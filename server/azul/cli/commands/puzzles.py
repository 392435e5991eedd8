"""`azul puzzles`: positions in which few moves force a win, and a bot's score on them."""

import secrets
from contextlib import closing
from functools import partial

import click

from azul.cli.shared.cores import on_every_core, with_progress, workers_option
from azul.cli.shared.entrants import ENTRANT, no_sandbox_option, prepare
from azul.cli.shared.options import (
    SECONDS,
    SEED,
    json_option,
    notice,
    print_json,
    rules_option,
    user_errors,
)
from azul.coach.puzzles import NoPuzzle, Puzzle, find_puzzle
from azul.match import SeatFailure
from azul.players.entrants.entrant import Entrant
from azul.players.own_bot import own_bot
from azul.players.processes.blame import MachineTrouble
from azul.players.seats.seat import Seating
from azul.rules import Game, IllegalMove, Rules
from azul.stats.shares import share_interval
from azul.text import legible


@click.command("puzzles", epilog="Example: azul puzzles --count 200 --seed 1 --bot ./ada")
@click.option("--count", type=click.IntRange(1), default=10, metavar="N", help="How many (10).")
@click.option("--seed", type=SEED, metavar="N", help="Chooses the puzzles (at random).")
@rules_option
@click.option("--bot", "entrant", type=ENTRANT, help="Ask this bot for each first move.")
@click.option("--seconds", type=SECONDS, help="The bot's time for a move (no limit).")
@workers_option
@no_sandbox_option
@json_option
def command(
    count: int,
    seed: int | None,
    rules: Rules,
    entrant: Entrant | None,
    seconds: float | None,
    workers: int,
    as_json: bool,
) -> None:
    """Find positions of two seats in which few moves force a win, or score a bot on them.

    Each is proved: its solutions are all the moves that win outright before another deal.
    """
    if seed is None:
        seed = secrets.randbelow(10**9)
        notice(f"--seed {seed} gives these puzzles again.")
    prepare([entrant] if entrant else [], None)
    work, solved = partial(_puzzle, seed, rules, entrant, seconds), 0
    with user_errors(NoPuzzle, MachineTrouble):
        results = on_every_core(work, range(1, count + 1), workers)
        for number, (puzzle, answer) in enumerate(with_progress(results, "Puzzles", count), 1):
            solutions = [str(move) for move in puzzle.solutions]
            solved += answer in solutions
            (_print_json if as_json else _print_text)(number, puzzle, solutions, answer)
    if entrant:
        _print_score(entrant.name, solved, count, as_json)


def _puzzle(
    seed: int, rules: Rules, entrant: Entrant | None, seconds: float | None, number: int
) -> tuple[Puzzle, str | None]:
    """The puzzle, and the bot's move or why it has none."""
    puzzle = find_puzzle(seed, number, rules)
    if entrant is None:
        return puzzle, None
    game, bot = Game.from_position(puzzle.position), own_bot(entrant, 0)
    with closing(bot.seat):
        try:
            bot.start(Seating(game.to_move, ["Seat 1", "Seat 2"], rules, number))
        except SeatFailure as failure:
            why = f"{entrant.name} did not start: {failure}"
            raise click.ClickException(legible(why)) from None
        try:
            move, used = bot.move(game, 0, seconds)
        except (SeatFailure, IllegalMove) as failure:
            return puzzle, f"no move: {failure}"
    if seconds is not None and used > seconds:
        return puzzle, f"no move within {seconds:g} s"
    return puzzle, str(move)


def _print_json(number: int, puzzle: Puzzle, solutions: list[str], answer: str | None) -> None:
    facts = {"number": number, "position": puzzle.position, "solutions": solutions}
    facts |= {"legal_moves": puzzle.legal_moves, "difficulty": puzzle.difficulty}
    print_json(facts | ({"answer": answer, "solved": answer in solutions} if answer else {}))


def _print_text(number: int, puzzle: Puzzle, solutions: list[str], answer: str | None) -> None:
    wins = f"{' or '.join(solutions)} wins, of {puzzle.legal_moves} moves"
    tried = f" {'Solved' if answer in solutions else 'Missed'}: {answer}" if answer else ""
    click.echo(f"{number}. {puzzle.position}")
    click.echo(legible(f"   {wins}. Difficulty {puzzle.difficulty:.2f}.{tried}"))


def _print_score(name: str, solved: int, count: int, as_json: bool) -> None:
    low, high = share_interval(solved, count)
    if as_json:
        shares = {"share": solved / count, "low": round(low, 4), "high": round(high, 4)}
        print_json({"bot": name, "puzzles": count, "solved": solved} | shares)
    else:
        interval = f"95% interval {low:.0%} to {high:.0%}"
        click.echo(
            legible(f"{name} solved {solved} of {count}: {solved / count:.0%} ({interval}).")
        )
