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
from azul.rules._state import GRAY, State, new_state
from azul.rules._tableau import Tableau, printed_column
from azul.rules._views import row_text

VERSION: Final = "azul1"
LONGEST: Final = 2000
_PHASES: Final = ["deal", "draft", "tiling", "over"]
_OPENINGS: Final[dict[int, str]] = {}  # the first two fields, for each rule set that was met


def write_position(state: State, rules: Rules) -> str:
    """A server writes a position for every move, so this builds no strings but the result."""
    out = StringWriter()
    out.write(_opening(state, rules))
    _write_number(out, state.round, " ")
    out.write(_PHASES[state.phase])
    out.write(" ")
    _write_number(out, state.seat + 1, " ")
    _write_number(out, state.starter + 1, " ")
    for factory in range(state.factory_count()):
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
        _write_pile(out, board.floor, state.has_marker(seat))
    return out.getvalue()


def _opening(state: State, rules: Rules) -> str:
    key = state.max_rounds << 4 | state.options
    text = _OPENINGS.get(key)
    if text is None:
        text = _OPENINGS[key] = f"{VERSION} {str(rules).replace(' ', ',')} "
    return text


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


def read_position(text: str) -> tuple[State, Rules]:
    if len(text) > LONGEST:
        raise ValueError(f"a position has at most {LONGEST} characters")
    fields = text.lstrip("\ufeff").split()
    if not fields or fields[0].lower() != VERSION:
        raise ValueError(f"a position starts with {VERSION}")
    if not 12 <= len(fields) <= 14:
        raise ValueError(f"a position has 10 fields and 2 to 4 boards, not {len(fields)} in all")
    rules = Rules.parse(fields[1])
    state = new_state(len(fields) - 10, rules)
    state.round = _number(fields[2], "the round", 1, state.max_rounds)
    if fields[3].lower() not in _PHASES:
        raise ValueError(f"the phase is deal, draft, tiling or over, not {fields[3][:20]!r}")
    state.phase = _PHASES.index(fields[3].lower())
    state.seat = _number(fields[4], "the player to move", 1, state.players) - 1
    state.starter = _number(fields[5], "the next starter", 1, state.players) - 1
    for factory, tiles in enumerate(_split(fields[6], "/", state.factory_count(), "factories")):
        if len(tiles) > 4:
            raise ValueError(f"factory {factory + 1} holds more than 4 tiles")
        state.stock(factory, parse_letters(tiles))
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
    return state, rules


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


def _read_board(state: State, seat: i64, text: str) -> None:
    board = state.board(seat)
    score, lines, wall, floor = _split(text, ":", 4, "parts (score, lines, wall, floor)")
    for row, spaces in enumerate(_split(wall, "/", 5, "wall rows")):
        _read_row(board, row, spaces, state.options & GRAY != 0)
    for line, tiles in enumerate(_split(lines, "/", 5, "lines")):
        _read_line(board, line, tiles)
    board.score = _number(score, "the score", 0, 999)
    board.floor = parse_letters(floor.replace("*", ""))
    if total(board.floor) > FLOOR_SPACES:
        raise ValueError(f"the floor holds more than {FLOOR_SPACES} tiles")
    if "*" in floor and seat != state.starter:
        raise ValueError("whoever has the marker must be the next starter")
    board.spaces = smaller(total(board.floor) + floor.count("*"), FLOOR_SPACES)


def _read_row(board: Tableau, row: i64, spaces: str, gray: bool) -> None:
    if len(spaces) != 5:
        raise ValueError(f"wall row {row + 1} must have 5 spaces")
    for column in range(i64(5)):
        if spaces[column] == ".":
            continue
        color = parse_color(spaces[column])
        name = COLOR_NAMES[color]
        if not gray and column != printed_column(row, color):
            raise ValueError(f"{name} does not belong in row {row + 1}, column {column + 1}")
        if lane(board.stands, color) >> row & 1:
            raise ValueError(f"wall row {row + 1} has {name} twice")
        if not board.open_columns(row, color) >> column & 1:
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
