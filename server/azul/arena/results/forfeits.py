"""A stored forfeit, put in words."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass

from azul.arena.results.folder import Folder, Manifest
from azul.arena.results.played import Forfeit, Played
from azul.arena.setup.field import REMOTE


@dataclass(frozen=True)
class Account:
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


def heading(game: int, name: str, forfeit: Forfeit) -> str:
    return legible(f"game {game}: {name} forfeited ({forfeit['reason']}): {forfeit['detail']}")


def accounts(folder: Folder, manifest: Manifest, played: Played) -> Iterator[Account]:
    entrants = [manifest.entrants[index] for index in played.entrants]
    for forfeit in played.forfeits:
        entrant = entrants[forfeit["seat"]]
        replay = ["azul", "tournament", str(folder.path.absolute()), "--replay", str(played.game)]
        yield Account(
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
            if entrant["bot"] == str(REMOTE)
            else [shlex.join(replay), legible(forfeit["retry"])],
        )


def legible(text: str) -> str:
    """Escapes what could drive a terminal, or turn the text around."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
