"""What can be done to a match besides playing it. Each act is one entry in its log."""

from azul.match.clock import MAX_SECONDS
from azul.match.log import (
    ANONYMOUS,
    Joined,
    Left,
    Paused,
    Reassigned,
    Rematched,
    Resumed,
    TakenBack,
    TimeAdded,
)
from azul.match.referee import Match
from azul.match.refused import Refused

# These bound the length of a log, and so the work of loading or replaying it.
MOST_CHANGES = 300
MOST_MOVES_TAKEN_BACK = 2000
MOST_REMATCHES = 50


def take_back(match: Match, moves: int) -> None:
    """Undoes the last moves. The turn's number goes up, so no late answer fits the new turn."""
    require_take_back_possible(match, moves)
    match.apply(TakenBack(moves))
    match.advance()


def require_take_back_possible(match: Match, moves: int) -> None:
    if moves < 1:
        raise Refused("INVALID_FIELD", "`moves` must be at least 1")
    match.require_running()
    if moves > match.moves:
        raise Refused("TOO_FEW_MOVES", f"only {match.moves} moves stand, not {moves}")
    if match.moves_taken_back + moves > MOST_MOVES_TAKEN_BACK:
        message = f"a match can take back {MOST_MOVES_TAKEN_BACK} moves in all"
        raise Refused("TOO_MANY_CHANGES", message)
    _require_room(match)


def pause(match: Match, seconds: float = 0.0) -> None:
    """Stops play. `seconds` is the time that the seat to move has used since `match.opened`."""
    match.require_running()
    if not match.paused:
        _require_room(match)
        match.apply(Paused(match.used + min(seconds, match.allowance or 0.0)))


def resume(match: Match) -> None:
    match.require_running()
    if match.paused:
        match.apply(Resumed())
        match.advance()


def add_time(match: Match, seat: int, seconds: float) -> None:
    match.require_seat(seat)
    if not 0 < seconds <= MAX_SECONDS:
        raise Refused("INVALID_FIELD", f"`seconds` must be above 0, and at most {MAX_SECONDS}")
    if not match.has_clock:
        raise Refused("INVALID_FIELD", "the match has no clock to add `seconds` to")
    match.require_running()
    match.require_playing(seat)
    _require_room(match)
    match.apply(TimeAdded(seat, seconds))


def reassign(match: Match, seat: int, name: str, bot: str = "") -> None:
    """Gives a seat to somebody, or opens it if `name` is empty."""
    match.require_seat(seat)
    match.require_unfinished()
    match.require_playing(seat)
    _require_room(match)
    match.apply(Reassigned(seat, name, bot))
    match.start_if_full()


def leave(match: Match, seat: int) -> None:
    match.require_unfinished()
    if match.started:
        raise Refused("MATCH_STARTED", "the match has started: resign instead")
    _require_room(match)
    match.apply(Left(seat))


def require_rematch_possible(match: Match) -> None:
    if match.result is None:
        raise Refused("MATCH_NOT_OVER", "the match has not ended yet")
    if not match.started:
        raise Refused("MATCH_NOT_STARTED", "the match was called off before it started")


def require_room_for_rematch(match: Match) -> None:
    if sum(isinstance(entry, Rematched) for entry in match.log) >= MOST_REMATCHES:
        raise Refused("TOO_MANY_CHANGES", f"a rematch can be asked for {MOST_REMATCHES} times")


def name_rematch(match: Match, match_id: str, in_place_of: str = "") -> None:
    """It does nothing unless `in_place_of` is the latest rematch."""
    require_rematch_possible(match)
    if match.rematch_id == in_place_of:
        match.apply(Rematched(match_id))


def named_in(match: Match, seat: int, last: int) -> tuple[int, ...]:
    """For `Erased`: each entry that holds a name which the seat had up to entry number `last`."""
    names = {
        number: entry.name
        for number, entry in enumerate(match.log, 1)
        if isinstance(entry, Joined | Reassigned) and entry.seat == seat
    }
    earlier = {name for number, name in names.items() if number <= last} - {"", ANONYMOUS}
    return tuple(number for number, name in names.items() if name in earlier)


def _require_room(match: Match) -> None:
    counted = TakenBack | Paused | TimeAdded | Reassigned | Left
    if sum(isinstance(entry, counted) for entry in match.log) >= MOST_CHANGES:
        what = "take-backs, pauses, additions of time and changes of seat"
        raise Refused("TOO_MANY_CHANGES", f"a match can have {MOST_CHANGES} {what} in all")
