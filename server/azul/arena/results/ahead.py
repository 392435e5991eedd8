"""What is known of games that are not stored yet, since an earlier one is still being played.

Most games are simply played again after an interruption. These are kept: a remote entrant has heard
its result, and an `async` bot's moves may have cost money.
"""

from collections.abc import Iterator
from pathlib import Path

from azul.arena.results.flushing import make_folder
from azul.arena.results.folder import TournamentFolder
from azul.arena.results.stored_game import StoredGame
from azul.games.turns import KeptTurns


class GamesAhead:
    def __init__(self, folder: TournamentFolder) -> None:
        self._folder = folder
        self._root = folder.private / "ahead"

    def keep(self, played: StoredGame, record: str) -> None:
        make_folder(self._root)
        self._folder.keep(f"ahead/{played.game}", [played.to_line().decode(), record])

    def has_finished(self, game: int) -> bool:
        return (self._root / f"{game}.json").exists()

    def finished(self, game: int) -> tuple[StoredGame, str]:
        line, record = self._folder.kept(f"ahead/{game}")
        return StoredGame.from_line(line.encode()), record

    def turns(self, game: int) -> KeptTurns:
        make_folder(self._root)
        return KeptTurns(self._root / f"{game}.jsonl")

    def games(self) -> set[int]:
        return {int(path.stem) for path in self._files()}

    def drop_up_to(self, game: int) -> None:
        for path in self._files():
            if int(path.stem) <= game:
                path.unlink()

    def _files(self) -> Iterator[Path]:
        return (path for path in self._root.glob("*.json*") if path.stem.isdecimal())
