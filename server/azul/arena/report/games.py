"""The games in a report: a list of them all, and those that it holds for the viewer."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations, islice

from azul.arena.results.folder import RECORDS, TournamentFolder
from azul.arena.results.stored_game import StoredGame
from azul.games.thoughts import Thought
from azul.players.processes.system import command_line
from azul.rules import Record
from azul.viewer.packing import deflate
from azul.viewer.page import embedded_viewer, inline_script

# A game adds about 3.5 KB to the report, and a listed one about 10 bytes.
HELD = 3_000
LISTED = 20_000


class ReportGames:
    """`featured` are the games that the report shows by name, which it always holds."""

    def __init__(self, folder: TournamentFolder, count: int, featured: list[StoredGame]) -> None:
        self._folder, self._count = folder, count
        self._rows: list[tuple[list[int], ...]] = []  # of the list, from game 1 on
        chosen = _spread(self._read_and_list())
        self._held = {game.game: game for game in (*chosen, *featured)}
        records = command_line([str(folder.path / RECORDS)])
        self.command = f"azul replay {records} --game N --html game.html"

    @property
    def held(self) -> int:
        return len(self._held)

    def html(self, names: list[str]) -> str:
        """For the end of the page's body. js/packed/games.js describes the list's form."""
        rows = [(*row, number in self._held) for number, row in enumerate(self._rows, 1)]
        listing = {"names": names, "rows": rows, "games": self._count, "command": self.command}
        records = ((str(n), Record.parse(self._folder.record(it))) for n, it in self._held.items())
        failures = {str(n): _failures(it) for n, it in self._held.items()}
        return (
            f'<script type="text/plain" id="azul-listing">{deflate(listing)}</script>\n'
            f"{inline_script('games')}{embedded_viewer(records, failures)}"
        )

    def _read_and_list(self) -> Iterator[StoredGame]:
        """Yields each game, and adds its row to `_rows`. So the results are read only once."""
        for game in islice(self._folder.results(), min(self._count, LISTED)):
            forfeited = [forfeit["seat"] for forfeit in game.forfeits]
            self._rows.append((game.entrants, game.scores, game.ranks, forfeited))
            yield game


def _failures(game: StoredGame) -> list[Thought]:
    """Why each forfeit or warning came, with the move that was tried. A record says neither."""
    failures = (*game.warnings, *game.forfeits)
    return [Thought(it["seat"], it["turn"], failure=it["detail"]) for it in failures]


def _spread(games: Iterable[StoredGame]) -> list[StoredGame]:
    """A choice in which each pair of entrants gets a first game before any gets a second."""
    met: Counter[tuple[int, int]] = Counter()

    def ranked() -> Iterator[tuple[int, int, StoredGame]]:
        for game in games:
            pairs = list(combinations(sorted(game.entrants), 2))
            met.update(pairs)
            yield min(met[pair] for pair in pairs), game.game, game

    return [game for *_, game in heapq.nsmallest(HELD, ranked())]
