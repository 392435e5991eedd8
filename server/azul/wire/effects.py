"""What a move does, as a message."""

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


def effect_to_proto(effect: Effect) -> effect_pb2.Effect:
    message = effect_pb2.Effect(
        color=color_to_proto(effect.color),
        taken=effect.taken,
        to_line=effect.to_line,
        to_floor=effect.to_floor,
        discarded=effect.discarded,
        to_center=tiles_to_proto(effect.to_center),
        takes_marker=effect.takes_marker,
        fills_line=effect.fills_line,
        floor_cost=effect.floor_cost,
        wall_points=effect.wall_points,
    )
    for step in effect.scoring:
        _fill_step(message.scoring.add(), step)
    return message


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
