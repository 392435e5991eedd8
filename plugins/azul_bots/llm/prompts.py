"""What a model is told."""

import re

from azul import Game
from azul.rules import describe_rules, render_text

# The rules come first, since providers charge less for a beginning that they have seen.
PROMPT = """\
You are playing the board game Azul. Play to win.

{rules}

You are {you}. This is the position:

{position}

{last_moves}

{legal_moves}

Think it over if you like. End your reply with your move, in notation.
"""


def prompt_for(template: str, game: Game, last_moves: list[str], lists_moves: bool) -> str:
    """Other braces stay as they are, so that a template can show JSON."""
    parts = {
        "rules": describe_rules(game.rules),
        "you": f"Player {game.to_move + 1}",
        "position": render_text(game),
        "last_moves": "\n".join(["The last moves:", *last_moves]) if last_moves else "",
        "legal_moves": _legal_moves(game) if lists_moves else "",
    }
    return _tidy(re.sub(r"\{(\w+)\}", lambda found: parts.get(found[1], found[0]), template))


def correction(problem: str, game: Game, lists_moves: bool) -> str:
    moves = _legal_moves(game) if lists_moves else ""
    return _tidy(f"{problem}\n\n{moves}\n\nTry again. End your reply with your move, in notation.")


def _legal_moves(game: Game) -> str:
    return f"Legal moves: {' '.join(map(str, game.legal_moves()))}"


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text).strip()
