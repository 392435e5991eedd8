"""Turns a game into rows."""

import json

from azul.players.plugins.review import Analyze, candidates_for, moves_of
from azul.rules import Game, Record


def lines_of(number: int, record: Record, analyze: Analyze | None) -> bytes:
    """A line of JSON for each move of the game with that number."""
    end = record.replay()
    rows = (
        {
            "game": number,
            "number": count,
            "seat": game.to_move,
            "position": game.position(),
            "move": str(move),
            "action": move.index,
            **_outcome(end, game.to_move),
            **(_values(game, analyze) if analyze else {}),
        }
        for count, game, move in moves_of(record)
    )
    return "".join(f"{json.dumps(row)}\n" for row in rows).encode()


def _outcome(end: Game, seat: int) -> dict[str, object]:
    """A game that was not played to its end teaches nothing of how it would have ended."""
    if not end.is_over:
        return {"outcome": None, "scores": None}
    return {"outcome": (seat in end.winners) / len(end.winners), "scores": end.scores}


def _values(game: Game, analyze: Analyze) -> dict[str, object]:
    moves = game.legal_moves()
    candidates = analyze(game.public_copy(), len(moves))
    found = candidates_for(moves, candidates, game)
    values = [None if it is None else round(float(it.value), 2) for it in found]
    return {"legal_moves": list(map(str, moves)), "values": values}
