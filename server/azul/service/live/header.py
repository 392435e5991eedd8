"""A match's header: the `Match` message in its row, which holds what the referee does not know."""

import math
import secrets
import time

from azul.match import Match
from azul.match.offers import lapse_seconds
from azul.store import MatchRow
from azul.v1 import match_pb2
from azul.wire.settings import clock_to_proto, rules_to_proto

_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"  # no letters that read as digits


def new_row(match: Match, header: match_pb2.Match, creator: bytes) -> MatchRow:
    """A row under a new id, with no invitation or request. It adds the settings to the header."""
    bits = secrets.randbits(60)
    settings = match.settings
    header.rules.CopyFrom(rules_to_proto(match.game.rules))
    header.clock.CopyFrom(clock_to_proto(settings.clock))
    header.first_player, header.warnings = settings.first_player, settings.warnings
    header.seats.extend([match_pb2.Seat()] * (settings.players - len(header.seats)))
    header.deals.extend(" ".join(tiles or "-" for tiles in deal) for deal in settings.deals)
    header.create_time.FromNanoseconds(time.time_ns())
    return MatchRow(
        id="".join(_ID_ALPHABET[bits >> shift & 31] for shift in range(0, 60, 5)),
        header=header.SerializeToString(),
        position=settings.position,
        secret=settings.secret,
        private=header.private,
        creator=creator,
        invitations=b"",
        request=None,
        fingerprint=b"",
        opening=len(match.log),
    )


def header_of(row: MatchRow) -> match_pb2.Match:
    return match_pb2.Match.FromString(row.header)


def expiry_of(row: MatchRow, match: Match, servers_seconds: float) -> float:
    """How long the match may go without an event; 0 for no limit."""
    own = own_expiry(header_of(row), match)
    return servers_seconds if own is None else own


def own_expiry(header: match_pb2.Match, match: Match) -> float | None:
    """None if the server's setting applies. A rematch that waits is an offer, which lapses."""
    own = header.expire_seconds if header.HasField("expire_seconds") else None
    if header.rematch_of and not match.started:
        return min(own or math.inf, lapse_seconds(match.settings.clock))
    return own


def takes_invitation(header: match_pb2.Match, seat: int) -> bool:
    """Whether the seat is kept for somebody, and so is not open to strangers."""
    return bool(header.private or header.rematch_of or header.seats[seat].player_id)


def shows_secret(header: match_pb2.Match, *, to_manager: bool) -> bool:
    """Whether a finished match shows its secret. One from a seed may be that of other matches."""
    return to_manager or not header.seed_chosen


def with_header(row: MatchRow, header: match_pb2.Match) -> MatchRow:
    return row._replace(header=header.SerializeToString())


def with_player_id(row: MatchRow, seat: int, player_id: str, last_event: int) -> MatchRow:
    """Gives a seat a player id. The id that it had is remembered, for the sake of erasure."""
    header = header_of(row)
    place = header.seats[seat]
    if place.player_id == player_id:
        return row
    if place.player_id:
        place.former_players.add(player_id=place.player_id, last_event=last_event)
    place.player_id = player_id
    return with_header(row, header)


def add_public_facts(message: match_pb2.Match, row: MatchRow, header: match_pb2.Match) -> None:
    """Adds what every reader may know of the header."""
    message.id, message.origin, message.private = row.id, header.origin, header.private
    message.seed_chosen, message.rematch_of = header.seed_chosen, header.rematch_of
    message.create_time.CopyFrom(header.create_time)
    if header.HasField("expire_seconds"):
        message.expire_seconds = header.expire_seconds
    if header.HasField("policy"):
        message.policy.CopyFrom(header.policy)


def add_creators_facts(message: match_pb2.Match, header: match_pb2.Match) -> None:
    """Adds what only the creator and the admin are shown."""
    message.labels.update(header.labels)
    message.deals.extend(header.deals)
    for seat, place in zip(message.seats, header.seats, strict=True):
        seat.player_id = place.player_id
        seat.former_players.extend(place.former_players)
