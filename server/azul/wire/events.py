"""A match's log as events, and back."""

from struct import Struct

from azul.match import Chooser, Dealt, Ended, Entry, Forfeited, Joined, Moved, Settings, Started
from azul.rules import Move
from azul.v1 import event_pb2, game_pb2
from azul.wire.effects import effect_bytes
from azul.wire.moves import move_from_proto, move_to_proto, tiles_from_proto, tiles_to_proto
from azul.wire.pieces import Pieces, field
from azul.wire.results import (
    ended_to_proto,
    forfeit_from_proto,
    forfeit_to_proto,
    result_from_proto,
)

_CHOOSERS: dict[Chooser, "event_pb2.Chooser.ValueType"] = {
    "player": event_pb2.CHOOSER_PLAYER,
    "referee": event_pb2.CHOOSER_REFEREE,
    "record": event_pb2.CHOOSER_RECORD,
}
_CHOOSER_NAMES = {number: name for name, number in _CHOOSERS.items()}

_MOVED_FIELD = event_pb2.Event.MOVED_FIELD_NUMBER
_EFFECT_FIELD = event_pb2.Moved.EFFECT_FIELD_NUMBER
_SECONDS_TAG = event_pb2.Moved(seconds=1).SerializeToString()[:-8]
_double = Struct("<d").pack
_NUMBERS = Pieces[int](lambda number: event_pb2.Event(number=number).SerializeToString())
_TURNS = Pieces[tuple[int, int, Chooser]](
    lambda key: event_pb2.Moved(
        seat=key[0], turn=key[1], chooser=_CHOOSERS[key[2]]
    ).SerializeToString()
)
_MOVES = Pieces[Move](
    lambda move: event_pb2.Moved(move=move_to_proto(move), notation=str(move)).SerializeToString()
)
_FACTORIES = Pieces[str](
    lambda tiles: event_pb2.Dealt(
        factories=[game_pb2.Factory(tiles=tiles_to_proto(tiles))]
    ).SerializeToString()
)


class Narrator:
    """Follows a log with a game of its own, so that it can say what each entry does.

    Give it every entry in order: to `tell` for its event, or to `follow` to pass over it. `game` is
    then the game just after that entry.
    """

    __slots__ = ("_forfeits", "_turn", "game", "number")

    def __init__(self, settings: Settings) -> None:
        self.game = settings.new_game()
        self.number = 0
        self._turn = 0
        self._forfeits: list[Forfeited] = []

    def follow(self, entry: Entry) -> None:
        self.number += 1
        if isinstance(entry, Moved):
            self.game.play(entry.move)
            self._turn += 1
        elif isinstance(entry, Dealt):
            self.game.deal(entry.factories)
        elif isinstance(entry, Forfeited):
            self._forfeits.append(entry)

    def tell(self, entry: Entry) -> event_pb2.Event:
        """The entry's event. The caller adds its time, and the secret to the last one."""
        event = event_pb2.Event(number=self.number + 1)
        if isinstance(entry, Moved):
            event.moved.MergeFromString(self._moved(entry))
        elif isinstance(entry, Dealt):
            dealt = event.dealt
            dealt.round, dealt.given = self.game.round, entry.given
            dealt.bag_refilled = sum(map(len, entry.factories)) > sum(self.game.bag)
            dealt.MergeFromString(b"".join(map(_FACTORIES.__getitem__, entry.factories)))
        elif isinstance(entry, Joined):
            event.joined.CopyFrom(event_pb2.Joined(seat=entry.seat, name=entry.name, bot=entry.bot))
        elif isinstance(entry, Started):
            event.started.SetInParent()
        elif isinstance(entry, Forfeited):
            event.forfeited.CopyFrom(forfeit_to_proto(entry))
        else:
            event.ended.result.CopyFrom(ended_to_proto(entry, self._forfeits))
        self.follow(entry)
        return event

    def tell_bytes(self, entry: Entry) -> bytes:
        """`tell`, serialized."""
        if not isinstance(entry, Moved):
            return self.tell(entry).SerializeToString()
        event = _NUMBERS[self.number + 1] + field(_MOVED_FIELD, self._moved(entry))
        self.follow(entry)
        return event

    def _moved(self, entry: Moved) -> bytes:
        effect = field(_EFFECT_FIELD, effect_bytes(self.game.preview(entry.move)))
        seconds = _SECONDS_TAG + _double(entry.seconds) if entry.seconds else b""
        return _TURNS[entry.seat, self._turn, entry.chooser] + _MOVES[entry.move] + effect + seconds


def entry_from_proto(event: event_pb2.Event) -> Entry:
    """The entry that an event tells of."""
    match event.WhichOneof("kind"):
        case "moved":
            moved = event.moved
            move = move_from_proto(moved.move)
            return Moved(moved.seat, move, moved.seconds, _CHOOSER_NAMES[moved.chooser])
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
    raise ValueError(f"event {event.number} is of no known kind")
