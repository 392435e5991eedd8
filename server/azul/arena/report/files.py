"""Writes what people read: the standings, the list of forfeits and the report."""

import json
from collections.abc import Iterator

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
    summary = json.dumps(to_json(folder, manifest, tally, rows), indent=2, allow_nan=False)
    folder.write(STANDINGS_JSON, [summary, "\n"])
    folder.write(STANDINGS_CSV, [to_csv(rows)])
    if tally.forfeited:
        folder.write(FORFEITS, _forfeits(folder, manifest))
    folder.write(REPORT, [render(folder, manifest, tally, rows)])


def _forfeits(folder: TournamentFolder, manifest: TournamentManifest) -> Iterator[str]:
    for played in folder.results():
        for account in accounts(folder, manifest, played):
            yield "\n".join(account.lines()) + "\n\n"
