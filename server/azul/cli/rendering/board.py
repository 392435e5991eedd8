"""The table and its moves for a terminal. Every tile shows its letter, so color is optional."""

import sys
from collections.abc import Sequence

from rich import box
from rich.columns import Columns
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from azul.match import Result
from azul.rules import Effect, Game, Phase
from azul.rules._sentences import bonus_text, effect_sentences, multiplier_texts, special_text
from azul.rules._text import status_text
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


def plain_console(quiet: bool = False) -> Console:
    """It prints text as it is, since a name may look like markup, and stays on this stdout."""
    return Console(file=sys.stdout, markup=False, emoji=False, highlight=False, quiet=quiet)


def render(game: Game, names: Sequence[str]) -> RenderableType:
    """The factories, the center and every board."""
    parts: list[RenderableType] = [Text(legible(status_text(game, names)), "bold")]
    if game.phase in (Phase.DRAFT, Phase.SPLIT):
        factories = [
            Text.assemble(f"{number}[", _tiles(tiles.ljust(4, ".")), "]")
            for number, tiles in enumerate(game.factories, 1)
        ]
        center = "*" * game.marker_in_center + game.center
        parts += [Columns(factories), Text.assemble("C[", _tiles(center or "."), "]")]
        parts += [
            Text(f"{number} ({special_text(special)})", "dim")
            for number, special in enumerate(game.specials, 1)
            if special
        ]
    parts.append(Columns([_board(game, seat, name) for seat, name in enumerate(names)], padding=0))
    if "layout" in game.rules.needs:
        layout = game.rules.layout
        costs = f"The floor costs {' '.join(map(str, layout.floor_costs))}."
        parts.append(Text(" ".join([*multiplier_texts(layout), costs, bonus_text(layout)]), "dim"))
    return Group(*parts)


def _tiles(letters: str) -> Text:
    """Capitals are tiles, and small letters the colors printed on an empty wall."""
    styles = (_TILES.get(tile) or _PRINTED.get(tile.upper(), "dim") for tile in letters)
    return Text.assemble(*zip((f" {tile} " for tile in letters), styles, strict=True))


def _board(game: Game, seat: int, name: str) -> Panel:
    board, layout = game.board(seat), game.rules.layout
    rows = [Text(" " * 19 + " 1  2  3  4  5", "dim")] if layout.chooses_columns else []
    for line, (tiles, wall) in enumerate(zip(board.lines, board.wall, strict=True)):
        empty = layout.wall[line].lower()
        spaces = "".join(e if tile == "." else tile for tile, e in zip(wall, empty, strict=True))
        pattern = _tiles(tiles.rjust(line + 1, ".").rjust(5))
        rows.append(Text.assemble(f"{line + 1} ", pattern, " |", _tiles(spaces)))
    # A marker that came to a full floor takes no space.
    marker = "*" * (board.has_marker and board.shield != "*")
    floor = (marker + board.floor).ljust(len(layout.floor_costs), ".")
    cost = f" -{board.floor_cost}" if board.floor_cost else ""
    rows.append(Text.assemble("F ", _tiles(floor), cost))
    if board.shield is not None:
        rows.append(Text.assemble("Shield ", _tiles(board.shield or ".")))
    moving = seat == game.to_move and game.move_count() > 0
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
    # Names stand as labels, since the person at the terminal is called "You".
    told, *scoring = effect_sentences(effect, [f"{legible(name)}:" for name in names])
    return [f"{effect.move} {told}", *(f"  {step}" for step in scoring)]


def summarize(game: Game, names: Sequence[str], result: Result | None) -> str:
    """The scores and who won, on one line."""
    scores = ", ".join(f"{name} {score}" for name, score in zip(names, game.scores, strict=True))
    if result is None:
        return legible(f"{scores}: unfinished, in round {game.round}")
    winners = " and ".join(names[seat] for seat in result.winners)
    verdict = f"won by {winners or 'nobody'}"
    forfeits = [f"{names[seat]} forfeited ({why})" for seat, why in result.forfeits.items()]
    return legible("; ".join([f"{scores}: {verdict}", *forfeits]))
