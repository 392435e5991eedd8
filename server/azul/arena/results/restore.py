"""Counts a folder's stored games, and finds what is left to play."""

from collections.abc import Iterator
from itertools import chain

from azul.arena.results.folder import RESULTS, TournamentFolder, TournamentManifest
from azul.arena.results.tally import Tally
from azul.arena.setup.plan import Fixture, Plan

_SHORT_TEST = 100  # a sequential test stops long before its cap, so its sample games come early


def restore(
    folder: TournamentFolder, manifest: TournamentManifest
) -> tuple[Tally, Iterator[Iterator[Fixture]]]:
    """Counts the stored games, checking them against the schedule. Also returns the stages left."""
    plan, entrants = manifest.plan, len(manifest.entrants)
    tally = Tally(entrants, plan.seats, min(plan.games, _SHORT_TEST) if plan.sprt else plan.games)
    stages, stored = plan.stages(entrants, tally.best_first), folder.results()
    for stage in stages:
        for fixture in stage:
            if (played := next(stored, None)) is None:
                return tally, chain([chain([fixture], stage)], stages)
            try:
                if tuple(played.entrants) != fixture.entrants:
                    raise ValueError("the schedule has other entrants in this game")
                tally.add(played)
            except (ValueError, TypeError, LookupError, ArithmeticError) as error:
                raise folder.damaged(f"{RESULTS}:{played.game}", error) from None
    if next(stored, None):
        raise folder.damaged(RESULTS, "it holds more games than were planned")
    return tally, stages


def is_over(plan: Plan, tally: Tally) -> bool:
    if plan.sprt and tally.games % 2 == 0 and plan.sprt.verdict(tally.first):
        return True
    return tally.games == plan.games
