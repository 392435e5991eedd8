"""Makes the entrants ready to play: unpacks those that came as zip files, and builds them.

Whatever goes wrong with one entrant is returned as the reason to exclude it.
"""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from azul.arena.results.folder import TournamentFolder, file_name
from azul.arena.setup.plan import Plan
from azul.games.lineup import confinement
from azul.match import SeatFailure
from azul.players.entrants import requirements
from azul.players.entrants.archive import unpack
from azul.players.entrants.build import BuildError, build, refusal
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.bot import Unavailable
from azul.players.plugins.spec import CommandSpec, SpecError
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.seat import Seating

Notify = Callable[[str], None]


def placed(entrant: Entrant, folder: TournamentFolder) -> Entrant:
    """A zip file's entrant lives in the tournament's own folder. Any other stays where it is."""
    if entrant.archive is None:
        return entrant
    return replace(entrant, folder=folder.unpacked.resolve() / file_name(entrant.name))


def as_admitted(entrant: Entrant, folder: TournamentFolder) -> Entrant:
    """An entrant of a tournament that has begun, as it must be run.

    The first release admitted an entry whose `bot.toml` names a built-in bot. The sandbox now hides
    those bots from such an entry, so it goes on as the built-in bot itself.
    """
    entrant = placed(entrant, folder)
    return replace(entrant, folder=None) if refusal(entrant) else entrant


def unpack_all(entrants: list[Entrant]) -> dict[str, str]:
    """Returns the failures by name. The entrants are placed already."""
    failures = {}
    for entrant in entrants:
        if entrant.archive is not None:
            try:
                if entrant.workplace.exists():  # from a run that was stopped among the builds
                    shutil.rmtree(entrant.workplace)
                unpack(entrant.archive, entrant.workplace)
            except (SpecError, RecursionError) as error:
                failures[entrant.name] = f"{entrant.archive}: {error}"
    return failures


def build_all(entrants: list[Entrant], sandbox: Sandbox | None, notify: Notify) -> dict[str, str]:
    """Returns the failures by name. An entrant that is named twice is built once."""
    failures: dict[tuple[Path, str | None], str | None] = {}
    for entrant in entrants:
        key = (entrant.workplace, entrant.build)
        if entrant.build and key not in failures:
            notify(f"building {entrant.name}")
            try:
                build(entrant, confinement(entrant, sandbox))
                failures[key] = None
            except BuildError as error:
                failures[key] = f"{error}\n{error.output}".strip()
        if unmet := requirements.warning(entrant):
            notify(unmet)
    return {
        e.name: why
        for e in entrants
        if (why := (confinement(e, sandbox) and refusal(e)) or failures.get((e.workplace, e.build)))
    }


def unfit_for(plan: Plan, entrants: list[Entrant], sandbox: Sandbox | None) -> dict[str, str]:
    """By name, the programs that don't know the plan's variant. They are built already."""
    programs = [it for it in entrants if plan.rules.needs and isinstance(it.spec, CommandSpec)]
    unfit = {}
    for entrant in programs:
        from azul.players.seats.process import ProcessSeat, UnknownVariant  # it loads protobuf

        seating = Seating(0, [entrant.name] * plan.seats, plan.rules, 0)
        seat = ProcessSeat(entrant, confinement(entrant, sandbox))
        try:
            seat.start(seating, plan.startup_seconds)
        except UnknownVariant as failure:
            unfit[entrant.name] = failure.detail
        except (SeatFailure, Unavailable):
            pass  # its games will tell
        finally:
            seat.dismiss()
    return unfit
