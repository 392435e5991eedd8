"""`azul duel`: finds out whether a change made a bot stronger."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from azul.arena.results.folder import FORFEITS, TournamentFolder, TournamentManifest
from azul.arena.results.tally import Tally
from azul.arena.runners.tournament import TournamentRequest
from azul.arena.setup.entry_list import REMOTE, EntryList
from azul.arena.setup.plan import MAX_GAMES, AskedSize, TournamentError
from azul.cli.rendering.thoughts import counts_text
from azul.cli.shared.competition import (
    arena_errors,
    check_cluster,
    notice_entrants,
    play,
    play_options,
    request_from,
)
from azul.cli.shared.league_terms import LeagueTerms, league_option
from azul.cli.shared.options import given_flags, json_option, print_json
from azul.stats.sprt import Sprt
from azul.text import legible

_MAX_GAMES = 20_000
_COUNT = click.IntRange(1, MAX_GAMES)
_TEST_FLAGS = ("elo0", "elo1", "alpha", "beta")


@click.command("duel", epilog="Example: azul duel ./new.py ./old.py --seconds 0.1")
@click.argument("new")
@click.argument("old")
@click.option("--elo0", type=float, metavar="ELO", help="A gain this small should fail (0).")
@click.option("--elo1", type=float, metavar="ELO", help="A gain this large should pass (20).")
@click.option("--alpha", type=float, metavar="P", help="The chance that elo0 passes (0.05).")
@click.option("--beta", type=float, metavar="P", help="The chance that elo1 fails (0.05).")
@click.option("--max-games", type=_COUNT, metavar="N", help="Stop undecided here (20,000).")
@click.option("--games", type=_COUNT, metavar="N", help="Run no test: measure over N games.")
@play_options
@league_option
@click.option("--out", type=Path, metavar="DIR", help="Keep the games and a report; can resume.")
@json_option
def command(new: str, old: str, league: LeagueTerms | None, as_json: bool, **flags: Any) -> None:
    """Find out whether the bot NEW is stronger than OLD.

    They play pairs of games, on the same deals with the seats swapped, until a sequential test
    (SPRT) passes or fails NEW.
    """
    from azul.arena.results.standings import duel_summary, rounded, standings
    from azul.cli.rendering.standings import print_forfeits, print_repeats

    given = given_flags(flags, league)
    with arena_errors():
        request = _request(new, old, given)
        if league:
            league.check_entrant(request.entrants[0])
        notice_entrants(request)
        check_cluster(given)
        with _folder(given.get("out")) as folder, folder.locked():
            manifest, tally = play(folder, request, given, _status)
            if "out" in given or tally.forfeited:
                from azul.arena.report.files import write_report_files

                write_report_files(folder, manifest, tally, standings(manifest, tally))
                print_forfeits(folder, tally)
    print_repeats(tally)
    summary = duel_summary(manifest, tally)
    if as_json:
        print_json(rounded(summary))
    else:
        click.echo("\n".join([*_status(manifest, tally), *_conclusion(summary)]))
    if forfeited := tally.games - tally.clean_games:
        share = f"{forfeited:,} of the {tally.games:,} games"
        click.echo(
            f"Warning: a forfeit decided {share}, so this is not about strength alone.", err=True
        )


def _request(new: str, old: str, given: dict[str, Any]) -> TournamentRequest:
    entries = EntryList()
    for word in (new, old):
        entries.enter(word)
    if entries.unread:
        raise TournamentError(entries.unread[0].reason)
    if len(entries.entrants) != 2 or any(entrant.spec == REMOTE for entrant in entries.entrants):
        raise TournamentError("a duel is between two bots on this machine: see azul tournament")
    size = AskedSize(given.get("games") or given.get("max_games", _MAX_GAMES))
    request = request_from(entries, given, size, "Duel")
    plan = request.plan
    if "games" not in given:
        try:
            plan = replace(plan, sprt=Sprt(**{k: given[k] for k in _TEST_FLAGS if k in given}))
        except ValueError as error:
            raise TournamentError(str(error)) from None
    elif given.keys() & {"max_games", *_TEST_FLAGS}:
        raise TournamentError("--games runs no test: to limit a test, use --max-games alone")
    if "out" in given:
        return replace(request, plan=plan)
    if given.get("logs", "log_kb" in given):
        raise TournamentError("logs need a folder to stay in: add --out DIR")
    return replace(request, plan=plan, log_bytes=0)


@contextmanager
def _folder(out: Path | None) -> Iterator[TournamentFolder]:
    """Without `out` it is temporary, and stays only if it has forfeits to look into."""
    path = out or Path(tempfile.mkdtemp(prefix="azul-duel-"))
    try:
        yield TournamentFolder(path)
    finally:
        if out is None and not (path / FORFEITS).exists():
            shutil.rmtree(path)


def _status(manifest: TournamentManifest, tally: Tally) -> list[str]:
    from azul.arena.results.standings import duel_summary

    now = duel_summary(manifest, tally)
    low, elo, high = (f"{round(now[key]):+}" for key in ("elo_low", "elo", "elo_high"))
    # A perfect score bounds the rating on one side only.
    gain = {0.0: f"at most {high} Elo", 1.0: f"at least {low} Elo"}.get(now["score"])
    lines = [
        "{new} scores {score:.1%} ({score_low:.1%} to {score_high:.1%}) against {old}: ".format(
            **now
        )
        + (gain or f"{elo} Elo ({low} to {high})"),
        "{games:,} games: {wins:,} won, {draws:,} drawn, {losses:,} lost;".format(**now)
        + f" pairs by points, from 0 to 2: {' '.join(map(str, now['pairs']))}",
    ]
    if any(now["forfeits"]):
        lines.append("Forfeits: {new} {forfeits[0]:,}, {old} {forfeits[1]:,}".format_map(now))
    if both := now["both_forfeited"]:
        lines[-1] += f"; the {both:,} games that both forfeited count as drawn"
    for name, counts in zip(manifest.names, now.get("counts", ()), strict=False):
        if counts:
            lines.append(f"{name}: {counts_text(counts)}")
    if test := manifest.plan.sprt:
        lines.append(
            f"SPRT of {test.elo0:g} against {test.elo1:g} Elo: LLR {now['sprt']['llr']:.2f}"
            " (fails at {:.2f}, passes at {:.2f})".format(*test.bounds)
        )
    return list(map(legible, lines))


def _conclusion(summary: dict[str, Any]) -> list[str]:
    if "verdict" not in summary:
        return []
    new, old, test = summary["new"], summary["old"], summary["sprt"]
    sentences = {
        "pass": f"Pass: {new} gains more than {test['elo0']:g} Elo on {old}.",
        "fail": f"Fail: {new} does not gain {test['elo1']:g} Elo on {old}.",
        "undecided": "Undecided: the games ran out first. Raise --max-games, or widen the bounds.",
    }
    return [legible(sentences[summary["verdict"]])]
