"""What follows the draft: tiling the walls, paying for floors, and ending the game.

A `log`, where one is given, receives each step for those who show the scoring.
"""

from mypy_extensions import i64

from azul.rules._bits import FIRST_COLUMN, column_of, floor_cost, in_lane, lane
from azul.rules._move import COLORS, FIRST_PLACEMENT, split_take
from azul.rules._state import DEAL, GRAY, OVER, RETURN_LINES, TILING, State
from azul.rules._tableau import (
    COLOR_BONUS,
    COLUMN_BONUS,
    ROW_BONUS,
    Tableau,
    first_line,
    five_in_a_row,
    printed_column,
)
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
    if index >= FIRST_PLACEMENT:
        place(state, (index - FIRST_PLACEMENT) // 5, index % 5, log)
        return
    source, color, line = split_take(index)
    state.take(state.board(state.seat), source, color, line)
    if not state.sources():
        end_draft(state, log)


def end_draft(state: State, log: Log) -> None:
    state.seat = state.starter
    if state.options & GRAY:
        _tile_until_a_choice(state, log)
        return
    for turn in range(state.players):
        seat = state.seat_from_starter(turn)
        board = state.board(seat)
        full = board.full_lines()
        while full:
            line = first_line(full)
            full &= full - 1
            color = board.color(line)
            column = printed_column(line, color)
            if log is not None:
                log.append(_tiling_step(board, seat, line, column))
            state.discard(in_lane(line, color))
            board.tile(line, column, color)
    _end_round(state, log)


def place(state: State, line: i64, column: i64, log: Log) -> None:
    board = state.board(state.seat)
    color = board.color(line)
    if log is not None:
        log.append(_tiling_step(board, state.seat, line, column))
    state.discard(in_lane(line, color))
    board.tile(line, column, color)
    _tile_until_a_choice(state, log)


def _tiling_step(board: Tableau, seat: i64, line: i64, column: i64) -> WallTiled:
    across, down = board.across(line, column), board.down(line, column)
    points = board.points(line, column)
    color = COLORS[board.color(line)]
    return WallTiled(seat, line, column, color, across, down, points, line, board.score + points)


def _tile_until_a_choice(state: State, log: Log) -> None:
    while True:
        board = state.board(state.seat)
        while board.full_lines():
            line = first_line(board.full_lines())
            color = board.color(line)
            if board.open_columns(line, color):
                state.phase = TILING
                return
            extra = board.drop(color, line + 1)
            state.discard(in_lane(extra, color))
            board.clear_line(line)
            if log is not None:
                log.append(LineDropped(state.seat, line, COLORS[color], line + 1 - extra, extra))
        state.seat = state.seat_after(state.seat)
        if state.seat == state.starter:
            _end_round(state, log)
            return


def _end_round(state: State, log: Log) -> None:
    rows: i64 = 0
    for turn in range(state.players):
        seat = state.seat_from_starter(turn)
        board = state.board(seat)
        spaces = board.spaces
        state.discard(board.floor)
        board.pay_floor()
        if log is not None and spaces:
            log.append(FloorScored(seat, spaces, floor_cost(spaces), board.score))
        if state.options & RETURN_LINES:
            _return_lines(state, board, seat, log)
        rows |= five_in_a_row(board.wall) & FIRST_COLUMN
    state.marker = 1
    if log is not None:
        log.append(RoundEnded(state.round, tuple(scores(state))))
    if rows or not state.bag | state.lid or state.round >= state.max_rounds:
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
            _log_bonuses(board, seat, log)
        board.score += board.bonus()


def _log_bonuses(board: Tableau, seat: i64, log: list[Step]) -> None:
    score = board.score
    for index in range(i64(5)):
        if board.wall >> 5 * index & 31 == 31:
            score += ROW_BONUS
            log.append(BonusScored(seat, "row", index, ROW_BONUS, score))
    for index in range(i64(5)):
        if column_of(board.wall, index) == 31:
            score += COLUMN_BONUS
            log.append(BonusScored(seat, "column", index, COLUMN_BONUS, score))
    for index in range(i64(5)):
        if lane(board.stands, index) & 31 == 31:
            score += COLOR_BONUS
            log.append(BonusScored(seat, "color", index, COLOR_BONUS, score))


def scores(state: State) -> list[int]:
    return [state.board(seat).score for seat in range(state.players)]


def ending(state: State) -> Ending | None:
    """Why the game ends, if a round that was just scored leaves it in this state."""
    for seat in range(state.players):
        if state.board(seat).complete_rows():
            return Ending.ROW_COMPLETED
    if not state.bag | state.lid:
        return Ending.NO_TILES
    return Ending.ROUND_LIMIT if state.round >= state.max_rounds else None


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


def best_column(state: State, board: Tableau, line: i64, color: i64) -> i64:
    """The leftmost column where a line's tile scores most, or -1 if the gray wall has none."""
    if not state.options & GRAY:
        return printed_column(line, color)
    columns = board.open_columns(line, color)
    best: i64 = -1
    most: i64 = 0
    for column in range(i64(5)):
        if columns >> column & 1 and board.points(line, column) > most:
            best, most = column, board.points(line, column)
    return best


def tiling_points(state: State, board: Tableau, line: i64, color: i64) -> i64:
    """What a line's tile scores on a spare copy of a board, once the full lines above are tiled."""
    for above in range(line):
        if board.full_lines() and first_line(board.full_lines()) == above:
            _project_line(state, board, above)
    column = best_column(state, board, line, color)
    return board.points(line, column) if column >= 0 else 0


def project(state: State, board: Tableau) -> None:
    """Score a spare copy of a board as if the round ended now."""
    while board.full_lines():
        _project_line(state, board, first_line(board.full_lines()))
    board.pay_floor()


def _project_line(state: State, board: Tableau, line: i64) -> None:
    column = best_column(state, board, line, board.color(line))
    if column < 0:
        board.drop(board.color(line), line + 1)
        board.clear_line(line)
    else:
        board.tile(line, column, board.color(line))
