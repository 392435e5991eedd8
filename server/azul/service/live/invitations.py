"""A row's invitations: one hash a seat, end to end. A match in which no seat has one has none."""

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
    """Replaces a seat's invitation, or with None removes it."""
    each: list[bytes | None] = [*unpacked(row)]
    if hashed is None and seat >= len(each):
        return row
    each += [None] * (seat + 1 - len(each))
    each[seat] = hashed
    return row._replace(invitations=packed(each))


def has_invitation(row: MatchRow, seat: int) -> bool:
    return with_invitation(row, seat, None) != row
