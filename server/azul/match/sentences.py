"""The entries of a log in plain English, for a chat or a screen reader."""

from azul.match.log import (
    Dealt,
    Ended,
    Entry,
    Erased,
    Forfeited,
    Joined,
    Left,
    Offered,
    Paused,
    Reassigned,
    Rematched,
    Resumed,
    Revoked,
    Started,
    TakenBack,
    TimeAdded,
    Warned,
)
from azul.match.moved import Moved
from azul.match.referee import Match
from azul.rules import describe_deal, describe_effect

_FORFEITS = {
    "resigned": "resigns",
    "timeout": "runs out of time",
    "illegal_move": "forfeits by an illegal move",
    "crashed": "crashes, and forfeits",
    "bad_reply": "forfeits by a reply that is no move",
    "failed_to_start": "fails to start, and forfeits",
}
_OFFERS = {
    "draw": "a draw",
    "abort": "calling the match off",
    "take_back": "a take-back",
    "rematch": "a rematch",
}


def sentence(before: Match, entry: Entry) -> str:
    """Tells of the entry that a match is about to take. Seats are counted from 1."""
    match entry:
        case Moved():
            names = [_name(before, seat) for seat in range(len(before.seats))]
            told = " ".join(describe_effect(before.game, entry.move, names))
            is_own = entry.chooser != "referee"
            return told if is_own else f"The referee moves for {names[entry.seat]}. {told}"
        case Dealt(factories):
            return f"Round {before.game.round} is dealt: {describe_deal(factories)}."
        case Joined(seat, name) | Reassigned(seat, name):
            return f"{name} takes seat {seat + 1}." if name else f"Seat {seat + 1} is open again."
        case Left(seat):
            return f"{_name(before, seat)} leaves the table."
        case Started():
            return "The match starts."
        case Warned(seat, reason):
            fault = "a late" if reason == "timeout" else "an illegal"
            return f"{_name(before, seat)} is warned for {fault} move."
        case Forfeited(seat, reason):
            return f"{_name(before, seat)} {_FORFEITS.get(reason, 'forfeits')}."
        case Ended():
            return _ending(before, entry)
        case TakenBack(moves):
            return f"The last {'move is' if moves == 1 else f'{moves} moves are'} taken back."
        case Paused():
            return "The match is paused."
        case Resumed():
            return "The match goes on."
        case Offered(seat, kind, action, seats):
            makes = "agrees to" if len(seats) > 1 else "offers"
            verbs = {"make": makes, "decline": "declines", "withdraw": "no longer offers"}
            return f"{_name(before, seat)} {verbs[action]} {_OFFERS[kind]}."
        case TimeAdded(seat, seconds):
            unit = "second" if seconds == 1 else "seconds"
            return f"{_name(before, seat)} is given {seconds:.10g} more {unit}."
        case Rematched():
            return "A rematch is offered."
        case Erased(seat):
            return f"A name is erased from seat {seat + 1}."
        case Revoked(seat):
            return f"The token of seat {seat + 1} is revoked."


def _ending(match: Match, ended: Ended) -> str:
    result, why = ended.result, f": {ended.detail.rstrip('.')}" if ended.detail else ""
    if result.is_called_off:
        return f"The match is called off{why}."
    *others, last = [_name(match, seat) for seat in result.winners] or ["Nobody"]
    outcome = f"{', '.join(others)} and {last} share the win" if others else f"{last} wins"
    scores = ", ".join(f"{_name(match, seat)} {score}" for seat, score in enumerate(result.scores))
    return f"{outcome}{why}. The scores are {scores}."


def _name(match: Match, seat: int) -> str:
    return match.names[seat] or f"Player {seat + 1}"
