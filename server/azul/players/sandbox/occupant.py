"""What a sandbox must know of the bot that it runs. An `Entrant` has all of this."""

from pathlib import Path
from typing import Protocol

from azul.players.plugins.spec import Spec


class Occupant(Protocol):
    @property
    def spec(self) -> Spec: ...

    @property
    def folder(self) -> Path | None: ...

    @property
    def workplace(self) -> Path: ...

    @property
    def directory(self) -> Path: ...

    @property
    def names_a_plugin(self) -> bool: ...

    @property
    def file(self) -> Path | None: ...

    @property
    def manifest(self) -> Path | None: ...
