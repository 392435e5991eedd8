"""What follows the draft: tiling the walls, paying for floors, and ending the game.

A `log`, where one is given, receives each step for those who show the scoring.
"""

from mypy_extensions import i64

from azul.rules import _specials
from azul.rules._bits import FIRST_COLUMN, column_of, in_lane, lane
from azul.rules._move import COLORS, FIRST_PLACEMENT, FIRST_SEND, split_send, split_take
from azul.rules._rulebook import CHOOSES_COLUMNS, RETURN_LINES, Rulebook
from azul.rules._state import DEAL, OVER, TILING, State
from azul.rules._tableau import Tableau, first_line, five_in_a_row
from azul.rules._values import (
    BonusScored,
    Ending,
    FloorScored,
    LineDropped,
    LineReturned,
    RoundEnded,
    Step,
    WallTiled,
)

Log = list[Step] | None


def apply(state: State, index: i64, log: Log) -> None:
    """Make a legal move and all that follows from it, up to the next deal."""
    if index < FIRST_PLACEMENT:
        source, color, line = split_take(index)
        if state.specials:
            _specials.take(state, source, color, line)
        else:
            state.take(state.board(state.seat), source, color, line)
        if not state.sources():
            end_draft(state, log)
    elif index < FIRST_SEND:
        place(state, (index - FIRST_PLACEMENT) // 5, index % 5, log)
    else:
        color, neighbor = split_send(index)
        _specials.send(state, color, neighbor)


def end_draft(state: State, log: Log) -> None:
    state.seat = state.starter
    if state.options & CHOOSES_COLUMNS:
        _tile_until_a_choice(state, log)
        return
    book = state.book
    for turn in range(state.players):
        seat = state.seat_from_starter(turn)
        board = state.board(seat)
        full = board.full_lines()
        while full:
            line = first_line(full)
            full &= full - 1
            color = board.color(line)
            column = book.printed_column(line, color)
            points = book.points(board, line, column)
            if log is not None:
                log.append(_tiling_step(board, seat, line, column, points))
            state.discard(in_lane(line, color))
            board.tile(line, column, color, points)
    _end_round(state, log)


def place(state: State, line: i64, column: i64, log: Log) -> None:
    board = state.board(state.seat)
    color, points = board.color(line), state.book.points(board, line, column)
    if log is not None:
        log.append(_tiling_step(board, state.seat, line, column, points))
    state.discard(in_lane(line, color))
    board.tile(line, column, color, points)
    _tile_until_a_choice(state, log)


def _tiling_step(board: Tableau, seat: i64, line: i64, column: i64, points: i64) -> WallTiled:
    across, down = board.across(line, column), board.down(line, column)
    color = COLORS[board.color(line)]
    return WallTiled(seat, line, column, color, across, down, points, line, board.score + points)


def _tile_until_a_choice(state: State, log: Log) -> None:
    while True:
        board = state.board(state.seat)
        while board.full_lines():
            line = first_line(board.full_lines())
            color = board.color(line)
            if state.book.open_columns(board, line, color):
                state.phase = TILING
                return
            caught = _specials.catch(state, _specials.TILE + color)
            extra = board.drop(color, line + 1 - caught)
            state.discard(in_lane(extra, color))
            board.clear_line(line)
            if log is not None:
                to_floor = line + 1 - caught - extra
                log.append(LineDropped(state.seat, line, COLORS[color], to_floor, extra, caught))
        state.seat = state.seat_after(state.seat)
        if state.seat == state.starter:
            _end_round(state, log)
            return


def _end_round(state: State, log: Log) -> None:
    rows: i64 = 0
    for turn in range(state.players):
        seat = state.seat_from_starter(turn)
        board = state.board(seat)
        spaces, cost = board.spaces, state.book.floor_cost(board.spaces)
        state.discard(board.floor)
        board.pay_floor(cost)
        if log is not None and spaces:
            log.append(FloorScored(seat, spaces, cost, board.score))
        if state.options & RETURN_LINES:
            _return_lines(state, board, seat, log)
        rows |= five_in_a_row(board.wall) & FIRST_COLUMN
    state.marker = 1
    if state.specials:
        _specials.put_away(state)
    if log is not None:
        log.append(RoundEnded(state.round, tuple(scores(state))))
    if rows or not state.bag | state.lid or state.round >= state.book.max_rounds:
        _end_game(state, log)
    else:
        state.round += 1
        state.phase = DEAL


def _return_lines(state: State, board: Tableau, seat: i64, log: Log) -> None:
    for line in range(i64(1), 5):
        color, tiles = board.color(line), board.count(line)
        if log is not None and tiles:
            log.append(LineReturned(seat, line, COLORS[color], tiles))
        state.discard(in_lane(tiles, color))
        board.clear_line(line)


def _end_game(state: State, log: Log) -> None:
    state.phase = OVER
    for seat in range(state.players):
        board = state.board(seat)
        if log is not None:
            _log_bonuses(state.book, board, seat, log)
        board.score += state.book.bonus(board)


def _log_bonuses(book: Rulebook, board: Tableau, seat: i64, log: list[Step]) -> None:
    score = board.score
    for index in range(i64(5)):
        if board.wall >> 5 * index & 31 == 31:
            score += book.row_bonus
            log.append(BonusScored(seat, "row", index, book.row_bonus, score))
    for index in range(i64(5)):
        if column_of(board.wall, index) == 31:
            score += book.column_bonus
            log.append(BonusScored(seat, "column", index, book.column_bonus, score))
    for index in range(i64(5)):
        if lane(board.stands, index) & 31 == 31:
            score += book.color_bonus
            log.append(BonusScored(seat, "color", index, book.color_bonus, score))


def scores(state: State) -> list[int]:
    return [state.board(seat).score for seat in range(state.players)]


def ending(state: State) -> Ending | None:
    """Why the game ends, if a round that was just scored leaves it in this state."""
    for seat in range(state.players):
        if state.board(seat).complete_rows():
            return Ending.ROW_COMPLETED
    if not state.bag | state.lid:
        return Ending.NO_TILES
    return Ending.ROUND_LIMIT if state.round >= state.book.max_rounds else None


def winner_mask(state: State) -> i64:
    """A bit for each seat with the best score and, among those, the most complete rows."""
    best: i64 = -1
    winners: i64 = 0
    for seat in range(state.players):
        board = state.board(seat)
        rank = board.score * 8 + board.complete_rows()
        if rank > best:
            best, winners = rank, 0
        if rank == best:
            winners |= 1 << seat
    return winners


def best_column(book: Rulebook, board: Tableau, line: i64, color: i64) -> i64:
    """The leftmost column where a line's tile scores most, or -1 if none is open."""
    if not book.options & CHOOSES_COLUMNS:
        return book.printed_column(line, color)
    columns = book.open_columns(board, line, color)
    best: i64 = -1
    most: i64 = 0
    for column in range(i64(5)):
        if columns >> column & 1 and book.points(board, line, column) > most:
            best, most = column, book.points(board, line, column)
    return best


def best_points(book: Rulebook, board: Tableau, line: i64, color: i64) -> i64:
    """What a line's tile scores in its `best_column`."""
    column = best_column(book, board, line, color)
    return book.points(board, line, column) if column >= 0 else 0


def tiling_points(book: Rulebook, board: Tableau, line: i64, color: i64) -> i64:
    """What a line's tile scores on a spare copy of a board, once the full lines above are tiled."""
    while board.full_lines() and first_line(board.full_lines()) < line:
        _project_line(book, board, first_line(board.full_lines()))
    return best_points(book, board, line, color)


def project(book: Rulebook, board: Tableau, shielded: bool) -> None:
    """Score a spare copy of a board as if the round ended now."""
    falling: i64 = 0
    while board.full_lines():
        falling += _project_line(book, board, first_line(board.full_lines()))
    board.drop(0, falling - i64(shielded and falling > 0))
    board.pay_floor(book.floor_cost(board.spaces))


def _project_line(book: Rulebook, board: Tableau, line: i64) -> i64:
    """Tile or empty a full line, and return how many of its tiles are due on the floor."""
    column = best_column(book, board, line, board.color(line))
    if column < 0:
        board.clear_line(line)
        return line + 1
    board.tile(line, column, board.color(line), book.points(board, line, column))
    return 0
