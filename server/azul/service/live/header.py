"""A match's header: the `Match` message in its row, which holds what the referee does not know."""

import secrets
import time

from azul.match import Dealt, Match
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


def expiry_of(row: MatchRow, servers_seconds: float) -> float:
    """How long the match may go without an event; 0 for no limit."""
    header = header_of(row)
    return header.expire_seconds if header.HasField("expire_seconds") else servers_seconds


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


def add_public_facts(message: match_pb2.Match, row: MatchRow, match: Match) -> None:
    """Adds what every reader may know of the row to what the referee says of a match."""
    header = header_of(row)
    message.id, message.origin, message.private = row.id, header.origin, header.private
    message.seed_chosen, message.rematch_of = header.seed_chosen, header.rematch_of
    message.create_time.CopyFrom(header.create_time)
    if header.HasField("expire_seconds"):
        message.expire_seconds = header.expire_seconds
    message.deals_scripted = bool(match.script or header.deals) or any(
        type(entry) is Dealt and entry.given for entry in match.log[row.opening :]
    )
    if match.result is not None:
        message.secret = row.secret.hex()


def add_creators_facts(message: match_pb2.Match, stored_header: bytes) -> None:
    """Adds what only the creator and the admin are shown."""
    header = match_pb2.Match.FromString(stored_header)
    message.labels.update(header.labels)
    message.deals.extend(header.deals)
    for seat, place in zip(message.seats, header.seats, strict=True):
        seat.player_id = place.player_id
        seat.former_players.extend(place.former_players)
