"""Gives each entrant its kind of seat, and keeps a few idle processes for the next games."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from azul.players.entrants.entrant import Entrant
from azul.players.plugins import registry
from azul.players.plugins.spec import PluginSpec
from azul.players.sandbox.bubblewrap import Sandbox

if TYPE_CHECKING:
    from azul.players.seats.process import ProcessSeat

_KEPT = 8


def is_built_in(entrant: Entrant) -> bool:
    """Whether it is one of the bots that come with azul-arena, and so change with its releases."""
    if not isinstance(entrant.spec, PluginSpec):
        return False
    bot = registry.installed().bots.get(entrant.spec.name)
    return bot is not None and bot.source == registry.OWN_DISTRIBUTION


def confinement(entrant: Entrant, sandbox: Sandbox | None) -> Sandbox | None:
    """The sandbox, unless the entrant is trusted, or is a built-in bot that the organizer named."""
    if sandbox is None or (entrant.name in sandbox.trusted and not entrant.archive):
        return None
    our_own = is_built_in(entrant) and not (entrant.archive or entrant.names_a_plugin)
    return None if our_own else sandbox


class Lineup:
    def __init__(self, sandbox: Sandbox | None, reuse: bool = True) -> None:
        self._sandbox, self._reuse = sandbox, reuse
        self._seats: list[tuple[Entrant, ProcessSeat]] = []  # the most recently used last

    def seat(self, entrant: Entrant, taken: Sequence[object], first_try: bool) -> "ProcessSeat":
        """A seat for the entrant, other than those already `taken` in this game."""
        from azul.players.seats.process import ProcessSeat  # games between plugins need no protobuf

        kept = next((k for k in self._seats if k[0] == entrant and k[1] not in taken), None)
        if kept is None:
            sandbox = confinement(entrant, self._sandbox)
            kept = entrant, ProcessSeat(entrant, sandbox, reuse=self._reuse and not sandbox)
        else:
            self._seats.remove(kept)
        self._seats.append(kept)
        if len(self._seats) > _KEPT:
            self._seats.pop(0)[1].close()
        kept[1].first_try = first_try
        return kept[1]

    def kill(self) -> None:
        """Ends every process; it may be called from another thread."""
        for _, seat in list(self._seats):
            seat.kill()

    def close(self) -> None:
        while self._seats:
            self._seats.pop()[1].close()
