"""Steps and observes many games in one call, for `azul.env`.

The results are flat arrays with a row for each game, which numpy views without a copy. They start
as zeros, so only what is present has to be written. docs/bots/training.md gives a row's layout.
"""

from typing import Final

from librt.strings import read_i64_le
from librt.vecs import vec
from mypy_extensions import i32, i64, u8

from azul.rules import _legal, _scoring
from azul.rules._bits import CENTER, lane, lowest_bit
from azul.rules._chance import FRACTION_BITS, advance, fraction
from azul.rules._game import Game
from azul.rules._rulebook import SPECIAL_FACTORIES
from azul.rules._state import OVER, SPLITTING, TILING, State
from azul.rules._tableau import Tableau

# Where each part starts: first in the part of a row that shows the table, then in one seat's part.
_BAG: Final = 50
_LID: Final = 55
_STATUS: Final = 60
_TABLE_SIZE: Final = 63
_WALL: Final = 25
_TOTALS: Final = 150
_BOARD_SIZE: Final = 154
# With special factories a last part follows: their kinds, the phase, and two entries for each seat.
_SPLITTING: Final = 81
_SHIELDS: Final = 82


def _observation_size(state: State) -> i64:
    size = _TABLE_SIZE + _BOARD_SIZE * state.players
    return size + _SHIELDS + 2 * state.players if state.options & SPECIAL_FACTORIES else size


def observe_seat(game: Game, seat: i64) -> tuple[vec[u8], vec[u8]]:
    """One seat's observation and action mask."""
    state = game._state
    observation = vec[u8]([0] * _observation_size(state))
    mask = vec[u8]([0] * state.book.action_count)
    _write_observation(state, seat, observation, 0)
    if seat == state.seat:
        _legal.mark_legal_moves(state, mask, 0)
    return observation, mask


def observe_games(games: list[Game]) -> tuple[vec[u8], vec[u8], vec[u8]]:
    """For each game, the observation and the action mask of the seat to move, and that seat."""
    count: i64 = len(games)
    size, actions = _observation_size(games[0]._state), games[0]._state.book.action_count
    observations = vec[u8]([0] * (count * size))
    masks = vec[u8]([0] * (count * actions))
    seats = vec[u8]([0] * count)
    for row in range(count):
        state = games[row]._state
        _write_observation(state, state.seat, observations, row * size)
        _legal.mark_legal_moves(state, masks, row * actions)
        seats[row] = u8(state.seat)
    return observations, masks, seats


def first_illegal(games: list[Game], actions: bytes) -> i64:
    """The first game whose action is not legal, or -1. An action is 8 bytes, lowest first."""
    for row in range(i64(len(games))):
        state, index = games[row]._state, read_i64_le(actions, 8 * row)
        if index < 0 or index >= state.book.action_count or not _legal.is_legal(state, index):
            return row
    return -1


def step_games(
    games: list[Game], actions: bytes, opening: Game, draw_first: bool
) -> tuple[vec[u8], vec[i32]]:
    """Plays legal actions, and restarts the games that end.

    Returns each game's winners, as a bit for each seat, and each seat's score before any restart.
    """
    count: i64 = len(games)
    players = opening._state.players
    winners = vec[u8]([0] * count)
    scores = vec[i32]([0] * (count * players))
    for row in range(count):
        game = games[row]
        game.play_index(read_i64_le(actions, 8 * row))
        state = game._state
        for seat in range(players):
            scores[row * players + seat] = i32(state.board(seat).score)
        if state.phase == OVER:
            winners[row] = u8(_scoring.winner_mask(state))
            restart(game, opening, draw_first)
    return winners, scores


def restart(game: Game, opening: Game, draw_first: bool) -> None:
    """Puts a game back to `opening`, which is not dealt yet, and deals from its own generator."""
    state = game._state
    state.copy_from(opening._state)
    if draw_first:
        game._generator = advance(game._generator)
        state.starter = fraction(game._generator) * state.players >> FRACTION_BITS
        state.seat = state.starter
    game._deal_if_able()


def _write_observation(state: State, seat: i64, out: vec[u8], at: i64) -> None:
    for factory in range(state.factory_count()):
        _write_counts(state.factory(factory), out, at + 5 * factory)
    _write_counts(state.center, out, at + 5 * CENTER)
    _write_counts(state.bag, out, at + _BAG)
    _write_counts(state.lid, out, at + _LID)
    out[at + _STATUS] = u8(state.marker)
    out[at + _STATUS + 1] = _capped(state.round)
    out[at + _STATUS + 2] = u8(state.phase == TILING)
    at += _TABLE_SIZE
    for _turn in range(state.players):
        board = state.board(seat)
        _write_tiles(board, out, at)
        out[at + _TOTALS] = u8(board.spaces)
        out[at + _TOTALS + 1] = u8(seat == state.starter)
        out[at + _TOTALS + 2] = u8(seat == state.seat)
        out[at + _TOTALS + 3] = _capped(board.score)
        at += _BOARD_SIZE
        seat = state.seat_after(seat)
    if state.specials:
        _write_specials(state, seat, out, at)


def _write_specials(state: State, seat: i64, out: vec[u8], at: i64) -> None:
    for factory in range(state.factory_count()):
        if state.special(factory):
            out[at + 9 * factory + state.special(factory) - 1] = 1
    out[at + _SPLITTING] = u8(state.phase == SPLITTING)
    if state.holder >= 0:
        at += _SHIELDS + 2 * ((state.holder - seat + state.players) % state.players)
        out[at] = 1
        out[at + 1] = u8(state.caught != 0)


def _write_counts(tiles: i64, out: vec[u8], at: i64) -> None:
    for color in range(i64(5)):
        out[at + color] = u8(lane(tiles, color))


def _write_tiles(board: Tableau, out: vec[u8], at: i64) -> None:
    for line in range(i64(5)):
        out[at + 5 * line + board.color(line)] = u8(board.count(line))
    wall = board.wall
    while wall:
        space = lowest_bit(wall)
        wall &= wall - 1
        out[at + _WALL + 25 * board.color_at(0, space) + space] = 1


def _capped(value: i64) -> u8:
    return u8(value) if value < 255 else u8(255)
