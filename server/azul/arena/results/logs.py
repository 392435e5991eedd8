"""What the bots thought in a tournament's games: a file for each entrant and game."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from azul.arena.results.folder import TournamentFolder, file_name
from azul.games.thoughts import Thought


class GameLogs:
    """Each entrant has a folder of its own, so that the organizer can hand that to its owner."""

    def __init__(self, folder: TournamentFolder) -> None:
        self.root = folder.private / "logs"

    def path(self, name: str, game: int) -> Path:
        return self.root / file_name(name) / f"{game}.jsonl"

    def store(self, game: int, names: Sequence[str], thoughts: Sequence[Thought]) -> None:
        """`names` are by seat. A bot that said nothing gets no file."""
        for seat, name in enumerate(names):
            if own := [asdict(thought) for thought in thoughts if thought.seat == seat]:
                path = self.path(name, game)
                path.parent.mkdir(parents=True, exist_ok=True)
                lines = (json.dumps(thought, ensure_ascii=False) + "\n" for thought in own)
                path.write_text("".join(lines), encoding="utf-8", errors="replace")

    def drop_after(self, game: int) -> None:
        """Removes the logs of games that an interrupted run did not get to store."""
        for path in self.root.glob("*/*.jsonl"):
            if path.stem.isdecimal() and int(path.stem) > game:
                path.unlink()
