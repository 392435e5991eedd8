"""Stores a league's game as one of the server's ordinary matches."""

import secrets

from azul.match import Joined, Match, Started, match_from_record
from azul.rules import Record
from azul.service.access.keys import HASH_BYTES
from azul.service.calls.creation import new_row
from azul.service.live.lobby import Lobby
from azul.v1 import match_pb2


async def keep_match(lobby: Lobby, match_id: str, record: Record, private: bool) -> None:
    """It does nothing if the match is there already."""
    played = match_from_record(record)
    seating = [Joined(seat, name, "") for seat, name in enumerate(record.players)]
    match = Match(played.settings, [*seating, Started(), *played.log])
    header = match_pb2.Match(origin=match_pb2.ORIGIN_RECORD, private=private)
    nobody = secrets.token_bytes(HASH_BYTES)  # no token has this hash, so none is the creator's
    await lobby.add(new_row(match, header, nobody)._replace(id=match_id), match, peer="")
