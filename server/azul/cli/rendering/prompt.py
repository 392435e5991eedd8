"""Asks a person at the terminal for a move, until it is a legal one."""

from typing import TextIO

from rich.console import Console

from azul.players.plugins import registry
from azul.players.plugins.bot import Analyst
from azul.players.plugins.spec import SpecError
from azul.rules import Game, IllegalMove, Move, Phase, describe_rules
from azul.text import legible

HINT_SECONDS = 0.5
_HELP = """\
A move is source, color and line: 3R2 takes red from factory 3 to line 2.
  source  a factory's number, or C for the center (* is the first-player marker)
  color   B blue, Y yellow, R red, K black, W white
  line    1 to 5, or F for the floor
On the gray wall or a mosaic, 2@4 moves the tile of line 2 to column 4.
R>1 sends the red that is left on a split factory to factory 1.
Other commands: moves (list them), rules, hint, position, quit."""


def ask_for_move(game: Game, console: Console, keyboard: TextIO) -> Move | None:
    """A legal move, or None if the person quits."""
    moves = game.legal_moves()
    example = f"like {moves[0]}" if game.phase is Phase.DRAFT else " ".join(map(str, moves))
    while True:
        console.print(f"Your move ({example}), or help: ", end="", style="bold")
        line = keyboard.readline()
        if not line or not keyboard.isatty():
            console.print(legible(line.strip()[:40]))
        word = line.strip().lstrip("\ufeff").lower()
        if not line or word in ("quit", "q", "exit"):
            return None
        if word in ("help", "h", "?"):
            console.print(_HELP)
        elif word == "moves":
            console.print(" ".join(map(str, moves)))
        elif word == "rules":
            console.print(describe_rules(game.rules))
        elif word == "position":
            console.print(game.position(), soft_wrap=True)
        elif word == "hint":
            console.print(_hint(game))
        elif word:
            try:
                return game.preview(word).move
            except IllegalMove as error:
                console.print(f"No: {legible(error.message)}.")


def _hint(game: Game) -> str:
    try:
        bot = registry.load(registry.analyst())()
    except SpecError as error:
        return f"No hint: {legible(str(error))}."
    assert isinstance(bot, Analyst)
    best = bot.analyze(game.public_copy(), seconds=HINT_SECONDS, nodes=None, count=3)
    return "Best, with the expected lead: " + ", ".join(
        f"{candidate.move} ({candidate.value:+z.1f})" for candidate in best
    )
