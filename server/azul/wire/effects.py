"""What a move does, as a message."""

from operator import attrgetter
from typing import Any

from azul.rules import (
    BonusScored,
    Color,
    Effect,
    FloorScored,
    LineDropped,
    LineReturned,
    RoundEnded,
    WallTiled,
)
from azul.v1 import effect_pb2
from azul.wire.moves import color_to_proto, tiles_to_proto
from azul.wire.pieces import Pieces, field

_COUNTS = ("taken", "to_line", "to_floor", "discarded", "floor_cost", "wall_points")
_PLAIN = (*_COUNTS, "takes_marker", "fills_line")
_plain_fields = attrgetter(*_PLAIN)
_SCORING_FIELD = effect_pb2.Effect.SCORING_FIELD_NUMBER


def effect_to_proto(effect: Effect) -> effect_pb2.Effect:
    return effect_pb2.Effect.FromString(effect_bytes(effect))


def effect_bytes(effect: Effect) -> bytes:
    """The effect, serialized."""
    move = _TILES[effect.color, effect.to_center] + _OUTCOMES[_plain_fields(effect)]
    return b"".join((move, *map(_STEPS.__getitem__, effect.scoring))) if effect.scoring else move


def _tiles(key: tuple[Color, str]) -> bytes:
    message = effect_pb2.Effect(color=color_to_proto(key[0]), to_center=tiles_to_proto(key[1]))
    return message.SerializeToString()


def _outcome(values: tuple[Any, ...]) -> bytes:
    return effect_pb2.Effect(**dict(zip(_PLAIN, values, strict=True))).SerializeToString()


def _step(step: object) -> bytes:
    message = effect_pb2.ScoringStep()
    _fill_step(message, step)
    return field(_SCORING_FIELD, message.SerializeToString())


def _fill_step(message: effect_pb2.ScoringStep, step: object) -> None:
    if isinstance(step, WallTiled):
        tiled = message.wall_tiled
        tiled.seat, tiled.line, tiled.column = step.seat, step.line + 1, step.column + 1
        tiled.color, tiled.discarded = color_to_proto(step.color), step.discarded
        tiled.across, tiled.down = step.across, step.down
        tiled.points, tiled.score = step.points, step.score
    elif isinstance(step, FloorScored):
        floor = message.floor_scored
        floor.seat, floor.spaces = step.seat, step.spaces
        floor.cost, floor.score = step.cost, step.score
    elif isinstance(step, RoundEnded):
        message.round_ended.round = step.round
        message.round_ended.scores.extend(step.scores)
    elif isinstance(step, LineDropped):
        dropped = message.line_dropped
        dropped.seat, dropped.line = step.seat, step.line + 1
        dropped.color = color_to_proto(step.color)
        dropped.to_floor, dropped.discarded = step.to_floor, step.discarded
    elif isinstance(step, LineReturned):
        returned = message.line_returned
        returned.seat, returned.line = step.seat, step.line + 1
        returned.color, returned.tiles = color_to_proto(step.color), step.tiles
    else:
        assert isinstance(step, BonusScored)
        bonus = message.bonus_scored
        bonus.seat, bonus.points, bonus.score = step.seat, step.points, step.score
        if step.kind == "color":
            bonus.color = color_to_proto(Color(step.index))
        else:
            setattr(bonus, step.kind, step.index + 1)


_TILES = Pieces(_tiles)
_OUTCOMES = Pieces(_outcome)
_STEPS = Pieces(_step)
