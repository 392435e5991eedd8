"""Takes a bot in any form, and gives something that plays or analyzes.

`Entrant.parse` reads every form. An installed plugin then runs in the caller's process. Every other
bot gets a process of its own, in its own folder, just as it does in a tournament.
"""

import atexit
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from azul.players.entrants.build import build
from azul.players.entrants.entrant import Entrant
from azul.players.entrants.zipped import unzip_entrant, zip_named
from azul.players.plugins import registry
from azul.players.plugins.bot import Analyst, Bot
from azul.players.plugins.spec import FileSpec, PluginSpec
from azul.players.seats.analyst import ProcessAnalyst, as_analyst
from azul.players.seats.player import InlinePlayer, Player, ProcessPlayer

_STARTUP_SECONDS = 60.0


def load_player(bot: str | Callable[[], Bot]) -> Player:
    """Reads, builds and starts a bot. Raises `SpecError` or `BuildError`."""
    if not isinstance(bot, str):
        return InlinePlayer(bot)
    if zipped := zip_named(bot):
        scratch = tempfile.mkdtemp(prefix="azul-")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)  # copies of a player use it
        entrant = unzip_entrant(zipped[0], Path(scratch)).choosing(zipped[1])
    else:
        entrant = Entrant.parse(bot)
    entrant.verify()
    build(entrant, None)
    # The caller may change its folder before the process is started again.
    return player_for(replace(entrant, spec=entrant.anchored, folder=entrant.directory))


def player_for(entrant: Entrant, startup_seconds: float = _STARTUP_SECONDS) -> Player:
    """For an entrant that is built. The bot is loaded now, so that a mistake shows at once."""
    if not isinstance(entrant.spec, PluginSpec):
        return ProcessPlayer(entrant, startup_seconds)
    make = registry.load(entrant.spec)
    make()  # only the bot knows which values its options may have
    return InlinePlayer(make)


def analyst_for(entrant: Entrant) -> Analyst:
    """For an entrant that is built. Raises `SpecError` if it does not analyze."""
    if isinstance(entrant.spec, FileSpec):
        return ProcessAnalyst(entrant)
    bot = registry.load(entrant.spec)() if isinstance(entrant.spec, PluginSpec) else None
    return as_analyst(bot, entrant.spec)
