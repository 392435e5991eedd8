"""Writes what people read: the standings, the list of forfeits and the report."""

import json
from collections.abc import Iterator
from contextlib import suppress

from azul.arena.report.page import render
from azul.arena.results.folder import (
    FORFEITS,
    REPORT,
    STANDINGS_CSV,
    STANDINGS_JSON,
    TournamentFolder,
    TournamentManifest,
)
from azul.arena.results.forfeits import accounts
from azul.arena.results.standings import Standing, to_csv, to_json
from azul.arena.results.tally import Tally


def write_report_files(
    folder: TournamentFolder, manifest: TournamentManifest, tally: Tally, rows: list[Standing]
) -> None:
    """Final results are never replaced: people have seen them, and --verify checks them."""
    with folder.reporting():
        if folder.published_secret() and _games_in_final_report(folder) >= tally.games:
            return
        summary = json.dumps(to_json(folder, manifest, tally, rows), indent=2, allow_nan=False)
        page = render(folder, manifest, tally, rows)
        (folder.path / REPORT).unlink(missing_ok=True)  # it vouches for the others, so comes last
        folder.write(STANDINGS_JSON, [summary, "\n"])
        folder.write(STANDINGS_CSV, [to_csv(rows)])
        if tally.forfeited:
            folder.write(FORFEITS, _forfeits(folder, manifest))
        folder.write(REPORT, [page])


def _games_in_final_report(folder: TournamentFolder) -> int:
    """0 unless the report was written when the tournament was over."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        written = json.loads((folder.path / STANDINGS_JSON).read_bytes())
        if written["finished"] and (folder.path / REPORT).exists():
            return int(written["games"])
    return 0


def _forfeits(folder: TournamentFolder, manifest: TournamentManifest) -> Iterator[str]:
    for played in folder.results():
        for account in accounts(folder, manifest, played):
            yield "\n".join(account.lines()) + "\n\n"
