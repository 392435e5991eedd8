"""Plays a game between copies of one bot, and turns any game into rows."""

import json
from collections.abc import Sequence
from random import Random

from azul.match import Answer, Match, Settings, record_of
from azul.players.plugins.review import Analyze, candidates_for, moves_of
from azul.players.seats.seat import Seat, seating_at
from azul.rules import Game, Record, Rules, secret_from_seed

_STARTUP_SECONDS = 60.0


def self_play(seats: Sequence[Seat], rules: Rules, seed: int, number: int) -> Record:
    """Each number has deals of its own. Raises whatever keeps a bot from moving."""
    secret = secret_from_seed(Random(f"dataset {seed} {number}").getrandbits(64))
    match = Match(Settings(len(seats), secret, rules))
    for index in range(len(seats)):
        match.join(f"Seat {index + 1}")
    for index, seat in enumerate(seats):
        seat.start(seating_at(match, index), _STARTUP_SECONDS)
    while match.result is None:
        mover = match.game.to_move
        reply, _ = seats[mover].choose(match.game, match.turn, None)
        match.submit(mover, reply.move if isinstance(reply, Answer) else reply, match.turn)
    for seat in seats:
        seat.finish(match.result)
    return record_of(match)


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
