"""A match's log as events, and back."""

from typing import Final, get_args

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
from azul.match.log import OfferAction, OfferKind, standing
from azul.match.sentences import sentence
from azul.v1 import event_pb2, match_pb2
from azul.wire.effects import CHOOSERS, dealt_event_bytes, moved_event_bytes
from azul.wire.moves import deal_from_proto, move_from_proto
from azul.wire.results import (
    ended_to_proto,
    forfeit_from_proto,
    forfeit_to_proto,
    result_from_proto,
    warned_from_proto,
    warned_to_proto,
)

# By their numbers in the contract.
OFFER_KINDS: Final[dict[int, OfferKind]] = dict(enumerate(get_args(OfferKind), 1))
OFFER_ACTIONS: Final[dict[int, OfferAction]] = dict(enumerate(get_args(OfferAction), 1))

# The entries whose event has the very same fields, by the name of that kind of event.
_PLAIN: Final[dict[str, type[Entry]]] = {
    "joined": Joined,
    "started": Started,
    "reassigned": Reassigned,
    "left": Left,
    "paused": Paused,
    "resumed": Resumed,
    "rematched": Rematched,
    "time_added": TimeAdded,
    "revoked": Revoked,
}
_PLAIN_KINDS: Final = {plain: kind for kind, plain in _PLAIN.items()}


def event_bytes(before: Match, entry: Entry) -> bytes:
    """The serialized event of the entry that a match is about to take. It has no time or secret."""
    if isinstance(entry, Moved):
        return moved_event_bytes(before, entry)
    if isinstance(entry, Dealt):
        return dealt_event_bytes(before, entry)
    return event_to_proto(before, entry).SerializeToString()


def text_field(before: Match, entry: Entry) -> bytes:
    """What to append to `event_bytes` to give the event its text."""
    return event_pb2.Event(text=sentence(before, entry)).SerializeToString()


def event_to_proto(before: Match, entry: Entry) -> event_pb2.Event:
    """`event_bytes` as a message."""
    if isinstance(entry, Moved | Dealt):
        return event_pb2.Event.FromString(event_bytes(before, entry))
    event = event_pb2.Event(number=len(before.log) + 1)
    if isinstance(entry, Forfeited):
        event.forfeited.CopyFrom(forfeit_to_proto(entry))
    elif isinstance(entry, Warned):
        event.warned.CopyFrom(warned_to_proto(entry))
    elif isinstance(entry, Ended):
        event.ended.result.CopyFrom(ended_to_proto(entry, before.forfeits.values()))
    elif isinstance(entry, TakenBack):
        event.taken_back.CopyFrom(_taken_back_to_proto(before, entry))
    elif isinstance(entry, Erased):
        event.erased.CopyFrom(event_pb2.Erased(seat=entry.seat, events=entry.events))
    elif isinstance(entry, Offered):
        offered = event.offered
        offered.action = match_pb2.OfferAction.Value(f"OFFER_ACTION_{entry.action.upper()}")
        offered.seat = entry.seat
        offered.offer.CopyFrom(offer_to_proto(entry))
    else:
        message = getattr(event, _PLAIN_KINDS[type(entry)])
        message.SetInParent()
        for name in message.DESCRIPTOR.fields_by_name:
            setattr(message, name, getattr(entry, name))
    return event


def offer_to_proto(offered: Offered) -> match_pb2.OpenOffer:
    kind = match_pb2.OfferKind.Value(f"OFFER_KIND_{offered.kind.upper()}")
    offer = match_pb2.OpenOffer(kind=kind, seats=offered.seats)
    if offered.seats:
        offer.lapse_time.FromMilliseconds(round(offered.lapses * 1000))
    return offer


def _taken_back_to_proto(before: Match, entry: TakenBack) -> event_pb2.TakenBack:
    after = before.copy()
    after.apply(entry)
    played = [at for at in standing(before.log) if isinstance(before.log[at], Moved)]
    return event_pb2.TakenBack(
        moves=entry.moves,
        first_event=played[-entry.moves] + 1,
        turn=after.turn,
        position=after.game.position(),
    )


def entry_from_proto(event: event_pb2.Event) -> Entry:
    """The entry that an event tells of."""
    kind = event.WhichOneof("kind") or ""
    if kind == "moved":
        moved = event.moved
        move = move_from_proto(moved.move)
        return Moved(moved.seat, move, moved.seconds, CHOOSERS[moved.chooser - 1])
    if kind == "dealt":
        return Dealt(deal_from_proto(event.dealt.factories), event.dealt.given)
    if kind == "forfeited":
        return forfeit_from_proto(event.forfeited)
    if kind == "warned":
        return warned_from_proto(event.warned)
    if kind == "ended":
        return Ended(result_from_proto(event.ended.result), event.ended.result.detail)
    if kind == "taken_back":
        return TakenBack(event.taken_back.moves)
    if kind == "erased":
        return Erased(event.erased.seat, tuple(event.erased.events))
    if kind == "offered":
        seat, action, offer = event.offered.seat, event.offered.action, event.offered.offer
        seats, lapses = tuple(offer.seats), offer.lapse_time.ToMilliseconds() / 1000
        return Offered(seat, OFFER_KINDS[offer.kind], OFFER_ACTIONS[action], seats, lapses)
    if kind not in _PLAIN:
        raise ValueError(f"event {event.number} is of no known kind")
    message = getattr(event, kind)
    fields = {name: getattr(message, name) for name in message.DESCRIPTOR.fields_by_name}
    return _PLAIN[kind](**fields)
