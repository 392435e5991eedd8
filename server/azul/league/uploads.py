"""Lets an upload that began while submissions were open go on for a few minutes after."""

import hashlib
import time
from dataclasses import dataclass

from azul.v1 import league_pb2 as pb

_GRACE_SECONDS = 600


@dataclass(frozen=True)
class _Beginning:
    time: float
    size: int
    first_bytes: int
    first_hash: bytes


class UploadsUnderWay:
    def __init__(self) -> None:
        self._begun: dict[tuple[int, str], _Beginning] = {}  # by the entrant and the request id

    @property
    def entrants(self) -> set[int]:
        self._drop_stale()
        return {entrant for entrant, _ in self._begun}

    def note(self, entrant: int, part: pb.SubmitRequest) -> None:
        """Takes a part that came in time."""
        self._drop_stale()
        if part.offset == 0:
            first = len(part.data), hashlib.sha256(part.data).digest()
            self._begun[entrant, part.request_id] = _Beginning(time.monotonic(), part.size, *first)

    def continues(self, entrant: int, part: pb.SubmitRequest) -> bool:
        """Whether a late part belongs to an archive that began in time, and leaves its start."""
        self._drop_stale()
        begun = self._begun.get((entrant, part.request_id))
        if begun is None or part.size != begun.size:
            return False
        is_repeat = part.offset == 0 and hashlib.sha256(part.data).digest() == begun.first_hash
        return is_repeat or part.offset >= max(begun.first_bytes, 1)

    def end(self, entrant: int, part: pb.SubmitRequest) -> None:
        self._begun.pop((entrant, part.request_id), None)

    def _drop_stale(self) -> None:
        since = time.monotonic() - _GRACE_SECONDS
        self._begun = {key: it for key, it in self._begun.items() if it.time > since}
