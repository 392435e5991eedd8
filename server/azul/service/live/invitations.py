"""A row's invitations: one hash a seat, end to end. A match that anyone may join has none."""

from collections.abc import Iterable

from azul.service.access.keys import HASH_BYTES
from azul.store import MatchRow

_NOBODY = bytes(HASH_BYTES)


def packed(hashes: Iterable[bytes | None]) -> bytes:
    return b"".join(hashed or _NOBODY for hashed in hashes)


def unpacked(row: MatchRow) -> list[bytes]:
    hashes = row.invitations
    return [hashes[at : at + HASH_BYTES] for at in range(0, len(hashes), HASH_BYTES)]


def invited_seat(row: MatchRow, hashed: bytes) -> int | None:
    each = unpacked(row)
    return each.index(hashed) if hashed in each else None


def with_invitation(row: MatchRow, seat: int, hashed: bytes | None) -> MatchRow:
    """Replaces a seat's invitation, if the match has invitations."""
    each = (hashed if index == seat else old for index, old in enumerate(unpacked(row)))
    return row._replace(invitations=packed(each))
