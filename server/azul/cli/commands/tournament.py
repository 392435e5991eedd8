"""`azul tournament`: runs a competition, or looks into the folder of one."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from azul.arena.results.folder import REPORT, TournamentFolder, TournamentManifest
from azul.arena.results.restore import restore
from azul.arena.results.tally import Tally
from azul.arena.runners.tournament import TournamentRequest
from azul.arena.setup.entry_list import REMOTE, EntryList, holds_results
from azul.arena.setup.plan import FORMATS, MAX_GAMES, AskedSize, TournamentError
from azul.cli.shared.competition import (
    arena_errors,
    check_cluster,
    notice_entrants,
    play,
    play_options,
    request_from,
)
from azul.cli.shared.options import SECONDS, json_option, notice, print_json, user_errors
from azul.players.processes.cores import cores
from azul.text import legible

if TYPE_CHECKING:
    from azul.arena.runners.remote import Venue

_COUNT = click.IntRange(1, MAX_GAMES)
_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_VENUE_FLAGS = ("listen", "tls_cert", "tls_key", "behind_proxy", "wait_seconds")


@click.command(
    "tournament",
    epilog="Example: azul tournament greedy random ./my_bot.py --games 600 --out results",
)
@click.argument("entrants", nargs=-1, required=True, metavar="BOT... | FILE.toml | FOLDER")
@click.option("--out", type=Path, metavar="DIR", help="Where to store it, and to resume it from.")
@click.option("--name", help="The report's title.")
@click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="Who meets whom (round-robin). A gauntlet sets the first bot against the rest.",
)
@click.option("--seats", type=click.IntRange(2, 4), metavar="2|3|4", help="Players a game (2).")
@click.option("--games", type=_COUNT, metavar="N", help="The total (about 100 for each bot).")
@click.option("--games-per-pair", type=_COUNT, metavar="N", help="Games that two bots share.")
@click.option("--rounds", type=click.IntRange(1, 1000), metavar="N", help="Rounds of a Swiss.")
@play_options
@click.option("--listen", metavar="HOST:PORT", help="For remote entrants (127.0.0.1:50051).")
@click.option("--tls-cert", type=_FILE, help="The certificate to show remote entrants, as PEM.")
@click.option("--tls-key", type=_FILE, help="That certificate's key, as PEM.")
@click.option("--behind-proxy", is_flag=True, default=None, help="A proxy does the TLS for them.")
@click.option(
    "--wait-seconds", type=SECONDS, help="How long remote entrants may take to come (600)."
)
@click.option("--dry-run", is_flag=True, help="Only say how many games, and how long.")
@click.option("--verify", is_flag=True, help="Check every deal and result in a finished FOLDER.")
@click.option("--replay", type=_COUNT, metavar="GAME", help="Take the bots through a game again.")
@click.option(
    "--publish",
    type=Path,
    metavar="OUT",
    help="Copy FOLDER so that it is safe to hand out.",
)
@json_option
def command(
    entrants: tuple[str, ...],
    dry_run: bool,
    verify: bool,
    replay: int | None,
    publish: Path | None,
    as_json: bool,
    **flags: Any,
) -> None:
    """Run a competition, with ratings and a report. After an interruption, run it again to resume.

    Name the bots (greedy, ./my_bot.py, 'cmd:./mybot', remote:NAME, or a bot's folder or zip), a
    folder of entrants, or a TOML file. Name a tournament's own folder to see its standings so far.
    To extend one, repeat its command with the same --out and more --games.
    """
    given = {key: value for key, value in flags.items() if value is not None}
    with arena_errors():
        actions = sum(map(bool, (verify, replay, publish)))
        if not (holds_results(Path(entrants[0])) or actions):
            _organize(entrants, given, dry_run, as_json)
            return
        if len(entrants) > 1 or given or dry_run or actions > 1:
            raise TournamentError(
                "a tournament's folder is named alone, or with --verify, --replay or --publish."
                " To resume it, repeat the command that started it"
            )
        folder = TournamentFolder(Path(entrants[0]))
        if verify:
            _verify(folder, as_json)
        elif replay:
            _replay(folder, replay, as_json)
        elif publish:
            _publish(folder, publish, as_json)
        else:
            manifest = folder.manifest()
            _conclude(folder, manifest, restore(folder, manifest)[0], as_json)


def _organize(words: tuple[str, ...], given: dict[str, Any], dry_run: bool, as_json: bool) -> None:
    from azul.cli.rendering.standings import live_standings

    file, entries = None, EntryList()
    if any(re.fullmatch(r"(?!cmd:)[^=]*\.toml", word, re.IGNORECASE) for word in words):
        if len(words) > 1:
            raise TournamentError("name either bots or one tournament file, not both")
        from azul.arena.setup.tournament_file import read_file

        file = Path(words[0])
        entries, written = read_file(file)
        if given.keys() & {"games", "games_per_pair"}:
            written.pop("games", None)
            written.pop("games_per_pair", None)
        given = written | given
    else:
        for word in words:
            entries.enter(word)
    if entries.skipped:
        skipped = _some(entries.skipped)
        notice(f"only folders, zip and .py files are entrants, so these are left out: {skipped}")
    if entries.unpacked:
        twins = _some([path.name for path in entries.unpacked])
        notice(f"these have a folder of the same name, which plays in their place: {twins}")
    size = AskedSize(given.get("games"), given.get("games_per_pair"), given.get("rounds"))
    name = given.get("name", file.stem if file else "Tournament")
    request = request_from(entries, given, size, name, file)
    request.check()
    notice_entrants(request)
    venue = _venue(entries, given)
    if dry_run:
        _estimate(request, given.get("workers", cores()), as_json)
        return
    check_cluster(given)
    if "out" not in given:
        given["out"] = request.default_folder
    folder = TournamentFolder(given["out"])
    with folder.locked():
        manifest, tally = play(folder, request, given, live_standings, venue, _announce)
        _conclude(folder, manifest, tally, as_json)


def _some(names: list[str]) -> str:
    return ", ".join(names[:20]) + ", …" * (len(names) > 20)


def _announce(manifest: TournamentManifest) -> None:
    if not manifest.seeded:
        notice(f"the hash of the deals' secret, to announce: {manifest.secret_hashes[-1]}")


def _venue(entries: EntryList, given: dict[str, Any]) -> "Venue | None":
    if all(entrant.spec != REMOTE for entrant in entries.entrants):
        if flags := [key.replace("_", "-") for key in _VENUE_FLAGS if key in given]:
            raise TournamentError(f"--{flags[0]} is for remote entrants, such as remote:Ada")
        return None
    from azul.arena.runners.remote import Venue
    from azul.service.config import Listening, ServingError

    if "cluster" in given:
        raise TournamentError("remote entrants play at this machine, so leave out --cluster")
    address = given.get("listen", "127.0.0.1:50051")
    host, _, port = address.rpartition(":")
    if not (host and re.fullmatch("[0-9]{1,5}", port) and int(port) < 65536):
        raise TournamentError(f"--listen takes HOST:PORT, not {address}")
    protection = {
        key: given[key] for key in ("tls_cert", "tls_key", "behind_proxy") if key in given
    }
    where = Listening(host.strip("[]"), int(port), **protection)
    with user_errors(ServingError):
        where.check()
    return Venue(where, given.get("wait_seconds", 600.0))


def _estimate(request: TournamentRequest, workers: int, as_json: bool) -> None:
    for name, reason in request.unread.items():
        notice(f"{name} is excluded: {reason}")
    names = [entrant.name for entrant in request.entrants]
    plan = request.sized(len(names), notice)
    seconds = round(plan.games * plan.seconds_a_game / workers, 1)
    if as_json:
        print_json({"games": plan.games, "entrants": names, "workers": workers, "seconds": seconds})
        return
    units = (("days", 86_400), ("hours", 3600), ("minutes", 60))
    unit, length = next((pair for pair in units if seconds >= 2 * pair[1]), ("seconds", 1))
    rounds = f" of {plan.rounds} rounds" if plan.format == "swiss" else ""
    click.echo(f"{len(names)} entrants: {legible(', '.join(names))}")
    click.echo(f"{plan.games:,} games at {plan.seats} seats, in a {plan.format}{rounds}")
    click.echo(
        f"About {seconds / length:,.1f} {unit}, {workers} at a time, if every bot uses all its time"
    )


def _conclude(
    folder: TournamentFolder, manifest: TournamentManifest, tally: Tally, as_json: bool
) -> None:
    from azul.arena.report.files import write_report_files
    from azul.arena.results.standings import standings, to_json
    from azul.cli.rendering.standings import print_forfeits, print_repeats, print_standings

    rows = standings(manifest, tally)
    summary = to_json(folder, manifest, tally, rows)
    if not summary["finished"]:
        notice(f"it is not over: {tally.games:,} of {manifest.plan.games:,} games are played")
    if manifest.excluded:
        excluded = legible(", ".join(manifest.excluded))
        click.echo(f"Excluded, for reasons that the report gives: {excluded}", err=True)
    print_forfeits(folder, tally)
    print_repeats(tally)
    if os.access(folder.path, os.W_OK):
        write_report_files(folder, manifest, tally, rows)
    if as_json:
        print_json(summary)
    else:
        print_standings(rows)
    click.echo(f"The report is {legible(str(folder.path / REPORT))}", err=True)


def _verify(folder: TournamentFolder, as_json: bool) -> None:
    from azul.arena.results.verify import verify

    games, deals = verify(folder)
    promised, *later = folder.manifest().secret_hashes
    if as_json:
        print_json({"games": games, "deals": deals, "secret_hash": promised})
    else:
        click.echo(
            f"{games:,} games and their {deals:,} deals are right, and so are the standings."
        )
        click.echo(f"Compare the secret's hash with the one announced at the start: {promised}")
        for promised in later:
            click.echo(f"And with the one announced when it was extended: {promised}")


def _publish(folder: TournamentFolder, out: Path, as_json: bool) -> None:
    from azul.arena.report.public_copy import write_public_copy

    games = write_public_copy(folder, out)
    if as_json:
        print_json({"games": games, "out": str(out)})
    else:
        click.echo(legible(f"{out} holds the {games:,} games, verifies, and is safe to hand out."))


def _replay(folder: TournamentFolder, game: int, as_json: bool) -> None:
    from azul.arena.results.logs import GameLogs
    from azul.arena.runners.rerun import rerun
    from azul.cli.rendering.rerun import rerun_lines, rerun_to_json

    reruns = rerun(folder, game, notice)
    if as_json:
        for one in reruns:
            print_json(rerun_to_json(game, one))
    else:
        click.echo("\n".join(map(legible, rerun_lines(game, reruns))))
    for one in reruns:
        if (kept := GameLogs(folder).path(one.name, game)).exists():
            notice(f"what {one.name} thought in the tournament itself is in {kept}")
