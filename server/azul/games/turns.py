"""Each turn of a game that is costly to play, kept so that it can go on from the same move."""

import json
from collections import Counter
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from azul.files import flush, flush_folder


@dataclass(frozen=True)
class KeptTurn:
    """What a seat did when it was asked: a `move`, a `failure`, or neither if it was unavailable.

    `failure` is a reason and its detail. `counts` is what the bot added to its counts meanwhile.
    """

    seat: int
    turn: int
    move: str = ""
    seconds: float = 0.0
    value: float | None = None
    note: str = ""
    stderr: str = ""
    failure: list[str] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


class KeptTurns:
    """With a `file`, each turn is a line of JSON in it. A line that was cut short is dropped."""

    def __init__(self, file: Path | None = None) -> None:
        self.turns: list[KeptTurn] = []
        self._file, self._size = file, 0
        if file is not None and file.exists():
            with suppress(ValueError, TypeError):
                for line in file.read_bytes().split(b"\n")[:-1]:
                    self.turns.append(KeptTurn(**json.loads(line)))
                    self._size += len(line) + 1

    def add(self, turn: KeptTurn) -> None:
        if self._file is not None:
            with self._file.open("ab") as file:
                file.truncate(self._size)
                self._size += file.write(json.dumps(asdict(turn)).encode() + b"\n")
                flush(file)
            if not self.turns:
                flush_folder(self._file.parent)
        self.turns.append(turn)

    def counts(self, seat: int | None = None) -> Counter[str]:
        total = Counter[str]()
        for turn in self.turns:
            total.update(turn.counts if seat in (None, turn.seat) else {})
        return total
