"""The tags by which matches are found. Each is a hash, so all are equally short.

A match that has a label or a player id also has tags for its status, its creator and being public.
So a search that names one of the former can begin with whichever of its tags is the rarest.
"""

from collections.abc import Mapping
from hashlib import sha256


def _tag(*words: str) -> bytes:
    return sha256("\0".join(words).encode()).digest()[:16]


PUBLIC = _tag("public")


def status(number: int) -> bytes:
    return _tag("status", str(number))


def creator(token_hash: bytes) -> bytes:
    return _tag("creator", token_hash.hex())


def labels(labels: Mapping[str, str]) -> set[bytes]:
    return {_tag("label", key, value) for key, value in labels.items()}


def player(player_id: str) -> bytes:
    return _tag("player", player_id)


def former_player(player_id: str) -> bytes:
    return _tag("former player", player_id)


def to_move(player_id: str) -> bytes:
    return _tag("to move", player_id)
