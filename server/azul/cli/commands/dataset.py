"""`azul dataset`: games as rows to train on."""

import hashlib
import secrets
from functools import partial
from itertools import islice
from pathlib import Path

import click
from click.core import ParameterSource

from azul.arena.setup.fingerprints import fingerprint, possible_output
from azul.cli.shared.analysis import Analysis, CannotAnalyze
from azul.cli.shared.cores import on_every_core, with_progress, workers_option
from azul.cli.shared.entrants import ENTRANT, no_sandbox_option, prepare
from azul.cli.shared.options import FILE, SEED, notice_if_interpreted, rules_option, user_errors
from azul.cli.shared.records import games_in
from azul.dataset.output import FORMATS, DatasetError, Output, earlier_settings, only_writer
from azul.dataset.rows import lines_of
from azul.dataset.self_play import play_game
from azul.extras import missing_extra
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import PluginSpec
from azul.players.processes.blame import MachineTrouble
from azul.rules import Record, Rules
from azul.text import legible

_NODES = 2_000


@click.command(
    "dataset", epilog="Example: azul dataset champion:nodes=2000 --games 1000 --out games.parquet"
)
@click.argument("entrant", metavar="[BOT]", type=ENTRANT, required=False)
@click.option(
    "--out",
    type=FILE,
    required=True,
    help="A .jsonl or .parquet file. The same command resumes it, and more --games extend it.",
)
@click.option("--games", type=click.IntRange(1), metavar="N", help="How many games in all (100).")
@click.option("--seed", type=SEED, metavar="N", help="Chooses the deals (at random).")
@click.option("--players", type=click.IntRange(2, 4), default=2, metavar="N", help="Seats (2).")
@rules_option
@click.option(
    "--records",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Convert the games of this file, and play none. BOT then only gives the values.",
)
@click.option(
    "--nodes",
    type=click.IntRange(0),
    default=_NODES,
    metavar="N",
    help=f"Positions for the search that values the legal moves ({_NODES}); 0 for no values.",
)
@workers_option
@no_sandbox_option
def command(
    entrant: Entrant | None,
    out: Path,
    games: int | None,
    seed: int | None,
    players: int,
    rules: Rules,
    records: Path | None,
    nodes: int,
    workers: int,
) -> None:
    """Write a row for each move of many games: its position, the move and the outcome.

    BOT plays every seat, and each game has other deals. If it can analyze, a row also has the
    value of each legal move.
    """
    if out.suffix not in FORMATS:
        raise click.UsageError(f"--out must end in {' or '.join(FORMATS)}.")
    source_of = click.get_current_context().get_parameter_source
    for name in ("seed", "players", "rules"):
        if records and source_of(name) is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"--{name} is for games that BOT plays, not for --records.")
    if out.suffix == ".parquet" and (missing := missing_extra("parquet", "pyarrow")):
        raise click.ClickException(missing)
    notice_if_interpreted()
    with user_errors(DatasetError, MachineTrouble), only_writer(out):
        analysis = _analysis(entrant, nodes, required=records is not None)
        settings: dict[str, object] = {"bot": entrant and str(entrant.spec)}
        settings["values"] = analysis and nodes
        settings |= _code_of(entrant, out)
        if records:
            output = Output(out, settings | {"records": _digest(records)})
            numbered = islice(games_in(str(records), None), output.games, games)
            lines = on_every_core(partial(_convert, analysis), numbered, workers)
        elif entrant:
            if seed is None:
                seed = earlier_settings(out).get("seed", secrets.randbits(63))
            output = Output(out, settings | {"seed": seed, "players": players, "rules": str(rules)})
            games = games or max(100, output.games)
            work = partial(_play, entrant, players, rules, seed, analysis)
            lines = on_every_core(work, range(output.games + 1, games + 1), workers)
        else:
            raise click.UsageError("Name a bot to play the games, or give --records.")
        output.extend(with_progress(lines, "Games", games and games - output.games))
    click.echo(legible(f"{out} holds {output.games:,} games."), err=True)


def _analysis(entrant: Entrant | None, nodes: int, required: bool) -> Analysis | None:
    if entrant is None:
        return None
    prepare([entrant], None)
    try:
        return Analysis.by(entrant, None, nodes) if nodes else None
    except CannotAnalyze:
        if required:
            raise
        return None


def _code_of(entrant: Entrant | None, out: Path) -> dict[str, str]:
    """A hash of each file of its program, so that no data set mixes two versions of a bot."""
    if entrant is None or isinstance(entrant.spec, PluginSpec):
        return {}
    files = fingerprint(entrant, None, out)
    code = sorted(files.keys() - possible_output(entrant, files).keys())
    return {f"{name} of hash": files[name][:12] for name in code}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _convert(analysis: Analysis | None, game: tuple[int, Record]) -> bytes:
    return lines_of(*game, analysis)


def _play(
    entrant: Entrant, players: int, rules: Rules, seed: int, analysis: Analysis | None, number: int
) -> bytes:
    return lines_of(number, play_game(entrant, players, rules, seed, number), analysis)
