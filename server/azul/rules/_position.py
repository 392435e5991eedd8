"""A position as one line of text, and back. docs/playing/rules.md describes the fields."""

from typing import Final

from librt.strings import StringWriter
from mypy_extensions import i32, i64

from azul.rules._bits import (
    COLOR_NAMES,
    EACH,
    FLOOR_SPACES,
    LANE,
    LETTERS,
    in_lane,
    lane,
    parse_color,
    parse_letters,
    smaller,
    total,
)
from azul.rules._consistency import check_position, tiles_outside_bag
from azul.rules._options import Rules
from azul.rules._rulebook import Rulebook
from azul.rules._specials import MARKER, NAMES, PIECES, find, read_label
from azul.rules._state import State, new_state
from azul.rules._tableau import Tableau
from azul.rules._views import row_text

VERSION: Final = "azul1"
LONGEST: Final = 2000
_PHASES: Final = ["deal", "draft", "tiling", "over", "split"]
_SHIELD: Final = ":shield="
_FULLEST_FACTORY: Final = 9  # 4 that were drawn, 2 that it pulled and 3 from the split factory


def write_position(state: State) -> str:
    """A server writes a position for every move, so this builds no strings but the result."""
    out = StringWriter()
    out.write(VERSION + " ")
    out.write(state.book.text)
    out.write(" ")
    _write_number(out, state.round, " ")
    out.write(_PHASES[state.phase])
    out.write(" ")
    _write_number(out, state.seat + 1, " ")
    _write_number(out, state.starter + 1, " ")
    for factory in range(state.factory_count()):
        if state.special(factory):
            out.write(NAMES[state.special(factory)] + ":")
        _write_pile(out, state.factory(factory), marker=False)
        out.write("/" if factory < state.factory_count() - 1 else " ")
    _write_pile(out, state.center, state.marker != 0)
    _write_counts(out, state.bag)
    _write_counts(out, state.lid)
    for seat in range(state.players):
        board = state.board(seat)
        out.write(" ")
        _write_number(out, board.score, ":")
        for line in range(i64(5)):
            _write_pile(out, in_lane(board.count(line), board.color(line)), marker=False)
            out.write("/" if line < 4 else ":")
        for row in range(i64(5)):
            out.write(row_text(board, row))
            out.write("/" if row < 4 else ":")
        _write_pile(out, board.floor, state.has_marker(seat) and state.caught != MARKER)
        if state.holder == seat:
            out.write(_SHIELD + (PIECES[state.caught] or "-"))
    return out.getvalue()


def _write_number(out: StringWriter, number: i64, then: str) -> None:
    if number >= 10:
        _write_number(out, number // 10, "")
    out.append(i32(ord("0") + number % 10))
    out.write(then)


def _write_pile(out: StringWriter, tiles: i64, marker: bool) -> None:
    if marker or not tiles:
        out.write("*" if marker else "-")
    for color in range(i64(5)):
        for _ in range(lane(tiles, color)):
            out.append(i32(ord(LETTERS[color])))


def _write_counts(out: StringWriter, tiles: i64) -> None:
    out.write(" ")
    for color in range(i64(5)):
        _write_number(out, lane(tiles, color), "," if color < 4 else "")


def read_position(text: str) -> State:
    if len(text) > LONGEST:
        raise ValueError(f"a position has at most {LONGEST} characters")
    fields = text.lstrip("\ufeff").split()
    if not fields or fields[0].lower() != VERSION:
        raise ValueError(f"a position starts with {VERSION}")
    if not 12 <= len(fields) <= 14:
        raise ValueError(f"a position has 10 fields and 2 to 4 boards, not {len(fields)} in all")
    state = new_state(len(fields) - 10, Rules.parse(fields[1]))
    state.round = _number(fields[2], "the round", 1, state.book.max_rounds)
    if fields[3].lower() not in _PHASES:
        raise ValueError(f"the phase is deal, draft, split, tiling or over, not {fields[3][:20]!r}")
    state.phase = _PHASES.index(fields[3].lower())
    state.seat = _number(fields[4], "the player to move", 1, state.players) - 1
    state.starter = _number(fields[5], "the next starter", 1, state.players) - 1
    for factory, word in enumerate(_split(fields[6], "/", state.factory_count(), "factories")):
        _read_factory(state, factory, word)
    state.center = parse_letters(fields[7].replace("*", ""))
    state.marker = fields[7].count("*")
    state.lid = _read_counts(fields[9], "the lid")
    if text.count("*") != 1:
        raise ValueError("there must be one marker (*), in the center or on a floor")
    for seat in range(state.players):
        try:
            _read_board(state, seat, fields[10 + seat])
        except ValueError as error:
            raise ValueError(f"player {seat + 1}: {error}") from None
    state.bag = _remainder(state) if fields[8] == "?" else _read_counts(fields[8], "the bag")
    check_position(state)
    return state


def _number(text: str, what: str, low: i64, high: i64) -> i64:
    if not (text.isdecimal() and len(text) < 10 and low <= int(text) <= high):
        raise ValueError(f"{what} must be a number from {low} to {high}, not {text[:20]!r}")
    return int(text)


def _split(text: str, separator: str, count: i64, what: str) -> list[str]:
    parts = text.split(separator)
    if len(parts) != count:
        raise ValueError(f"expected {count} {what} separated by {separator!r}, not {len(parts)}")
    return parts


def _read_counts(text: str, what: str) -> i64:
    parts = _split(text, ",", 5, f"counts for {what}")
    tiles: i64 = 0
    for color in range(i64(5)):
        tiles += _number(parts[color], f"a count in {what}", 0, 20) << LANE * color
    return tiles


def _remainder(state: State) -> i64:
    """The tiles that are nowhere else. Too many of a color is left for the check to report."""
    outside = tiles_outside_bag(state)
    bag: i64 = EACH * 20
    for color in range(i64(5)):
        bag -= smaller(20, lane(outside, color)) << LANE * color
    return bag


def _read_factory(state: State, factory: i64, word: str) -> None:
    kind, tiles = read_label(word)
    if kind and find(state, kind) >= 0:
        raise ValueError(f"there is only one {NAMES[kind]} factory")
    if len(tiles) > _FULLEST_FACTORY:
        raise ValueError(f"factory {factory + 1} holds more tiles than any can")
    state.set_special(factory, kind)
    state.set_factory(factory, parse_letters(tiles))


def _read_shield(state: State, seat: i64, text: str) -> None:
    if state.holder >= 0:
        raise ValueError("there is only one shield")
    piece = "" if text == "-" else text.upper()
    if piece not in PIECES:
        raise ValueError(f"the shield holds one tile, the marker (*) or -, not {text[:20]!r}")
    state.holder, state.caught = seat, PIECES.index(piece)


def _read_board(state: State, seat: i64, text: str) -> None:
    board = state.board(seat)
    shield = text.lower().find(_SHIELD)
    if shield >= 0:
        _read_shield(state, seat, text[shield + len(_SHIELD) :])
        text = text[:shield]
    score, lines, wall, floor = _split(text, ":", 4, "parts (score, lines, wall, floor)")
    for row, spaces in enumerate(_split(wall, "/", 5, "wall rows")):
        _read_row(state.book, board, row, spaces)
    for line, tiles in enumerate(_split(lines, "/", 5, "lines")):
        _read_line(board, line, tiles)
    board.score = _number(score, "the score", 0, 9999)
    board.floor = parse_letters(floor.replace("*", ""))
    if total(board.floor) > FLOOR_SPACES:
        raise ValueError(f"the floor holds more than {FLOOR_SPACES} tiles")
    if "*" in floor and seat != state.starter:
        raise ValueError("whoever has the marker must be the next starter")
    board.spaces = smaller(total(board.floor) + floor.count("*"), FLOOR_SPACES)


def _read_row(book: Rulebook, board: Tableau, row: i64, spaces: str) -> None:
    if len(spaces) != 5:
        raise ValueError(f"wall row {row + 1} must have 5 spaces")
    for column in range(i64(5)):
        if spaces[column] == ".":
            continue
        color = parse_color(spaces[column])
        name = COLOR_NAMES[color]
        if not book.allowed_columns(row, color) >> column & 1:
            raise ValueError(f"{name} does not belong in row {row + 1}, column {column + 1}")
        if lane(board.stands, color) >> row & 1:
            raise ValueError(f"wall row {row + 1} has {name} twice")
        if not book.open_columns(board, row, color) >> column & 1:
            raise ValueError(f"wall column {column + 1} has {name} twice")
        board.set_tile(row, column, color)
    board.accepts &= ~board.stands


def _read_line(board: Tableau, line: i64, text: str) -> None:
    tiles = parse_letters(text)
    if not tiles:
        return
    color = parse_color(text[0])
    if total(tiles) != lane(tiles, color):
        raise ValueError(f"line {line + 1} holds more than one color")
    if not lane(board.accepts, color) >> line & 1:
        raise ValueError(f"line {line + 1} holds {COLOR_NAMES[color]}, which its wall row has")
    if board.fill(line, color, total(tiles)):
        raise ValueError(f"line {line + 1} holds too many tiles")
