"""Results and forfeits as messages, and back."""

from collections.abc import Iterable

from azul.match import Ended, Forfeited, Match, Result, Warned
from azul.v1 import event_pb2, match_pb2

_REASONS = {
    name.removeprefix("FORFEIT_REASON_").lower(): number
    for name, number in match_pb2.ForfeitReason.items()
    if number
}
_REASON_NAMES = {number: name for name, number in _REASONS.items()}


def forfeit_to_proto(forfeit: Forfeited) -> match_pb2.Forfeit:
    reason = _REASONS.get(forfeit.reason)
    if reason is None:  # a record's own word
        return match_pb2.Forfeit(seat=forfeit.seat, detail=forfeit.reason)
    return match_pb2.Forfeit(seat=forfeit.seat, reason=reason, detail=forfeit.detail)


def forfeit_from_proto(message: match_pb2.Forfeit) -> Forfeited:
    if message.reason not in _REASON_NAMES:
        return Forfeited(message.seat, message.detail)
    return Forfeited(message.seat, _REASON_NAMES[message.reason], message.detail)


def warned_to_proto(warned: Warned) -> event_pb2.Warned:
    reason = _REASONS.get(warned.reason)
    if reason is None:  # a record's own word
        return event_pb2.Warned(seat=warned.seat, detail=warned.reason)
    return event_pb2.Warned(seat=warned.seat, reason=reason, detail=warned.detail)


def warned_from_proto(message: event_pb2.Warned) -> Warned:
    return Warned(message.seat, _REASON_NAMES.get(message.reason, message.detail), message.detail)


def ended_to_proto(ended: Ended, forfeits: Iterable[Forfeited]) -> match_pb2.Result:
    result = ended.result
    return match_pb2.Result(
        ending=match_pb2.Ending.Value(f"ENDING_{result.ending.upper()}"),
        scores=result.scores,
        winners=result.winners,
        ranks=result.ranks,
        forfeits=map(forfeit_to_proto, forfeits),
        detail=ended.detail,
    )


def result_to_proto(match: Match) -> match_pb2.Result:
    """The result of a match that is over."""
    ended = next(entry for entry in reversed(match.log) if isinstance(entry, Ended))
    return ended_to_proto(ended, match.forfeits.values())


def result_from_proto(message: match_pb2.Result) -> Result:
    return Result(
        ending=match_pb2.Ending.Name(message.ending).removeprefix("ENDING_").lower(),
        scores=list(message.scores),
        winners=list(message.winners),
        ranks=list(message.ranks),
        forfeits={f.seat: forfeit_from_proto(f).reason for f in message.forfeits},
    )
