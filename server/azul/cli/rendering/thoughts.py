"""What a bot thought or printed, as lines for a terminal."""

from azul.games.thoughts import START_UP, Thought
from azul.text import legible

_STDERR_LINES = 12


def thought_lines(thought: Thought) -> list[str]:
    lines = thought.stderr.expandtabs().splitlines()
    lines += [] if thought.value is None else [f"value {thought.value:+g}"]
    return lines + [f"note: {line}" for line in thought.note.splitlines()]


def counts_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items())


def labelled(name: str, turn: int, line: str) -> str:
    """The line, with who said it and at which move."""
    when = "start" if turn == START_UP else f"move {turn + 1}"
    return legible(f"[{name}, {when}] {line}")


def evidence(position: str, stderr: str) -> list[str]:
    """The lines that follow a forfeit's heading."""
    tail = stderr.expandtabs().splitlines()[-_STDERR_LINES:]
    lines = [f"  position: {position}", *(f"  stderr: {line[-300:]}" for line in tail)]
    return list(map(legible, lines))
