"""The one place where any bot's answer becomes a move, a warning or a forfeit."""

from collections.abc import Callable

from azul.match.answers import Answer, SeatFailure, late
from azul.match.log import Forfeited
from azul.match.referee import Match
from azul.rules import IllegalMove, Move


def settle(
    match: Match,
    answer: Move | Answer | SeatFailure,
    seconds: float = 0.0,
    before_forfeit: Callable[[SeatFailure], None] | None = None,
) -> bool:
    """Ends the turn of the seat to move, and returns whether its own move was played.

    `before_forfeit` is called while the match still stands at the turn that is lost.
    """
    seat = match.game.to_move
    if isinstance(answer, Move):
        allowance = match.allowance
        if allowance is not None and seconds > allowance:
            failure = late(allowance)
        else:
            try:
                return match.submit(seat, answer, match.turn, seconds)
            except IllegalMove as error:
                failure = SeatFailure("illegal_move", f"{answer}: {error.message}")
    elif isinstance(answer, Answer):
        return settle(match, answer.move, seconds, before_forfeit)
    else:
        failure = answer
    if match.forgive(failure.reason, failure.public, seconds):
        return False
    if before_forfeit is not None:
        before_forfeit(failure)
    match.forfeit(Forfeited(seat, failure.reason, failure.public))
    return False
