"""A match as a snapshot, and as frames for a viewer."""

from collections.abc import Iterator

from azul.match import Match, match_from_record
from azul.rules import Phase, Record, secret_hash
from azul.v1 import match_pb2, match_service_pb2
from azul.v1.event_pb2 import Frame
from azul.wire.events import event_bytes
from azul.wire.results import result_to_proto
from azul.wire.settings import clock_to_proto, rules_to_proto
from azul.wire.state import layout_to_proto, legal_moves_field, state_bytes, state_to_proto
from azul.wire.writers import BinaryWriter


def summary_to_proto(match: Match) -> match_pb2.Match:
    """What a list shows of a match, as far as the referee knows it. Never holds the secret."""
    settings, clock = match.settings, match.settings.clock
    message = match_pb2.Match(
        status=match_pb2.MATCH_STATUS_RUNNING if match.started else match_pb2.MATCH_STATUS_WAITING,
        rules=rules_to_proto(match.game.rules),
        clock=clock_to_proto(clock) if clock.runs else None,
        turn=match.turn,
        to_move=match.awaited,
        paused=match.paused,
        moves=match.moves,
        moves_taken_back=match.moves_taken_back,
        rematch_id=match.rematch_id,
        last_event=len(match.log),
        secret_hash=secret_hash(settings.secret).hex() if settings.secret else "",
        first_player=settings.first_player,
        warnings=settings.warnings,
    )
    for seat, joined in enumerate(match.seats):
        message.seats.add(
            name=joined.name if joined else "",
            bot=joined.bot if joined else "",
            reserve_seconds=match.reserves[seat] if clock.reserve_seconds else None,
            forfeited=seat in match.forfeits,
            warnings=match.warnings_of(seat),
        )
    if match.result is not None:
        message.status = match_pb2.MATCH_STATUS_OVER
        message.result.CopyFrom(result_to_proto(match))
    return message


def match_to_proto(match: Match) -> match_pb2.Match:
    """The summary, with the game, its legal moves and the layout."""
    message = summary_to_proto(match)
    state_to_proto(match.game, message.state)
    message.layout.CopyFrom(layout_to_proto(match.game.rules.wall))
    if match.started and match.result is None:
        message.MergeFromString(legal_moves_field(match.game, message.LEGAL_MOVES_FIELD_NUMBER))
    return message


def frames_of(match: Match) -> Iterator[bytes]:
    """Every frame of a match, serialized and without times."""
    told = Match(match.settings)
    for entry in match.log:
        out = BinaryWriter()
        out.serialized(Frame.EVENT_FIELD_NUMBER, event_bytes(told, entry))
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
    replay = match_service_pb2.ReplayResponse(match=match_to_proto(match))
    state_to_proto(match.settings.new_game(), replay.start)
    replay.match.origin = match_pb2.ORIGIN_RECORD
    replay.match.secret = match.settings.secret.hex()
    if match.result is None and match.game.phase is not Phase.DEAL:
        replay.match.status = match_pb2.MATCH_STATUS_RUNNING
        replay.match.to_move = match.game.to_move
        legal_moves = legal_moves_field(match.game, match_pb2.Match.LEGAL_MOVES_FIELD_NUMBER)
        replay.match.MergeFromString(legal_moves)
    for seat, name in zip(replay.match.seats, record.players, strict=True):
        seat.name = name
    return replay
