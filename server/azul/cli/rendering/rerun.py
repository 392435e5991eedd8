"""What `azul tournament --replay` prints."""

from dataclasses import asdict
from typing import Any

from azul.arena.runners.rerun import Choice, Rerun
from azul.cli.rendering.thoughts import evidence, labelled, thought_lines

_FORFEIT_KEYS = ("reason", "detail", "turn", "position", "stderr")


def rerun_to_json(game: int, rerun: Rerun) -> dict[str, Any]:
    forfeit = rerun.forfeit and {key: getattr(rerun.forfeit, key) for key in _FORFEIT_KEYS}
    return {
        "game": game,
        "seat": rerun.seat,
        "name": rerun.name,
        "repeated": rerun.repeated,
        "forfeit": forfeit,
        "moves": [
            {"turn": it.turn, "move": str(it.move), "recorded": it.recorded and str(it.recorded)}
            for it in rerun.choices
        ],
        "thoughts": [asdict(thought) for thought in rerun.thoughts],
    }


def rerun_lines(game: int, reruns: list[Rerun]) -> list[str]:
    lines = _move_lines(reruns)
    for rerun in reruns:
        lines += _forfeit_lines(game, rerun) if rerun.stored or rerun.forfeit else [_verdict(rerun)]
    return lines


def _move_lines(reruns: list[Rerun]) -> list[str]:
    """Each bot's moves and thoughts, in the order of the game."""
    lines: list[tuple[int, str, str]] = []
    for rerun in reruns:
        lines += [(it.turn, rerun.name, _choice_text(it)) for it in rerun.choices]
        for thought in rerun.thoughts:
            lines += [(thought.turn, rerun.name, line) for line in thought_lines(thought)]
    return [labelled(name, turn, line) for turn, name, line in sorted(lines, key=lambda it: it[0])]


def _forfeit_lines(game: int, rerun: Rerun) -> list[str]:
    stored, again = rerun.stored, rerun.forfeit
    lines = [f"In game {game}, {rerun.name} did not forfeit."]
    if stored:
        then = f"({stored['reason']}) at move {stored['turn'] + 1}: {stored['detail']}"
        lines = [f"In game {game}, {rerun.name} forfeited {then}"]
        if not rerun.repeated:
            lines += evidence(stored["position"], stored["stderr"])
    if again is None:
        return [
            *lines,
            "This time it did not, with the same moves and the same seed. So the failure depends"
            " on something else,",
            "such as timing, unseeded random numbers, or what it kept from an earlier game. The"
            " stored result stands.",
        ]
    how = "again" if rerun.repeated else f"({again.reason}) at move {again.turn + 1}"
    lines.append(f"This time it forfeited {how}: {again.detail}")
    return lines + evidence(again.position, again.stderr)


def _verdict(rerun: Rerun) -> str:
    """For a bot that forfeited neither then nor now."""
    count, differences = len(rerun.choices), rerun.differences
    if not differences:
        return f"{rerun.name} chose the same move in each of its {count} turns."
    return (
        f"{rerun.name} chose another move in {len(differences)} of its {count} turns,"
        f" first at move {differences[0].turn + 1}."
    )


def _choice_text(choice: Choice) -> str:
    if choice.recorded in (None, choice.move):
        return f"chose {choice.move}"
    return f"chose {choice.move}, where the record has {choice.recorded}"
