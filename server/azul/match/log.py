"""The entries of a match's log. Each is one event on the wire."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from azul.match.moved import Moved
from azul.match.result import Result

ANONYMOUS = "Anonymous"  # stands in for a name that was erased

OfferKind = Literal["draw", "abort", "take_back", "rematch"]
OfferAction = Literal["make", "decline", "withdraw"]

# Not frozen: that triples the cost of making one, and a tournament makes millions.


@dataclass(slots=True)
class Joined:
    seat: int
    name: str
    bot: str = ""  # the specification of a hosted bot


@dataclass(slots=True)
class Started:
    pass


@dataclass(slots=True)
class Dealt:
    factories: tuple[str, ...]
    given: bool = False  # by a record, the creator or a test, rather than drawn from the secret


@dataclass(slots=True)
class Forfeited:
    seat: int
    reason: str  # resigned, timeout, illegal_move, crashed, bad_reply or failed_to_start
    detail: str = ""


@dataclass(slots=True)
class Warned:
    """The referee's move for the seat follows it."""

    seat: int
    reason: str  # timeout or illegal_move
    detail: str = ""


@dataclass(slots=True)
class Ended:
    result: Result
    detail: str = ""  # why the match was called off or decided


@dataclass(slots=True)
class TakenBack:
    moves: int


@dataclass(slots=True)
class Reassigned:
    seat: int
    name: str  # empty if the seat is opened
    bot: str = ""


@dataclass(slots=True)
class Left:
    seat: int


@dataclass(slots=True)
class Paused:
    seconds: float  # what the seat to move has used of its turn so far


@dataclass(slots=True)
class Resumed:
    pass


@dataclass(slots=True)
class Rematched:
    match_id: str


@dataclass(slots=True)
class Erased:
    seat: int
    events: tuple[int, ...]  # the numbers of the entries that lose their name


@dataclass(slots=True)
class Offered:
    seat: int
    kind: OfferKind
    action: OfferAction
    seats: tuple[int, ...] = ()  # all who have now made the offer, in order; none if it is closed
    lapses: float = 0.0  # in Unix time


@dataclass(slots=True)
class TimeAdded:
    seat: int
    seconds: float


@dataclass(slots=True)
class Revoked:
    seat: int


Seating = Joined | Reassigned | Left | Revoked  # each ends the token that the seat had
Managed = TakenBack | Paused | Resumed | Rematched | Erased | Offered | TimeAdded
Entry = Seating | Started | Dealt | Moved | Warned | Forfeited | Ended | Managed


def standing(log: Sequence[Entry]) -> list[int]:
    """The indexes of the deals, moves, warnings and forfeits that make up the game as it stands.

    A take-back undoes moves with their warnings and the deals that followed, but never a forfeit.
    """
    indexes: list[int] = []
    for index, entry in enumerate(log):
        if isinstance(entry, Moved | Dealt | Warned | Forfeited):
            indexes.append(index)
        elif isinstance(entry, TakenBack):
            forfeits, left = [], entry.moves
            while left > 0:
                undone = indexes.pop()
                left -= isinstance(log[undone], Moved)
                if isinstance(log[undone], Forfeited):
                    forfeits.append(undone)
            if indexes and isinstance(log[indexes[-1]], Warned):
                indexes.pop()
            indexes += reversed(forfeits)
    return indexes
