"""What the bots thought in a tournament's games: a file for each entrant and game."""

from collections.abc import Container
from pathlib import Path

from azul.arena.results.flushing import make_folder, write_text
from azul.arena.results.folder import TournamentFolder, file_name
from azul.games.outcome import Outcome, Pairing
from azul.games.thoughts import log_lines
from azul.rules import Record


class GameLogs:
    """Each entrant has a folder of its own, so that the organizer can hand that to its owner."""

    def __init__(self, folder: TournamentFolder) -> None:
        self.root = folder.private / "logs"

    def path(self, name: str, game: int) -> Path:
        return self.root / file_name(name) / f"{game}.jsonl"

    def store(self, pairing: Pairing, outcome: Outcome) -> None:
        """A bot that said nothing gets no file."""
        record = Record.parse(outcome.record)
        for seat, entrant in enumerate(pairing.entrants):
            if own := [thought for thought in outcome.thoughts if thought.seat == seat]:
                path = self.path(entrant.name, pairing.number)
                make_folder(path.parent)
                write_text(path, log_lines(own, record))

    def drop_after(self, game: int, but: Container[int] = ()) -> None:
        """Removes the logs of games that an interrupted run did not get to store."""
        for path in self.root.glob("*/*.jsonl"):
            if path.stem.isdecimal() and int(path.stem) > game and int(path.stem) not in but:
                path.unlink()
