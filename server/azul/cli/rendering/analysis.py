"""An analysis as tables for people, and as JSON."""

from itertools import groupby

from rich.console import Group, RenderableType
from rich.table import Column, Table

from azul.cli.rendering.board import render
from azul.coach.losses import KINDS, Summary, Tally
from azul.players.plugins.bot import Candidate
from azul.players.plugins.review import Reviewed
from azul.rules import Game, Record
from azul.text import legible

_BAR = 12  # characters on each side of an even game


def position_json(game: Game, candidates: list[Candidate]) -> dict[str, object]:
    return {
        "position": game.position(),
        "seat": game.to_move,
        "candidates": [_candidate_json(candidate) for candidate in candidates],
    }


def record_json(record: Record, moves: list[Reviewed], count: int) -> dict[str, object]:
    return {
        "players": record.players,
        "moves": [_move_json(move) for move in moves],
        "mistakes": [_move_json(move) for move in _costliest(moves, count)],
    }


def summary_json(summary: Summary) -> dict[str, object]:
    def amount(tally: Tally) -> dict[str, object]:
        return {"moves": tally.moves, "decisive": tally.decisive, "loss": round(tally.points, 2)}

    def examples(tally: Tally) -> list[dict[str, object]]:
        return [{"game": it.game} | _move_json(it.move) for it in tally.examples]

    return {
        "player": summary.player,
        "games": summary.games,
        "moves": summary.moves,
        "rounds": [{"round": number} | amount(tally) for number, tally in summary.by_round()],
        "kinds": [
            {"kind": kind} | amount(tally) | {"examples": examples(tally)}
            for kind, tally in summary.by_kind()
        ],
    }


def _candidate_json(candidate: Candidate) -> dict[str, object]:
    return {
        "move": str(candidate.move),
        "value": round(candidate.value, 2),
        "win_chance": _chance(candidate.win_chance, 3),
        "exact": candidate.exact,
        "line": _line(candidate),
    }


def _chance(chance: float | None, digits: int) -> float | None:
    """Rounds a chance of winning, but never to 0 or 1, which stand for a sure result."""
    if chance is None or chance in (0, 1):
        return chance
    least = 10.0**-digits
    return round(min(max(chance, least), 1 - least), digits)


def _move_json(move: Reviewed) -> dict[str, object]:
    return {
        "number": move.number,
        "round": move.round,
        "seat": move.seat,
        "position": move.position,
        "move": str(move.move),
        "value": None if move.played is None else round(move.played.value, 2),
        "win_chance": None if move.played is None else _chance(move.played.win_chance, 3),
        "loss": None if move.loss is None else round(move.loss, 2),
        "verdict": move.verdict,
        "best": _candidate_json(move.best),
    }


def position_view(game: Game, candidates: list[Candidate]) -> RenderableType:
    names = [f"Seat {seat + 1}" for seat in range(game.players)]
    table = _table("move", ">final lead", ">wins", "", "expected play")
    for it in candidates:
        outlook = f"{it.value:+.1f}", _percent(it.win_chance), "exact" * it.exact
        table.add_row(str(it.move), *outlook, " ".join(_line(it)))
    return Group(render(game, names), "", table)


def record_view(number: int, record: Record, moves: list[Reviewed], count: int) -> RenderableType:
    names = [legible(name) for name in record.players]
    title = f"Game {number}: {', '.join(names)}"
    if not moves:
        return f"{title}\nNo move was made."
    costliest = _costliest(moves, count)
    mistakes = _table(">move", "player", "played", ">lost", "better", "expected play")
    for it in costliest:
        better, *rest = _line(it.best)
        cells = names[it.seat], str(it.move), _lost(it), better, " ".join(rest)
        mistakes.add_row(str(it.number), *cells)
    ending = Group("The moves that lost the most:", mistakes) if costliest else "No move lost much."
    return Group(title, "", *_leads(moves, names), "", ending, "")


def summary_view(summary: Summary) -> RenderableType:
    def table_of(heading: str, rows: list[tuple[str, Tally]]) -> Table:
        table = _table(heading, ">points a game", "", ">moves", ">decisive")
        most = max([1.0, *(tally.points for _, tally in rows)])
        for name, tally in rows:
            amount = f"{tally.points / summary.games:.1f}", "#" * round(_BAR * tally.points / most)
            table.add_row(name, *amount, str(tally.moves), str(tally.decisive or ""))
        return table

    parts: list[RenderableType] = [
        legible(summary.headline()),
        table_of("round", [(str(number), tally) for number, tally in summary.by_round()]),
        table_of("kind", [(KINDS[kind], tally) for kind, tally in summary.by_kind()]),
    ]
    for kind, tally in summary.by_kind():
        examples = _table(">game", ">move", "played", ">lost", "better", "expected play")
        for game, _, move in tally.examples:
            better, *rest = _line(move.best)
            cells = str(move.move), _lost(move), better, " ".join(rest)
            examples.add_row(str(game), str(move.number), *cells)
        parts.append(Group(f"{KINDS[kind]}:", examples))
    return Group(*(line for part in parts for line in (part, "")))


def _leads(moves: list[Reviewed], names: list[str]) -> list[RenderableType]:
    """Each seat's lead. With two seats they are opposites; with more, only the mover's is known."""
    two = len(names) == 2
    leads = {
        it.number: it.played.value * (-1 if two and it.seat else 1) for it in moves if it.played
    }
    scale = _BAR / max([10.0, *map(abs, leads.values())])
    table = _table(">round", ">move", "player", "played", ">lead", "", ">wins", ">lost")
    for round_number, in_round in groupby(moves, lambda it: it.round):
        for at, it in enumerate(in_round):
            lead = leads.get(it.number)
            chance = it.played.win_chance if it.played else None
            if chance is not None and two and it.seat:
                chance = 1 - chance
            table.add_row(
                "" if at else str(round_number),
                str(it.number),
                names[it.seat],
                str(it.move),
                "?" if lead is None else f"{lead + 0.0:+.1f}",
                _bar(round((lead or 0) * scale)),
                _percent(chance),
                _lost(it) if it.costly else "",
            )
    who = names[0] if two else "the mover"
    return [f"The final lead that {who} can expect, and the chance of winning:", table]


def _percent(chance: float | None) -> str:
    return "" if chance is None else f"{_chance(chance, 2):.0%}"


def _lost(move: Reviewed) -> str:
    return f"{'decisive, ' * (move.verdict == 'decisive')}{move.loss:.1f}"


def _bar(length: int) -> str:
    return ("#" * -length).rjust(_BAR) + "|" + "#" * length


def _costliest(moves: list[Reviewed], count: int) -> list[Reviewed]:
    losing = [move for move in moves if move.costly]
    return sorted(losing, key=lambda move: move.gravity, reverse=True)[:count]


def _line(candidate: Candidate) -> list[str]:
    return [str(move) for move in candidate.line or [candidate.move]]


def _table(*headings: str) -> Table:
    """A heading that starts with > is set to the right."""
    columns = [
        Column(text.lstrip(">"), justify="right" if text.startswith(">") else "left")
        for text in headings
    ]
    return Table(*columns, box=None, pad_edge=False)
