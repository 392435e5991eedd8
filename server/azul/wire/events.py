"""A match's log as events, and back."""

from azul.match import (
    Dealt,
    Ended,
    Entry,
    Erased,
    Forfeited,
    Joined,
    Left,
    Match,
    Moved,
    Paused,
    Reassigned,
    Rematched,
    Resumed,
    Started,
    TakenBack,
)
from azul.match.log import Managed, standing
from azul.v1 import event_pb2
from azul.wire.effects import CHOOSERS, dealt_event_bytes, moved_event_bytes
from azul.wire.moves import move_from_proto, tiles_from_proto
from azul.wire.results import (
    ended_to_proto,
    forfeit_from_proto,
    forfeit_to_proto,
    result_from_proto,
)


def event_to_proto(before: Match, entry: Entry) -> event_pb2.Event:
    """The event of the entry that a match is about to take. The match is left as it is.

    The caller adds the event's time, and the secret to the event that ends the match.
    """
    if isinstance(entry, Moved | Dealt):
        return event_pb2.Event.FromString(event_bytes(before, entry))
    event = event_pb2.Event(number=len(before.log) + 1)
    if isinstance(entry, Joined):
        event.joined.CopyFrom(event_pb2.Joined(seat=entry.seat, name=entry.name, bot=entry.bot))
    elif isinstance(entry, Started):
        event.started.SetInParent()
    elif isinstance(entry, Forfeited):
        event.forfeited.CopyFrom(forfeit_to_proto(entry))
    elif isinstance(entry, Ended):
        event.ended.result.CopyFrom(ended_to_proto(entry, before.forfeits.values()))
    else:
        _tell_managed(before, entry, event)
    return event


def _tell_managed(before: Match, entry: Managed, event: event_pb2.Event) -> None:
    match entry:
        case TakenBack(moves):
            after = before.copy()
            after.apply(entry)
            played = [at for at in standing(before.log) if isinstance(before.log[at], Moved)]
            taken_back = event.taken_back
            taken_back.moves, taken_back.first_event = moves, played[-moves] + 1
            taken_back.turn, taken_back.position = after.turn, after.game.position()
        case Reassigned(seat, name, bot):
            event.reassigned.CopyFrom(event_pb2.Reassigned(seat=seat, name=name, bot=bot))
        case Left(seat):
            event.left.CopyFrom(event_pb2.Left(seat=seat))
        case Paused(seconds):
            event.paused.CopyFrom(event_pb2.Paused(seconds=seconds))
        case Resumed():
            event.resumed.SetInParent()
        case Rematched(match_id):
            event.rematched.match_id = match_id
        case Erased(seat, events):
            event.erased.CopyFrom(event_pb2.Erased(seat=seat, events=events))


def event_bytes(before: Match, entry: Entry) -> bytes:
    """`event_to_proto`, serialized."""
    if isinstance(entry, Moved):
        return moved_event_bytes(before, entry)
    if isinstance(entry, Dealt):
        return dealt_event_bytes(before, entry)
    return event_to_proto(before, entry).SerializeToString()


def entry_from_proto(event: event_pb2.Event) -> Entry:
    """The entry that an event tells of."""
    match event.WhichOneof("kind"):
        case "moved":
            moved = event.moved
            move = move_from_proto(moved.move)
            return Moved(moved.seat, move, moved.seconds, CHOOSERS[moved.chooser - 1])
        case "dealt":
            factories = tuple(tiles_from_proto(f.tiles) for f in event.dealt.factories)
            return Dealt(factories, event.dealt.given)
        case "joined":
            return Joined(event.joined.seat, event.joined.name, event.joined.bot)
        case "started":
            return Started()
        case "forfeited":
            return forfeit_from_proto(event.forfeited)
        case "ended":
            return Ended(result_from_proto(event.ended.result), event.ended.result.detail)
        case "taken_back":
            return TakenBack(event.taken_back.moves)
        case "reassigned":
            return Reassigned(event.reassigned.seat, event.reassigned.name, event.reassigned.bot)
        case "left":
            return Left(event.left.seat)
        case "paused":
            return Paused(event.paused.seconds)
        case "resumed":
            return Resumed()
        case "rematched":
            return Rematched(event.rematched.match_id)
        case "erased":
            return Erased(event.erased.seat, tuple(event.erased.events))
    raise ValueError(f"event {event.number} is of no known kind")
