"""What a move does, and the events of a move and of a deal, written by field as in `views`."""

from typing import Final

from mypy_extensions import i64

from azul.match import Chooser, Dealt, Match, Moved
from azul.rules import (
    Effect,
    FloorScored,
    Game,
    LineDropped,
    LineReturned,
    Move,
    RoundEnded,
    SpecialEffect,
    Step,
    WallTiled,
)
from azul.rules._views import EffectFields
from azul.v1 import effect_pb2, event_pb2, game_pb2
from azul.wire.views import BINARY_MOVES, color_number, write_special
from azul.wire.writers import BinaryWriter, Field, Writer, fields_of

CHOOSERS: Final[list[Chooser]] = ["player", "referee", "record"]  # in their enum's order, from 1

_EVENT: Final = fields_of(event_pb2.Event)
_MOVED: Final = fields_of(event_pb2.Moved)
_DEALT: Final = fields_of(event_pb2.Dealt)
_FACTORY: Final = fields_of(game_pb2.Factory)
_EFFECT: Final = fields_of(effect_pb2.Effect)
_SPECIAL: Final = fields_of(effect_pb2.SpecialEffect)
_STEP: Final = fields_of(effect_pb2.ScoringStep)
_TILED: Final = fields_of(effect_pb2.WallTiled)
_DROPPED: Final = fields_of(effect_pb2.LineDropped)
_RETURNED: Final = fields_of(effect_pb2.LineReturned)
_FLOOR: Final = fields_of(effect_pb2.FloorScored)
_ENDED: Final = fields_of(effect_pb2.RoundEnded)
_BONUS: Final = fields_of(effect_pb2.BonusScored)


def effect_to_proto(effect: Effect) -> effect_pb2.Effect:
    fields: EffectFields = (
        effect.seat,
        effect.move,
        effect.color,
        effect.taken,
        effect.to_line,
        effect.to_floor,
        effect.discarded,
        effect.to_center,
        effect.takes_marker,
        effect.fills_line,
        effect.floor_cost,
        effect.wall_points,
        effect.scoring,
    )
    out = BinaryWriter()
    _write_effect(out, fields, effect.special)
    return effect_pb2.Effect.FromString(out.finish())


def moved_event_bytes(before: Match, entry: Moved) -> bytes:
    """The serialized `Event` of a move that the match is about to take."""
    game: Game = before.game
    move: Move = entry.move
    out = BinaryWriter()
    out.number(_EVENT["number"], len(before.log) + 1)
    moved = out.begin(_EVENT["moved"])
    out.number(_MOVED["seat"], entry.seat)
    out.number(_MOVED["turn"], before.turn)
    out.serialized(_MOVED["move"].number, BINARY_MOVES[move.index])
    out.text(_MOVED["notation"], str(move))
    effect = out.begin(_MOVED["effect"])
    special = game.special_effect(move) if game.has_specials() else None
    _write_effect(out, game.preview_fields(move), special)
    out.end(effect)
    out.enum(_MOVED["chooser"], CHOOSERS.index(entry.chooser) + 1)
    if entry.seconds:
        out.double(_MOVED["seconds"], entry.seconds)
    out.end(moved)
    return out.finish()


def dealt_event_bytes(before: Match, entry: Dealt) -> bytes:
    """The serialized `Event` of a deal that the match is about to take."""
    out = BinaryWriter()
    write_dealt_event(out, before, entry)
    return out.finish()


def write_dealt_event(out: Writer, before: Match, entry: Dealt) -> None:
    out.number(_EVENT["number"], len(before.log) + 1)
    dealt = out.begin(_EVENT["dealt"])
    out.number(_DEALT["round"], before.game.round)
    out.begin_list(_DEALT["factories"])
    drawn = 0
    for word in entry.factories:
        factory = out.begin_item(_DEALT["factories"])
        drawn += _write_factory(out, word)
        out.end(factory)
    out.end_list()
    out.flag(_DEALT["bag_refilled"], drawn > sum(before.game.bag))
    out.flag(_DEALT["given"], entry.given)
    out.end(dealt)


def _write_factory(out: Writer, word: str) -> int:
    """Writes one word of a deal, such as `extra:YRRK+K`, and returns how many tiles it has."""
    special, _, drawn = word.rpartition(":")
    tiles, _, extra_tile = drawn.strip("-").partition("+")
    _write_letters(out, _FACTORY["tiles"], tiles)
    if special:
        write_special(out, special)
    if extra_tile:
        out.enum(_FACTORY["extra_tile"], color_number(extra_tile))
    return len(tiles) + len(extra_tile)


def _write_letters(out: Writer, field: Field, letters: str) -> None:
    tiles = out.begin_tiles(field)
    for letter in letters:
        out.tile(field, color_number(letter))
    out.end_tiles(tiles)


def _write_effect(out: BinaryWriter, effect: EffectFields, special: SpecialEffect | None) -> None:
    write_effect_without_scoring(out, effect, special)
    for step in effect[-1]:
        message = out.begin_item(_EFFECT["scoring"])
        write_step(out, step)
        out.end(message)


def write_effect_without_scoring(
    out: Writer, effect: EffectFields, special: SpecialEffect | None
) -> None:
    _, _, color, taken, to_line, to_floor, discarded, rest, marker, fills, cost, points, _ = effect
    out.enum(_EFFECT["color"], color + 1)
    out.number(_EFFECT["taken"], taken)
    out.number(_EFFECT["to_line"], to_line)
    out.number(_EFFECT["to_floor"], to_floor)
    out.number(_EFFECT["discarded"], discarded)
    _write_letters(out, _EFFECT["to_center"], rest)
    out.flag(_EFFECT["takes_marker"], marker)
    out.flag(_EFFECT["fills_line"], fills)
    out.number(_EFFECT["floor_cost"], cost)
    out.number(_EFFECT["wall_points"], points)
    if special is not None:
        message = out.begin(_EFFECT["special"])
        _write_letters(out, _SPECIAL["left_on_factory"], special.left_on_factory)
        out.flag(_SPECIAL["takes_shield"], special.takes_shield)
        out.number(_SPECIAL["to_shield"], special.to_shield)
        out.flag(_SPECIAL["marker_to_shield"], special.marker_to_shield)
        out.number(_SPECIAL["to_neighbor"], special.to_neighbor)
        out.end(message)


def write_step(out: Writer, step: Step) -> None:
    if isinstance(step, WallTiled):
        kind = out.begin(_STEP["wall_tiled"])
        _write_line(out, _TILED, step.seat, step.line, step.color)
        out.number(_TILED["column"], step.column + 1)
        out.number(_TILED["across"], step.across)
        out.number(_TILED["down"], step.down)
        out.number(_TILED["points"], step.points)
        out.number(_TILED["discarded"], step.discarded)
        out.number(_TILED["score"], step.score)
    elif isinstance(step, LineDropped):
        kind = out.begin(_STEP["line_dropped"])
        _write_line(out, _DROPPED, step.seat, step.line, step.color)
        out.number(_DROPPED["to_floor"], step.to_floor)
        out.number(_DROPPED["discarded"], step.discarded)
        if step.to_shield:
            out.number(_DROPPED["to_shield"], step.to_shield)
    elif isinstance(step, LineReturned):
        kind = out.begin(_STEP["line_returned"])
        _write_line(out, _RETURNED, step.seat, step.line, step.color)
        out.number(_RETURNED["tiles"], step.tiles)
    elif isinstance(step, FloorScored):
        kind = out.begin(_STEP["floor_scored"])
        out.number(_FLOOR["seat"], step.seat)
        out.number(_FLOOR["spaces"], step.spaces)
        out.number(_FLOOR["cost"], step.cost)
        out.number(_FLOOR["score"], step.score)
    elif isinstance(step, RoundEnded):
        kind = out.begin(_STEP["round_ended"])
        out.number(_ENDED["round"], step.round)
        out.numbers(_ENDED["scores"], step.scores)
    else:
        kind = out.begin(_STEP["bonus_scored"])
        out.number(_BONUS["seat"], step.seat)
        if step.kind == "color":
            out.enum(_BONUS["color"], step.index + 1)
        else:
            out.number(_BONUS[step.kind], step.index + 1)
        out.number(_BONUS["points"], step.points)
        out.number(_BONUS["score"], step.score)
    out.end(kind)


def _write_line(out: Writer, fields: dict[str, Field], seat: i64, line: i64, color: int) -> None:
    out.number(fields["seat"], seat)
    out.number(fields["line"], line + 1)
    out.enum(fields["color"], color + 1)
