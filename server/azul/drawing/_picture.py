"""Lays out a position: the ring of factories on the left, and the boards on the right."""

from collections.abc import Sequence
from math import cos, pi, sin
from textwrap import wrap
from unicodedata import east_asian_width

from azul.drawing._canvas import (
    ACCENT,
    BAD,
    BRONZE,
    CARD,
    CLOTH,
    GOLD,
    MUTED,
    RULE,
    WELL,
    Canvas,
    Point,
)
from azul.rules import Color, Effect, Game, Move, Phase, describe_effect, render_text
from azul.rules._sentences import COLOR_OF, names_for
from azul.rules._text import status_text

_GAP = 16
_TOP = 56
_TILE, _PITCH = 34, 38
_BOARD_WIDTH, _BOARD_HEIGHT = 456, 328
_CLOTH = 2 * _BOARD_HEIGHT + _GAP
_PLATES = {2: 196, 3: 174, 4: 150}  # their diameter, by the number of players
_SPECIALS = {
    "extra": "extra tile",
    "keep": "keeps the rest",
    "split": "splits the rest",
    "shield": "shield",
    **{f"pull_{letter}": f"pulls {name}" for letter, name in COLOR_OF.items()},
}


def render_svg(
    game: Game, move: Move | str | None = None, players: Sequence[str] | None = None
) -> str:
    """A game as an SVG document that needs no other file, with `move` marked if one is given."""
    names = names_for(game, players)
    effect = None if move is None else game.preview(move)
    canvas = Canvas()
    width = 2 * _GAP + _CLOTH + (_BOARD_WIDTH + _GAP) * (1 if game.players == 2 else 2)
    height = _TOP + _CLOTH + _GAP
    short_names = [_shortened(name, 22) for name in names]
    canvas.text(status_text(game, short_names), _GAP + 4, _TOP / 2, 19, font_weight=700)
    table = _Table(canvas, game, effect)
    table.draw()
    boards = [_Board(canvas, game, seat, effect) for seat in range(game.players)]
    for board, name in zip(boards, short_names, strict=True):
        board.draw(name)
    if effect is not None:
        _point_out(canvas, effect.move, table, boards[effect.seat])
        told = f"{effect.move}: {describe_effect(game, effect.move, short_names)[0]}"
        for line in wrap(told, width // 11):
            canvas.text(line, _GAP + 4, height + 8, 17)
            height += 26
        height += 6
    return canvas.document(width, height, status_text(game, names), render_text(game, move, names))


def _shortened(name: str, room: int) -> str:
    """A name cut to about the width of `room` average letters."""
    used = 0.0
    for at, letter in enumerate(name):
        used += 2 if east_asian_width(letter) in "WF" else 1.6 if letter.isupper() else 1
        if used > room:
            return name[:at] + "…"
    return name


def _point_out(canvas: Canvas, move: Move, table: "_Table", board: "_Board") -> None:
    plate = table.plate / 2
    if move.kind == "send":
        split = table.place(table.game.specials.index("split"))
        canvas.arrow(split, table.place(move.factory), plate * 0.5, plate * 0.5)
    elif move.line is not None and move.column is not None:
        canvas.mark(board.wall_space(move.line, move.column), _TILE)
    else:
        goal = board.floor_space(0) if move.line is None else board.line_space(move.line, move.line)
        canvas.arrow(table.place(move.factory), goal, plate * 0.6, _TILE * 0.7)


class _Table:
    """The cloth with the factories, the center, the bag and the lid."""

    def __init__(self, canvas: Canvas, game: Game, effect: Effect | None) -> None:
        self.canvas, self.game, self.effect = canvas, game, effect
        self.middle = Point(_GAP + _CLOTH / 2, _TOP + _CLOTH / 2 - 12)
        self.plate = _PLATES[game.players]
        self.radius = _CLOTH / 2 - self.plate / 2 - 28

    def place(self, factory: int | None) -> Point:
        if factory is None:
            return self.middle
        angle = 2 * pi * factory / len(self.game.factories)
        x, y = self.middle
        return Point(x + self.radius * sin(angle), y + 4 - self.radius * cos(angle))

    def draw(self) -> None:
        game, canvas = self.game, self.canvas
        canvas.box(Point(self.middle.x, _TOP + _CLOTH / 2), _CLOTH, _CLOTH, rx=18, fill=CLOTH)
        well = self.radius - self.plate / 2 - 12
        canvas.add("circle", cx=self.middle.x, cy=self.middle.y, r=well, fill="#fff", opacity=0.09)
        center = "*" * game.marker_in_center + game.center
        canvas.pile(center, self.middle, well * 1.4, 42, self._marked(None))
        for factory in range(len(game.factories)):
            self._factory(factory)
        for factory in range(len(game.factories)):  # over the plates next to it
            self._tag(factory)
        self._counts("Bag", game.bag, _GAP + 20)
        if game.rules.discards == "lid":
            self._counts("Lid", game.lid, _GAP + _CLOTH - 292)

    def _marked(self, factory: int | None) -> str:
        """The pieces that the move takes from this source."""
        effect = self.effect
        if effect is None or effect.move.kind == "place":
            return ""
        is_send = effect.move.kind == "send"
        source = self.game.specials.index("split") if is_send else effect.move.factory
        return effect.color.letter + "*" * effect.takes_marker if source == factory else ""

    def _is_taken(self, factory: int) -> bool:
        is_held = any(board.shield is not None for board in self.game.boards)
        return is_held and self.game.specials[factory] == "shield"

    def _factory(self, factory: int) -> None:
        game, canvas, at, radius = self.game, self.canvas, self.place(factory), self.plate / 2
        if self._is_taken(factory):
            gone = {"fill": "none", "stroke": GOLD, "stroke_width": 2, "stroke_dasharray": "6 8"}
            canvas.add("circle", cx=at.x, cy=at.y, r=radius - 2, **gone)
            return
        canvas.add("circle", cx=at.x, cy=at.y + 3, r=radius, fill="#000", opacity=0.3)
        canvas.add("circle", cx=at.x, cy=at.y, r=radius, fill=CARD)
        canvas.art("gilded" if game.specials[factory] else "plate", at, self.plate * 0.98)
        tiles = game.factories[factory]
        canvas.pile(tiles, at, self.plate * 0.6, self.plate * 0.25, self._marked(factory))

    def _tag(self, factory: int) -> None:
        special, at = self.game.specials[factory], self.place(factory)
        caption = str(factory + 1)
        if special:
            caption += f" · {_SPECIALS[special]}{', taken' * self._is_taken(factory)}"
        tag = Point(at.x, at.y + self.plate / 2 - 12)
        style = {"fill": BRONZE if special else ACCENT, "stroke": CARD, "stroke_width": 1.5}
        self.canvas.box(tag, 17 + 7.2 * len(caption), 24, rx=12, **style)
        self.canvas.label(caption, tag, 13, CARD)

    def _counts(self, name: str, counts: Sequence[int], left: float) -> None:
        y = _TOP + _CLOTH - 22
        self.canvas.text(name, left, y, 14, fill=RULE, font_weight=700)
        for color, count in zip(Color, counts, strict=True):
            x = left + 48 + 48 * color
            self.canvas.piece(color.letter, Point(x, y), 18)
            self.canvas.text(str(count), x + 13, y, 14, fill=CARD)


class _Board:
    def __init__(self, canvas: Canvas, game: Game, seat: int, effect: Effect | None) -> None:
        self.canvas, self.game, self.seat = canvas, game, seat
        self.board, self.layout = game.board(seat), game.rules.layout
        self.effect = effect if effect and effect.seat == seat else None
        row, column = divmod(seat, 1 if game.players == 2 else 2)
        self.left = 2 * _GAP + _CLOTH + column * (_BOARD_WIDTH + _GAP)
        self.top = _TOP + row * (_BOARD_HEIGHT + _GAP)

    def line_space(self, line: int, from_right: int) -> Point:
        return Point(self.left + 37 + (4 - from_right) * _PITCH, self.top + 78 + line * _PITCH)

    def wall_space(self, row: int, column: int) -> Point:
        return Point(self.left + 267 + column * _PITCH, self.top + 78 + row * _PITCH)

    def floor_space(self, space: int) -> Point:
        return Point(self.left + 37 + space * _PITCH, self.top + 280)

    def draw(self, name: str) -> None:
        canvas, game = self.canvas, self.game
        is_moving = game.phase is not Phase.DEAL and self.seat == game.to_move
        stands_out = self.seat in game.winners if game.is_over else is_moving
        edge = {"stroke": GOLD, "stroke_width": 3} if stands_out else {"stroke": RULE}
        middle = Point(self.left + _BOARD_WIDTH / 2, self.top + _BOARD_HEIGHT / 2)
        canvas.box(middle, _BOARD_WIDTH, _BOARD_HEIGHT, rx=18, fill=CARD, **edge)
        canvas.text(name, self.left + 20, self.top + 29, 20, font_weight=700)
        right = self.left + _BOARD_WIDTH - 20
        score = str(self.board.score)
        canvas.text(score, right, self.top + 27, 26, font_weight=700, text_anchor="end")
        for line in range(5):
            self._line(line)
            self._wall_row(line)
        self._floor()
        for at, kind in enumerate(("row", "column", "color")):
            bonus = f"{kind} +{self.layout.bonuses[at]}"
            canvas.text(bonus, right, self.top + 270 + 17 * at, 12, fill=MUTED, text_anchor="end")

    def _line(self, line: int) -> None:
        tiles, effect = self.board.lines[line], self.effect
        coming = effect.color.letter * effect.to_line if effect and effect.move.line == line else ""
        self._spaces([self.line_space(line, at) for at in range(line + 1)], tiles, coming)
        y = self.line_space(line, 0).y
        self.canvas.label(f"{line + 1} \u203a", Point(self.left + 228, y), 14, MUTED)
        if effect and effect.move.kind == "place" and effect.move.line == line:
            self.canvas.mark(self.line_space(line, 0), _TILE)

    def _spaces(self, places: list[Point], pieces: str, coming: str) -> None:
        """A row of spaces, with what lies on them and what the move adds."""
        for at in places:
            self.canvas.space(at, _TILE)
        for at, piece in zip(places, pieces, strict=False):
            self.canvas.piece(piece, at, _TILE)
        for at, piece in zip(places[len(pieces) :], coming, strict=False):
            self.canvas.piece(piece, at, _TILE, opacity=0.55)
            self.canvas.mark(at, _TILE - 2)

    def _wall_row(self, row: int) -> None:
        for column, tile in enumerate(self.board.wall[row]):
            at, printed = self.wall_space(row, column), self.layout.wall[row][column]
            if tile != ".":
                self.canvas.piece(tile, at, _TILE)
            elif printed != ".":
                self.canvas.piece(printed, at, _TILE, opacity=0.3)
            else:
                self.canvas.space(at, _TILE)
            if tile == "." and (factor := self.layout.multipliers[row][column]) > 1:
                corner = Point(at.x + 7, at.y + 11)
                self.canvas.box(corner, 22, 14, rx=7, fill=BRONZE)
                self.canvas.label(f"\u00d7{factor}", corner, 11, CARD)
            if row == 0 and self.layout.chooses_columns:
                self.canvas.label(str(column + 1), Point(at.x, at.y - 26), 11, MUTED)

    def _floor(self) -> None:
        board, canvas, effect = self.board, self.canvas, self.effect
        places = [self.floor_space(at) for at in range(len(self.layout.floor_costs))]
        marker = "*" * (board.floor_spaces - len(board.floor))
        coming = caught = ""
        if effect is not None:
            if effect.special is not None:
                caught = "*" * effect.special.marker_to_shield
                caught += effect.color.letter * effect.special.to_shield
            coming = "*" * (effect.takes_marker and caught != "*")
            coming += effect.color.letter * effect.to_floor
        self._spaces(places, marker + board.floor, coming)
        for at, cost in zip(places, self.layout.floor_costs, strict=True):
            canvas.label(f"\u2212{cost}" if cost else "0", Point(at.x, at.y + 29), 12, BAD)
        beside = Point(places[-1].x + 58, places[-1].y)
        if board.shield is not None or (effect and effect.special and effect.special.takes_shield):
            ring = {"fill": WELL, "stroke": GOLD, "stroke_width": 2.5}
            canvas.add("circle", cx=beside.x, cy=beside.y, r=26, **ring)
            self._spaces([beside], board.shield or "", caught)
            canvas.label("shield", Point(beside.x, beside.y + 35), 11, MUTED)
        if board.has_marker and not marker and board.shield != "*":  # the floor had no space for it
            canvas.piece("*", Point(self.left + 37, self.top + 78), _TILE)
