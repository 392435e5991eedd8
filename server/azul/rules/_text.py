"""A position as lines of plain English, which need no legend and no fixed-width font."""

from collections.abc import Iterator, Sequence

from azul.rules._bits import COLOR_NAMES, FLOOR_SPACES, LETTERS
from azul.rules._game import Game
from azul.rules._move import Move
from azul.rules._sentences import (
    COLOR_OF,
    bonus_text,
    counted,
    describe_effect,
    listed,
    multiplier_texts,
    names_for,
    special_text,
    tiles_text,
)
from azul.rules._values import Board, Phase

_TASKS = {
    Phase.DRAFT: "take tiles",
    Phase.TILING: "choose a wall column",
    Phase.SPLIT: "send on what is left on the split factory",
}


def render_text(
    game: Game, move: Move | str | None = None, players: Sequence[str] | None = None
) -> str:
    """Every public fact of a game, and what `move` would do if one is given."""
    names = names_for(game, players)
    blocks = [[status_text(game, names)], list(_table(game, names))]
    for seat, name in enumerate(names):
        blocks.append(list(_board(game, seat, name)))
    layout = game.rules.layout
    costs = f"The floor's spaces cost {listed(layout.floor_costs)}."
    blocks.append([f"Rules: {game.rules}.", costs, *multiplier_texts(layout), bonus_text(layout)])
    if move is not None:
        blocks.append([f"The move {game.preview(move).move}:", *describe_effect(game, move, names)])
    return "\n\n".join("\n".join(block) for block in blocks)


def status_text(game: Game, names: Sequence[str]) -> str:
    if game.is_over:
        winners = listed(names[seat] for seat in game.winners)
        return f"The game is over after round {game.round}. Won by {winners}."
    if game.phase is Phase.DEAL:
        return f"Round {game.round} is about to be dealt. {names[game.to_move]} will start it."
    return f"Round {game.round}. To move: {names[game.to_move]}, who must {_TASKS[game.phase]}."


def _table(game: Game, names: list[str]) -> Iterator[str]:
    if game.phase in (Phase.DRAFT, Phase.SPLIT):
        holders = [name for seat, name in enumerate(names) if game.shield(seat) is not None]
        for at, (tiles, special) in enumerate(zip(game.factories, game.specials, strict=True)):
            if special == "shield" and holders:
                yield f"Factory {at + 1}: the shield, which {holders[0]} has taken out of the ring"
            else:
                about = f" ({special_text(special)})" if special else ""
                yield f"Factory {at + 1}{about}: {tiles_text(tiles)}"
        center = tiles_text(game.center) if game.center else "no tiles"
        yield f"Center: {center}{', and the first-player marker' * game.marker_in_center}"
    yield f"Bag: {_counts_text(game.bag)}"
    if game.rules.discards == "lid":
        yield f"Lid (discarded tiles): {_counts_text(game.lid)}"


def _counts_text(counts: Sequence[int]) -> str:
    return tiles_text("".join(it * count for it, count in zip(LETTERS, counts, strict=True)))


def _board(game: Game, seat: int, name: str) -> Iterator[str]:
    board = game.board(seat)
    starts = ", and starts the next round" * board.has_marker
    yield f"{name} has {counted(board.score, 'point')}{starts}."
    for line, tiles in enumerate(board.lines):
        yield f"Line {line + 1}: {_line_text(game, seat, line, tiles)}"
    for row, printed in enumerate(game.rules.layout.wall):
        yield f"Wall row {row + 1}: {_row_text(board.wall[row], printed)}"
    yield f"Floor: {_floor_text(board)}"
    if board.shield is not None:
        piece = "the first-player marker" if board.shield == "*" else tiles_text(board.shield)
        yield f"Shield: {piece}{'' if board.shield else ', so the next floor piece is free'}"


def _line_text(game: Game, seat: int, line: int, tiles: str) -> str:
    if len(tiles) > line:
        return f"full with {tiles_text(tiles)}"
    if tiles:
        return f"{tiles_text(tiles)}, needs {line + 1 - len(tiles)} more"
    takes = [it for at, it in enumerate(COLOR_NAMES) if game.destination_mask(seat, at) >> line & 1]
    colors = "any color" if len(takes) == len(COLOR_NAMES) else listed(takes or ["nothing"], "or")
    return f"empty, has room for {line + 1}, takes {colors}"


def _row_text(tiles: str, printed: str) -> str:
    spaces = list(enumerate(zip(tiles, printed, strict=True), 1))
    placed = [f"{COLOR_OF[tile]} in column {at}" for at, (tile, _) in spaces if tile != "."]
    waiting = [f"{COLOR_OF[it]} in column {at}" for at, (tile, it) in spaces if tile == "." != it]
    text = f"has {listed(placed)}" if placed else "no tiles"
    return f"{text}; empty spaces are printed {listed(waiting)}" if waiting else text


def _floor_text(board: Board) -> str:
    if not board.floor_spaces:
        return "empty"
    pieces = ["the first-player marker"] * (board.has_marker and board.shield != "*")
    pieces += [tiles_text(board.floor)] * bool(board.floor)
    return (
        f"{', '.join(pieces)}; {board.floor_spaces} of {FLOOR_SPACES} spaces, which will cost "
        f"{counted(board.floor_cost, 'point')}"
    )
