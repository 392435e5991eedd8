"""A match as a snapshot, and as frames for a viewer."""

from collections.abc import Iterator
from functools import lru_cache

from azul.match import Match, match_from_record
from azul.rules import Phase, Record, Rules, secret_hash
from azul.v1 import match_pb2, match_service_pb2
from azul.v1.event_pb2 import Frame
from azul.wire.events import event_bytes, text_field
from azul.wire.results import result_to_proto
from azul.wire.settings import clock_to_proto, rules_to_proto
from azul.wire.state import layout_to_proto, state_bytes, state_to_proto
from azul.wire.views import write_game
from azul.wire.writers import BinaryWriter


def terms_to_proto(match: Match) -> match_pb2.Match:
    """What the referee knows of a match that never changes. It never holds the secret."""
    settings = match.settings
    return match_pb2.Match(
        rules=rules_to_proto(match.game.rules),
        clock=clock_to_proto(settings.clock) if settings.clock.runs else None,
        secret_hash=secret_hash(settings.secret).hex() if settings.secret else "",
        first_player=settings.first_player,
        warnings=settings.warnings,
    )


def standing_to_proto(match: Match) -> match_pb2.Match:
    """The rest of what a list shows of a match, as far as the referee knows it."""
    message = match_pb2.Match()
    message.status = status_of(match)
    message.turn, message.moves, message.last_event = match.turn, match.moves, len(match.log)
    message.paused, message.moves_taken_back = match.paused, match.moves_taken_back
    message.rematch_id = match.rematch_id
    if (awaited := match.awaited) is not None:
        message.to_move = awaited
    for index, holder in enumerate(match.seats):
        seat = message.seats.add()
        if holder is not None:
            seat.name, seat.bot = holder.name, holder.bot
        if match.settings.clock.reserve_seconds:
            seat.reserve_seconds = match.reserves[index]
        if match.forfeits or match.warned:
            seat.forfeited, seat.warnings = index in match.forfeits, match.warnings_of(index)
    if match.result is not None:
        message.result.CopyFrom(result_to_proto(match))
    return message


def summary_to_proto(match: Match) -> match_pb2.Match:
    message = standing_to_proto(match)
    message.MergeFrom(terms_to_proto(match))
    return message


def status_of(match: Match) -> "match_pb2.MatchStatus.ValueType":
    if match.result is not None:
        return match_pb2.MATCH_STATUS_OVER
    return match_pb2.MATCH_STATUS_RUNNING if match.started else match_pb2.MATCH_STATUS_WAITING


def game_fields(match: Match, *, with_moves: bool = False) -> bytes:
    """A serialized `Match` with the game, its layout and, while it runs, its legal moves."""
    out = BinaryWriter()
    write_game(out, match.game, with_moves or (match.started and match.result is None))
    return out.finish() + _layout_field(match.game.rules)


@lru_cache(maxsize=256)
def _layout_field(rules: Rules) -> bytes:
    return match_pb2.Match(layout=layout_to_proto(rules)).SerializeToString()


def frames_of(match: Match, *, with_text: bool = False) -> Iterator[bytes]:
    """Every frame of a match, serialized and without times."""
    told = Match(match.settings)
    for entry in match.log:
        out = BinaryWriter()
        text = text_field(told, entry) if with_text else b""
        out.serialized(Frame.EVENT_FIELD_NUMBER, event_bytes(told, entry) + text)
        told.apply(entry)
        out.serialized(Frame.STATE_FIELD_NUMBER, state_bytes(told.game))
        yield out.finish()


def record_to_replay(record: Record) -> match_service_pb2.ReplayResponse:
    """Every frame of a record. An unfinished one is running, or waiting if a deal is due."""
    match = match_from_record(record, record.secret or b"")
    replay = replay_without_frames(record, match)
    replay.frames.extend(map(Frame.FromString, frames_of(match)))
    return replay


def replay_without_frames(record: Record, match: Match) -> match_service_pb2.ReplayResponse:
    """The start and the end of a record, whose match is given."""
    replay = match_service_pb2.ReplayResponse(match=summary_to_proto(match))
    is_running = match.result is None and match.game.phase is not Phase.DEAL
    replay.match.MergeFromString(game_fields(match, with_moves=is_running))
    state_to_proto(match.settings.new_game(), replay.start)
    replay.match.origin = match_pb2.ORIGIN_RECORD
    replay.match.secret = match.settings.secret.hex()
    if is_running:
        replay.match.status = match_pb2.MATCH_STATUS_RUNNING
        replay.match.to_move = match.game.to_move
    for seat, name in zip(replay.match.seats, record.players, strict=True):
        seat.name = name
    return replay
