"""What callers and the store are told of a match, beyond what the referee says of it."""

import math
from functools import lru_cache

from azul.match import Match
from azul.service.live.header import add_public_facts, header_of
from azul.store import Listing, MatchRow, OpenTurn, tags
from azul.v1 import match_pb2
from azul.wire.matches import match_to_proto, summary_to_proto


def status_of(match: Match) -> int:
    if match.result is not None:
        return match_pb2.MATCH_STATUS_OVER
    return match_pb2.MATCH_STATUS_RUNNING if match.started else match_pb2.MATCH_STATUS_WAITING


def is_driven(match: Match) -> bool:
    """Whether it has a clock or a hosted bot, so that a server must act in it unasked."""
    return match.has_clock or any(seat and seat.bot for seat in match.seats)


def summary_of(row: MatchRow, match: Match) -> match_pb2.Match:
    """What a list shows to anyone."""
    message = summary_to_proto(match)
    add_public_facts(message, row, match)
    return message


def snapshot_of(row: MatchRow, match: Match, seconds_left: float | None) -> match_pb2.Match:
    """The match must never change again, since its description is kept for the next reader."""
    message = match_pb2.Match()
    message.CopyFrom(_timeless_snapshot(row, match))
    if message.status == match_pb2.MATCH_STATUS_RUNNING and seconds_left is not None:
        message.seconds_left = seconds_left
    return message


@lru_cache(maxsize=256)
def _timeless_snapshot(row: MatchRow, match: Match) -> match_pb2.Match:
    message = match_to_proto(match)
    add_public_facts(message, row, match)
    return message


def set_deadline(message: match_pb2.Match, unix_time: float) -> None:
    if unix_time < math.inf:
        message.deadline.FromMilliseconds(int(unix_time * 1000))


def open_turn_of(match: Match, began: float, forgiven: float) -> OpenTurn:
    """`began` is the play time of `match.opened`, and `forgiven` turns that into Unix time."""
    seat, clock = match.awaited, match.settings.clock
    if not clock.runs:
        return OpenTurn(match.turn, match.moves, seat)
    holder = None if seat is None else match.seats[seat]
    allowance = match.allowance
    if holder is None or holder.bot or allowance is None:  # a hosted bot is timed in its worker
        allowance = math.inf
    reserves = tuple(match.reserves) if clock.reserve_seconds else ()
    deadline = began + allowance + forgiven
    return OpenTurn(match.turn, match.moves, seat, began, allowance, deadline, reserves)


def listing_of(row: MatchRow, match: Match) -> Listing:
    summary = summary_of(row, match)
    expiry = (summary.expire_seconds or math.inf) if summary.HasField("expire_seconds") else None
    expiry = math.inf if match.paused else expiry
    return Listing(summary.status, is_driven(match), expiry, summary.SerializeToString())


def tags_of(row: MatchRow, match: Match) -> set[bytes]:
    """A match with no label and no player id has none, and so costs the store nothing more."""
    header = header_of(row)
    found = tags.labels(header.labels)
    for seat, plan in enumerate(header.seats):
        found.update(tags.former_player(former.player_id) for former in plan.former_players)
        if plan.player_id:
            found.add(tags.player(plan.player_id))
            if seat == match.awaited:
                found.add(tags.to_move(plan.player_id))
    if found:
        found |= {tags.status(status_of(match)), tags.creator(row.creator)}
        found |= set() if row.private else {tags.PUBLIC}
    return found
