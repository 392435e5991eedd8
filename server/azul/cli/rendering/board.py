"""The table and its moves for a terminal. Every tile shows its letter, so color is optional."""

from collections.abc import Sequence

from rich import box
from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from azul.match import Result
from azul.rules import (
    FLOOR_COSTS,
    WALL_PATTERN,
    BonusScored,
    Color,
    Effect,
    FloorScored,
    Game,
    LineDropped,
    Phase,
    RoundEnded,
    Step,
    WallTiled,
)
from azul.text import legible

_TILES = {
    "B": "bold #ffffff on #1f6fd0",
    "Y": "bold #000000 on #f2c230",
    "R": "bold #ffffff on #d03030",
    "K": "bold #ffffff on #444444",
    "W": "bold #000000 on #d8eef0",
    "*": "bold reverse",
}
_PRINTED = {"B": "#4a7fc0", "Y": "#b09030", "R": "#b05050", "K": "#707070", "W": "#80a0a4"}
_BOARD_WIDTH = 38  # two fit side by side in 80 columns


def render(game: Game, names: Sequence[str]) -> RenderableType:
    """The factories, the center and every board."""
    parts: list[RenderableType] = [Text(_status(game, names), "bold")]
    if game.phase is Phase.DRAFT:
        factories = [
            Text.assemble(f"{number}[", _tiles(tiles.ljust(4, ".")), "]")
            for number, tiles in enumerate(game.factories, 1)
        ]
        center = "*" * game.marker_in_center + game.center
        parts += [Columns(factories), Text.assemble("C[", _tiles(center or "."), "]")]
    boards = [_board(game, seat, name) for seat, name in enumerate(names)]
    return Group(*parts, Columns(boards, padding=0))


def _status(game: Game, names: Sequence[str]) -> str:
    if game.is_over:
        return f"Round {game.round}: the game is over"
    if game.phase is Phase.DEAL:
        return f"Round {game.round}: waiting for the deal"
    task = "take tiles" if game.phase is Phase.DRAFT else "tile the wall"
    return f"Round {game.round}: {legible(names[game.to_move])} to {task}"


def _tiles(letters: str) -> Text:
    """Capitals are tiles, and small letters the colors printed on an empty wall."""
    styles = (_TILES.get(tile) or _PRINTED.get(tile.upper(), "dim") for tile in letters)
    return Text.assemble(*zip((f" {tile} " for tile in letters), styles, strict=True))


def _board(game: Game, seat: int, name: str) -> Panel:
    board = game.board(seat)
    gray = game.rules.wall == "gray"
    rows = [Text(" " * 19 + " 1  2  3  4  5", "dim")] if gray else []
    for line, (tiles, wall) in enumerate(zip(board.lines, board.wall, strict=True)):
        empty = "....." if gray else WALL_PATTERN[line].lower()
        spaces = "".join(e if tile == "." else tile for tile, e in zip(wall, empty, strict=True))
        pattern = _tiles(tiles.rjust(line + 1, ".").rjust(5))
        rows.append(Text.assemble(f"{line + 1} ", pattern, " |", _tiles(spaces)))
    # A marker that came to a full floor takes no space.
    floor = ("*" * board.has_marker + board.floor).ljust(len(FLOOR_COSTS), ".")
    cost = f" -{board.floor_cost}" if board.floor_cost else ""
    rows.append(Text.assemble("F ", _tiles(floor), cost))
    moving = seat == game.to_move and game.phase in (Phase.DRAFT, Phase.TILING)
    title = Text(f"{'> ' * moving}{legible(name)}")
    title.truncate(_BOARD_WIDTH - 12, overflow="ellipsis")
    return Panel(
        Group(*rows),
        box=box.HEAVY if moving else box.ROUNDED,
        title=title.append(f": {board.score}"),
        title_align="left",
        width=_BOARD_WIDTH,
    )


def narrate(effect: Effect, names: Sequence[str]) -> list[str]:
    """A move and the scoring that it sets off, a sentence a line."""
    names = [legible(name) for name in names]
    move = effect.move
    lines = []
    if move.column is None:
        source = "the center" if move.factory is None else f"factory {move.factory + 1}"
        parts = [f"{effect.taken} {effect.color.name.lower()} from {source}"]
        if move.line is not None:
            parts.append(f"{effect.to_line} to line {move.line + 1}")
        if dropped := effect.taken - effect.to_line:
            parts.append(f"{dropped} to the floor")
        if effect.takes_marker:
            parts.append("and the marker")
        lines.append(f"{names[effect.seat]}: {move} ({', '.join(parts)})")
    return lines + [_step(step, names) for step in effect.scoring]


def _step(step: Step, names: Sequence[str]) -> str:
    if isinstance(step, RoundEnded):
        scores = (f"{name} {score}" for name, score in zip(names, step.scores, strict=True))
        return f"After round {step.round}: {', '.join(scores)}"
    if isinstance(step, WallTiled):
        where = f"row {step.line + 1}, column {step.column + 1}"
        what = f"{step.color.name.lower()} to {where}, +{step.points}"
    elif isinstance(step, FloorScored):
        what = f"floor, -{step.cost}"
    elif isinstance(step, BonusScored):
        which = f"{step.kind} {step.index + 1}"
        what = f"all of {Color(step.index).name.lower() if step.kind == 'color' else which}"
        what += f", +{step.points}"
    elif isinstance(step, LineDropped):
        what = f"line {step.line + 1} has no open column, and goes to the floor"
    else:
        what = f"line {step.line + 1} is unfinished, and is emptied"
    return f"  {names[step.seat]}: {what}"


def summarize(game: Game, names: Sequence[str], result: Result | None) -> str:
    """The scores and who won, on one line."""
    scores = ", ".join(f"{name} {score}" for name, score in zip(names, game.scores, strict=True))
    if result is None:
        return legible(f"{scores}: unfinished, in round {game.round}")
    winners = " and ".join(names[seat] for seat in result.winners)
    verdict = f"won by {winners or 'nobody'}"
    forfeits = [f"{names[seat]} forfeited ({why})" for seat, why in result.forfeits.items()]
    return legible("; ".join([f"{scores}: {verdict}", *forfeits]))
