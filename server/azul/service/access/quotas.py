"""How many requests, matches and streams there may be, in all and from one address."""

import ipaddress
from functools import lru_cache
from time import monotonic

from azul.service.config import PER_ADDRESS, RATE, Config
from azul.service.errors import ApiError

_BURST_SECONDS = 5


@lru_cache(maxsize=4096)
def network_of(peer: str) -> str:
    """The address, or for IPv6 its /64, since one subscriber holds all of that."""
    try:
        address = ipaddress.IPv6Address(peer)
    except ValueError:
        return peer
    return str(address.ipv4_mapped or ipaddress.IPv6Address(int(address) >> 64 << 64))


class Slots:
    """Counts things that are held, and refuses one too many. An owner of "" is nobody."""

    def __init__(self, things: str, reason: str, most: int, most_each: int) -> None:
        self.held = 0
        self._things, self._reason = things, reason
        self._most, self._most_each = most, most_each
        self._owners: dict[str, int] = {}

    def take(self, peer: str) -> None:
        owner = network_of(peer)
        if self.held >= self._most:
            message = f"the server holds its limit of {self._most} {self._things}"
            raise ApiError(self._reason, message)
        if self._most_each and self._owners.get(owner, 0) >= self._most_each:
            message = f"your address holds its limit of {self._most_each} {self._things}"
            raise ApiError(self._reason, message)
        self._count(owner, 1)

    def give_back(self, peer: str) -> None:
        self._count(network_of(peer), -1)

    def holding(self, peer: str) -> "_Holding":
        """Holds one for a `with` block."""
        return _Holding(self, peer)

    def _count(self, owner: str, change: int) -> None:
        self.held += change
        if (its := self._owners.pop(owner, 0) + change) > 0:
            self._owners[owner] = its


class _Holding:
    """Compiled, a class costs far less than `contextmanager`."""

    def __init__(self, slots: Slots, peer: str) -> None:
        self._slots, self._peer = slots, peer

    def __enter__(self) -> None:
        self._slots.take(self._peer)

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._slots.give_back(self._peer)


class UnfinishedMatches(Slots):
    """A match counts toward its creator's address until it ends, if this server created it."""

    def __init__(self, most: int, most_each: int, *, shared: bool) -> None:
        super().__init__("unfinished matches", "TOO_MANY_MATCHES", most, most_each)
        self._shared = shared
        self._created_here: dict[int, tuple[str, str]] = {}  # by key: its id and that address

    def created(self, key: int, match_id: str, peer: str) -> None:
        """Hold a place while the match is being stored, and then call this."""
        self._created_here[key] = (match_id, peer)
        self._count(network_of(peer), 1)

    def ended(self, key: int) -> None:
        _, peer = self._created_here.pop(key, ("", None))
        if peer is not None or not self._shared:  # a shared count is read anew instead
            self.give_back(peer or "")

    def id_of(self, key: int) -> str:
        """Empty unless it is an unfinished match that this server created, as is its address."""
        return self._created_here.get(key, ("", ""))[0]

    def address_of(self, key: int) -> str:
        return self._created_here.get(key, ("", ""))[1]

    def recount(self, held: int) -> None:
        """Takes the number in all from the database, which other servers may change too."""
        self.held = held


class Rate:
    """Lets each address make so many requests a second, and a few seconds' worth at once."""

    def __init__(self, per_second: float) -> None:
        self._per_second = per_second
        self._paid_up_at: dict[str, float] = {}

    def admit(self, peer: str) -> None:
        if not self._per_second:
            return
        if self._paid_up_at.get(network_of(peer), 0.0) - monotonic() > _BURST_SECONDS:
            message = f"your address may make {self._per_second:g} requests a second"
            raise ApiError("RATE_LIMITED", message)
        self.charge(peer, 1)

    def charge(self, peer: str, requests: float) -> None:
        """Counts heavy work as several requests. The calls that follow pay for it."""
        if self._per_second:
            owner = network_of(peer)
            start = max(monotonic(), self._paid_up_at.get(owner, 0.0))
            self._paid_up_at[owner] = start + requests / self._per_second

    def forget_quiet_addresses(self) -> None:
        now = monotonic()
        self._paid_up_at = {owner: at for owner, at in self._paid_up_at.items() if at > now}


class Quotas:
    def __init__(self, config: Config, *, shared: bool = False) -> None:
        def each(given: int | None) -> int:
            return PER_ADDRESS * config.exposed if given is None else given

        rate = config.max_rate
        self.rate = Rate(RATE * config.exposed if rate is None else rate)
        self.matches = UnfinishedMatches(
            config.max_matches, each(config.max_matches_per_address), shared=shared
        )
        self.streams = Slots(
            "open streams",
            "TOO_MANY_STREAMS",
            config.max_streams,
            each(config.max_streams_per_address),
        )
        self.analyses = Slots("analyses", "ANALYSIS_BUSY", 32 * config.workers, 16 * config.workers)
