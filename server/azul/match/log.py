"""The entries of a match's log. Each is one event on the wire."""

from collections.abc import Sequence
from dataclasses import dataclass

from azul.match.moved import Moved
from azul.match.result import Result

ANONYMOUS = "Anonymous"  # stands in for a name that was erased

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
class Ended:
    result: Result
    detail: str = ""  # why the match was called off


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


Managed = TakenBack | Reassigned | Left | Paused | Resumed | Rematched | Erased
Entry = Joined | Started | Dealt | Moved | Forfeited | Ended | Managed


def standing(log: Sequence[Entry]) -> list[int]:
    """The indexes of the deals, moves and forfeits that make up the game as it stands.

    A take-back undoes moves and the deals that followed them, but never a forfeit.
    """
    indexes: list[int] = []
    for index, entry in enumerate(log):
        if isinstance(entry, Moved | Dealt | Forfeited):
            indexes.append(index)
        elif isinstance(entry, TakenBack):
            forfeits, left = [], entry.moves
            while left > 0:
                undone = indexes.pop()
                left -= isinstance(log[undone], Moved)
                if isinstance(log[undone], Forfeited):
                    forfeits.append(undone)
            indexes += reversed(forfeits)
    return indexes
