"""The entries of a match's log. Each is one event on the wire."""

from dataclasses import dataclass

from azul.match.moved import Moved
from azul.match.result import Result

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
    given: bool = False  # by a record or a script, rather than drawn from the secret


@dataclass(slots=True)
class Forfeited:
    seat: int
    reason: str  # resigned, timeout, illegal_move, crashed, bad_reply or failed_to_start
    detail: str = ""


@dataclass(slots=True)
class Ended:
    result: Result
    detail: str = ""  # why the match was called off


Entry = Joined | Started | Dealt | Moved | Forfeited | Ended
