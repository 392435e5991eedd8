"""What callers and the store are told of a match, beyond what the referee says of it."""

import math
from functools import lru_cache

from azul.match import Match
from azul.match.offers import lapse_seconds
from azul.service.live.header import add_public_facts, header_of, own_expiry
from azul.store import Listing, MatchRow, OpenTurn, tags
from azul.v1 import match_pb2
from azul.wire.matches import game_fields, standing_to_proto, status_of, terms_to_proto

# The tag that a match has while a seat is to move, for the seats that have a player id.
ToMoveTags = dict[int | None, tuple[bytes]]


def is_driven(match: Match) -> bool:
    """Whether it has a clock or a hosted bot, so that a server must act in it unasked."""
    return match.has_clock or any(seat and seat.bot for seat in match.seats)


def terms_of(row: MatchRow, header: match_pb2.Match, match: Match) -> bytes:
    """What anyone may know that never changes, as a serialized `Match`."""
    message = terms_to_proto(match)
    add_public_facts(message, row, header)
    return message.SerializeToString()


def standing_of(row: MatchRow, header: match_pb2.Match, match: Match) -> match_pb2.Match:
    """The rest of what a list shows to anyone, apart from the clock."""
    message = standing_to_proto(match)
    message.deals_scripted = (
        bool(match.script or header.deals) or match.last_given_deal > row.opening
    )
    return message


@lru_cache(maxsize=256)
def game_of(match: Match) -> bytes:
    """`game_fields`, kept for the next reader. So the match must never change again."""
    return game_fields(match)


def rematch_lapses(header: match_pb2.Match, match: Match) -> float:
    """In Unix time. Infinite unless the match is a rematch that waits for its players."""
    if not header.rematch_of or match.started or match.result is not None:
        return math.inf
    return header.create_time.ToMilliseconds() / 1000 + lapse_seconds(match.settings.clock)


def rematch_offer(header: match_pb2.Match, match: Match) -> match_pb2.OpenOffer:
    """A rematch that waits, as an offer."""
    seats = [holder.seat for holder in match.seats if holder and not holder.bot]
    offer = match_pb2.OpenOffer(kind=match_pb2.OFFER_KIND_REMATCH, seats=seats)
    offer.lapse_time.FromMilliseconds(round(rematch_lapses(header, match) * 1000))
    return offer


def set_deadline(message: match_pb2.Match, unix_time: float) -> None:
    if unix_time < math.inf:
        message.deadline.FromMilliseconds(int(unix_time * 1000))


def open_turn_of(match: Match, began: float, forgiven: float) -> OpenTurn:
    """`began` is the play time of `match.opened`, and `forgiven` turns that into Unix time."""
    seat, clock = match.awaited, match.settings.clock
    if not match.has_clock:
        return OpenTurn(match.turn, match.moves, seat)
    holder = None if seat is None else match.seats[seat]
    allowance = match.allowance
    if holder is None or holder.bot or allowance is None:  # a hosted bot is timed in its worker
        allowance = math.inf
    reserves = tuple(match.reserves) if clock.reserve_seconds else ()
    deadline = began + allowance + forgiven
    return OpenTurn(match.turn, match.moves, seat, began, allowance, deadline, reserves)


def listing_of(row: MatchRow, match: Match) -> Listing:
    header = header_of(row)
    summary, expiry = standing_of(row, header, match), own_expiry(header, match)
    if match.result is not None:
        summary.secret = row.secret.hex()  # a list takes it out for those who may not see it
    if match.paused or expiry == 0:
        expiry = math.inf
    described = terms_of(row, header, match) + summary.SerializeToString()
    return Listing(summary.status, is_driven(match), expiry, described)


def tags_of(row: MatchRow, match: Match) -> set[bytes]:
    """A match with no label and no player id has none, and so costs the store nothing more."""
    header = header_of(row)
    found = tags.labels(header.labels)
    for plan in header.seats:
        found.update(tags.former_player(former.player_id) for former in plan.former_players)
        if plan.player_id:
            found.add(tags.player(plan.player_id))
    if found:
        found |= {tags.status(status_of(match)), tags.creator(row.creator)}
        found |= set() if row.private else {tags.PUBLIC}
        found.update(to_move_tags(header).get(match.awaited, ()))
    return found


def to_move_tags(header: match_pb2.Match) -> ToMoveTags:
    """Of all the tags, a move changes only these."""
    seats = enumerate(header.seats)
    return {seat: (tags.to_move(plan.player_id),) for seat, plan in seats if plan.player_id}
