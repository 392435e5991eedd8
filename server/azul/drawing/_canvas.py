"""The shapes that a picture is made of, as SVG. The tiles and plates are the web table's art."""

import re
from functools import cache
from html import escape
from importlib.resources import files
from math import ceil, hypot, sqrt
from typing import NamedTuple

from azul.rules import Color

PAGE, CARD, WELL, RULE = "#f3eee3", "#fffdf8", "#f0eadc", "#ddd4bf"
INK, MUTED, ACCENT, CLOTH = "#15254d", "#59627a", "#1c4cab", "#16306e"
GOLD, BRONZE, BAD, MARK = "#d9930d", "#8a5a00", "#b12f22", "#12b886"

_FONTS = "'Segoe UI', 'Noto Sans', Helvetica, Arial, 'DejaVu Sans', 'Liberation Sans', sans-serif"
_NOT_XML = re.compile("[\ufffe\uffff]")


class Point(NamedTuple):
    x: float
    y: float


class Canvas:
    """Collects elements. A tile, a space or a plate is placed by its middle."""

    def __init__(self) -> None:
        self._elements: list[str] = []

    def add(self, tag: str, content: str = "", /, **attributes: object) -> None:
        """`stroke_width=2` is written as `stroke-width="2"`."""
        written = " ".join(
            f'{name.replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
            for name, value in attributes.items()
        )
        self._elements.append(f"<{tag} {written}>{_escaped(content)}</{tag}>")

    def text(self, text: str, x: float, y: float, size: float, **style: object) -> None:
        """`y` is the middle of the line."""
        self.add("text", text, x=x, y=y + size * 0.35, font_size=size, **{"fill": INK} | style)

    def label(self, text: str, at: Point, size: float, fill: str = INK) -> None:
        self.text(text, at.x, at.y, size, fill=fill, text_anchor="middle", font_weight=700)

    def box(self, at: Point, width: float, height: float, **style: object) -> None:
        x, y = at.x - width / 2, at.y - height / 2
        self.add("rect", x=x, y=y, width=width, height=height, **{"rx": height / 8} | style)

    def art(self, name: str, at: Point, size: float, **style: object) -> None:
        place = f"translate({at.x:.1f} {at.y:.1f}) scale({size / 100:.3f})"
        self.add("use", href=f"#azul-{name}", transform=place, **style)

    def space(self, at: Point, size: float) -> None:
        self.box(at, size, size, fill=WELL, stroke=RULE)

    def piece(self, letter: str, at: Point, size: float, opacity: float = 1.0) -> None:
        """A tile, or the marker for `*`."""
        if letter == "*":
            self.box(at, size, size, fill=CARD, stroke=ACCENT, stroke_width=2)
            self.label("1", at, size * 0.62, ACCENT)
        else:
            self.art(letter, at, size, opacity=opacity)

    def mark(self, at: Point, size: float) -> None:
        self.box(at, size + 3, size + 3, fill="none", stroke=MARK, stroke_width=3.5)

    def pile(self, pieces: str, at: Point, room: float, largest: float, marked: str) -> None:
        """Pieces in a square of side `room`, as large as they fit."""
        columns = ceil(sqrt(len(pieces))) or 1
        pitch, rows = min(room / columns, largest * 1.1), ceil(len(pieces) / columns)
        for index, piece in enumerate(pieces):
            row, column = divmod(index, columns)
            in_row = min(columns, len(pieces) - row * columns)
            x, y = (column - (in_row - 1) / 2) * pitch, (row - (rows - 1) / 2) * pitch
            self.piece(piece, Point(at.x + x, at.y + y), pitch / 1.1)
            if piece in marked:
                self.mark(Point(at.x + x, at.y + y), pitch / 1.1 - 2)

    def arrow(self, start: Point, end: Point, skip: float, short: float) -> None:
        """A bowed arrow that starts `skip` after `start`, and stops `short` before `end`."""
        dx, dy = end.x - start.x, end.y - start.y
        bend = Point(start.x + dx / 2 + dy / 8, start.y + dy / 2 - dx / 8)
        tail, head = _towards(start, bend, skip), _towards(end, bend, short + 10)
        path = f"M{tail.x:.0f} {tail.y:.0f}Q{bend.x:.0f} {bend.y:.0f} {head.x:.0f} {head.y:.0f}"
        line = {"d": path, "fill": "none", "stroke_linecap": "round"}
        self.add("path", stroke=CARD, stroke_width=8, **line)
        self.add("path", stroke=MARK, stroke_width=4.5, marker_end="url(#azul-head)", **line)

    def document(self, width: int, height: int, title: str, description: str) -> str:
        return "\n".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
                f'viewBox="0 0 {width} {height}" font-family="{_FONTS}" role="img">',
                f"<title>{_escaped(title)}</title><desc>{_escaped(description)}</desc>",
                f"<defs>{_definitions()}</defs>",
                f'<rect width="{width}" height="{height}" fill="{PAGE}"/>',
                *self._elements,
                "</svg>",
            ]
        )


def _escaped(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", text), quote=False)


def _towards(start: Point, goal: Point, distance: float) -> Point:
    share = distance / hypot(goal.x - start.x, goal.y - start.y)
    return Point(start.x + (goal.x - start.x) * share, start.y + (goal.y - start.y) * share)


@cache
def _definitions() -> str:
    square = 'x="-50" y="-50" width="100" height="100" rx="12"'
    parts = [
        f'<clipPath id="azul-square"><rect {square}/></clipPath>',
        '<marker id="azul-head" viewBox="0 0 10 10" refX="4" refY="5" markerWidth="4" '
        f'markerHeight="4" orient="auto"><path d="M0 0 10 5 0 10Z" fill="{MARK}"/></marker>',
        f'<g id="azul-plate" fill="{ACCENT}">{_art("plate").replace("#000", ACCENT)}</g>',
        f'<g id="azul-gilded" fill="{GOLD}">{_art("plate-special").replace("#000", GOLD)}</g>',
    ]
    parts += [
        f'<g id="azul-{color.letter}"><g clip-path="url(#azul-square)">{_art(color.name.lower())}'
        f'</g><rect {square} fill="none" stroke="#000" stroke-opacity=".3" stroke-width="3"/></g>'
        for color in Color
    ]
    return "".join(parts)


def _art(name: str) -> str:
    """The shapes of one file of art, 100 wide around the origin, with ids of their own."""
    svg = (files("azul_table") / "static" / "art" / f"{name}.svg").read_text(encoding="utf-8")
    shapes = svg.partition("</title>")[2].rpartition("</svg>")[0]
    return re.sub(r'(id="|href="#)', rf"\1azul-{name}-", " ".join(shapes.split()))
