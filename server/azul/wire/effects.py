"""What a move does, and the events of a move and of a deal, written by field as in `views`."""

from dataclasses import fields
from operator import attrgetter
from typing import Final

from mypy_extensions import i64

from azul.match import Chooser, Dealt, Match, Moved
from azul.rules import Effect, FloorScored, LineDropped, LineReturned, RoundEnded, Step, WallTiled
from azul.rules._views import EffectFields
from azul.v1 import effect_pb2
from azul.wire.views import write_move
from azul.wire.writers import BinaryWriter, Writer

CHOOSERS: Final[list[Chooser]] = ["player", "referee", "record"]  # in their enum's order, from 1
_FIELDS_OF: Final = attrgetter(*[field.name for field in fields(Effect)])


def effect_to_proto(effect: Effect) -> effect_pb2.Effect:
    out = BinaryWriter()
    _write_effect(out, _FIELDS_OF(effect))
    return effect_pb2.Effect.FromString(out.finish())


def moved_event_bytes(before: Match, entry: Moved) -> bytes:
    """The serialized `Event` of a move that the match is about to take."""
    out = BinaryWriter()
    out.number(1, b"number", len(before.log) + 1)
    moved = out.begin(6, b"moved")
    out.number(1, b"seat", entry.seat)
    out.number(2, b"turn", before.turn)
    move = out.begin(3, b"move")
    write_move(out, entry.move)
    out.end(move)
    out.text(4, b"notation", str(entry.move))
    effect = out.begin(5, b"effect")
    _write_effect(out, before.game.preview_fields(entry.move))
    out.end(effect)
    out.number(6, b"chooser", CHOOSERS.index(entry.chooser) + 1)
    if entry.seconds:
        out.double(7, b"seconds", entry.seconds)
    out.end(moved)
    return out.finish()


def dealt_event_bytes(before: Match, entry: Dealt) -> bytes:
    """The serialized `Event` of a deal that the match is about to take."""
    out = BinaryWriter()
    write_dealt_event(out, before, entry)
    return out.finish()


def write_dealt_event(out: Writer, before: Match, entry: Dealt) -> None:
    out.number(1, b"number", len(before.log) + 1)
    dealt = out.begin(5, b"dealt")
    out.number(1, b"round", before.game.round)
    out.begin_list(b"factories")
    for tiles in entry.factories:
        factory = out.begin(2, b"")
        _write_letters(out, 1, b"tiles", tiles)
        out.end(factory)
    out.end_list()
    out.flag(3, b"bagRefilled", len("".join(entry.factories)) > sum(before.game.bag))
    out.flag(4, b"given", entry.given)
    out.end(dealt)


def _write_letters(out: Writer, field: i64, name: bytes, letters: str) -> None:
    tiles = out.begin_tiles(field, name)
    for letter in letters:
        out.tile("BYRKW".find(letter) + 1)
    out.end_tiles(tiles)


def _write_effect(out: BinaryWriter, effect: EffectFields) -> None:
    write_effect_without_scoring(out, effect)
    for step in effect[12]:
        message = out.begin(11, b"")
        write_step(out, step)
        out.end(message)


def write_effect_without_scoring(out: Writer, effect: EffectFields) -> None:
    _, _, color, taken, to_line, to_floor, discarded, rest, marker, fills, cost, points, _ = effect
    out.color(1, b"color", color + 1)
    out.number(2, b"taken", taken)
    out.number(3, b"toLine", to_line)
    out.number(4, b"toFloor", to_floor)
    out.number(5, b"discarded", discarded)
    _write_letters(out, 6, b"toCenter", rest)
    out.flag(7, b"takesMarker", marker)
    out.flag(8, b"fillsLine", fills)
    out.number(9, b"floorCost", cost)
    out.number(10, b"wallPoints", points)


def write_step(out: Writer, step: Step) -> None:
    if isinstance(step, WallTiled):
        kind = _begin_line_step(out, 1, b"wallTiled", step.seat, step.line)
        out.number(3, b"column", step.column + 1)
        out.color(4, b"color", step.color + 1)
        out.number(5, b"across", step.across)
        out.number(6, b"down", step.down)
        out.number(7, b"points", step.points)
        out.number(8, b"discarded", step.discarded)
        out.number(9, b"score", step.score)
    elif isinstance(step, LineDropped):
        kind = _begin_line_step(out, 2, b"lineDropped", step.seat, step.line)
        out.color(3, b"color", step.color + 1)
        out.number(4, b"toFloor", step.to_floor)
        out.number(5, b"discarded", step.discarded)
    elif isinstance(step, LineReturned):
        kind = _begin_line_step(out, 3, b"lineReturned", step.seat, step.line)
        out.color(3, b"color", step.color + 1)
        out.number(4, b"tiles", step.tiles)
    elif isinstance(step, FloorScored):
        kind = out.begin(4, b"floorScored")
        out.number(1, b"seat", step.seat)
        out.number(2, b"spaces", step.spaces)
        out.number(3, b"cost", step.cost)
        out.number(4, b"score", step.score)
    elif isinstance(step, RoundEnded):
        kind = out.begin(5, b"roundEnded")
        out.number(1, b"round", step.round)
        out.numbers(2, b"scores", step.scores)
    else:
        kind = out.begin(6, b"bonusScored")
        out.number(1, b"seat", step.seat)
        if step.kind == "row":
            out.number(2, b"row", step.index + 1)
        elif step.kind == "column":
            out.number(3, b"column", step.index + 1)
        else:
            out.color(4, b"color", step.index + 1)
        out.number(5, b"points", step.points)
        out.number(6, b"score", step.score)
    out.end(kind)


def _begin_line_step(out: Writer, field: i64, name: bytes, seat: int, line: int) -> i64:
    kind = out.begin(field, name)
    out.number(1, b"seat", seat)
    out.number(2, b"line", line + 1)
    return kind
