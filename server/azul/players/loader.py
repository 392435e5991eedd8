"""Takes a bot in any form, and gives something that plays or analyzes.

`Entrant.parse` reads every form. An installed plugin then runs in the caller's process. Every other
bot gets a process of its own, in its own folder, just as it does in a tournament.
"""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from azul.match import SeatFailure
from azul.players.entrants.build import build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.zipped import unzip_entrant, zip_named
from azul.players.plugins import registry
from azul.players.plugins.bot import Analyst, Bot
from azul.players.plugins.spec import FileSpec, PluginSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox, SandboxError
from azul.players.seats.analyst import ProcessAnalyst, as_analyst
from azul.players.seats.portable import DirectSeat, PortableSeat
from azul.players.seats.seat import Seat


def load_seat(bot: str | Callable[[], Bot]) -> Seat:
    """Reads, builds and starts a bot. Raises `SpecError` or `BuildError`.

    A zip file runs in the sandbox.
    """
    if not isinstance(bot, str):
        return PortableSeat(partial(DirectSeat, bot))
    sandbox = None
    if zipped := zip_named(bot):
        sandbox = _sandbox_for(zipped[0])
        scratch = tempfile.mkdtemp(prefix="azul-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)  # copies of a seat use it
        entrant = unzip_entrant(zipped[0], Path(scratch)).choosing(zipped[1])
    else:
        entrant = Entrant.parse(bot)
    entrant.verify()
    build(entrant, sandbox)
    # The caller may change its folder before the process is started again.
    return seat_for(replace(entrant, spec=entrant.anchored, folder=entrant.directory), sandbox)


def _sandbox_for(archive: Path) -> Sandbox:
    try:
        Sandbox().require()
    except SandboxError as error:
        raise SpecError(
            f"{archive}: {error}. If you trust it, unzip it and name the folder"
        ) from None
    return Sandbox()


def seat_for(entrant: Entrant, sandbox: Sandbox | None = None) -> Seat:
    """For an entrant that is built. The bot is loaded now, so that a mistake shows at once."""
    if sandbox or not isinstance(entrant.spec, PluginSpec):
        return PortableSeat(partial(_launched, entrant, sandbox))
    make = registry.load(entrant.spec)
    make()  # only the bot knows which values its options may have
    return PortableSeat(partial(DirectSeat, make))


def _launched(entrant: Entrant, sandbox: Sandbox | None) -> Seat:
    """Starts the process ahead of its game, since a server's clock would not wait for it."""
    from azul.players.seats.process import ProcessSeat  # it loads protobuf

    seat = ProcessSeat(entrant, sandbox, echo=not sandbox, untimed=bool(entrant.file))
    try:
        seat.launch()
    except SeatFailure as failure:
        seat.dismiss()
        crashed = f"{entrant.name} failed to load: " * (failure.reason == "crashed")
        raise SpecError(crashed + failure.detail) from None
    return seat


def analyst_for(entrant: Entrant) -> Analyst:
    """For an entrant that is built. Raises `SpecError` if it does not analyze."""
    if isinstance(entrant.spec, FileSpec):
        return ProcessAnalyst(entrant)
    bot = registry.load(entrant.spec)() if isinstance(entrant.spec, PluginSpec) else None
    return as_analyst(bot, entrant.spec)
