"""A stored forfeit, put in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from azul.arena.results.folder import TournamentFolder, TournamentManifest
from azul.arena.results.stored_game import StoredForfeit, StoredGame
from azul.arena.setup.entry_list import REMOTE
from azul.players.processes.system import command_line
from azul.text import legible


@dataclass(frozen=True)
class ForfeitAccount:
    """`commands` show the forfeit again: its whole game, then its last position alone."""

    heading: str
    game: int
    name: str
    opponents: list[str]
    reason: str
    detail: str
    move: int
    position: str
    stderr: list[str]
    commands: list[str]

    def lines(self) -> Iterator[str]:
        yield self.heading
        yield f"  position: {self.position}"
        yield from (f"  stderr: {line}" for line in self.stderr)
        for label, command in zip(("replay", "retry"), self.commands, strict=False):
            yield f"  {label}: {command}"


def heading(game: int, name: str, forfeit: StoredForfeit) -> str:
    return legible(f"game {game}: {name} forfeited ({forfeit['reason']}): {forfeit['detail']}")


def accounts(
    folder: TournamentFolder, manifest: TournamentManifest, played: StoredGame
) -> Iterator[ForfeitAccount]:
    entrants = [manifest.entrants[index] for index in played.entrants]
    for forfeit in played.forfeits:
        entrant = entrants[forfeit["seat"]]
        replay = ["azul", "tournament", str(folder.path.absolute()), "--replay", str(played.game)]
        yield ForfeitAccount(
            heading(played.game, entrant["name"], forfeit),
            played.game,
            entrant["name"],
            [other["name"] for other in entrants if other is not entrant],
            forfeit["reason"],
            legible(forfeit["detail"]),
            forfeit["turn"] + 1,
            forfeit["position"],
            [legible(line) for line in forfeit["stderr"].expandtabs().splitlines()],
            []
            if manifest.public or entrant["bot"] == str(REMOTE)
            else [command_line(replay), legible(forfeit["retry"])],
        )
