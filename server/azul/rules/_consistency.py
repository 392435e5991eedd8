"""The checks that a position from outside must pass as a whole before it is played."""

from mypy_extensions import i64

from azul.rules._bits import COLOR_NAMES, EACH, LANE, count_bits, lane, total
from azul.rules._legal import placements
from azul.rules._rulebook import CHOOSES_COLUMNS, RETURN_LINES, SPECIAL_FACTORIES, TO_BAG
from azul.rules._scoring import ending
from azul.rules._specials import EXTRA, KEEP, MARKER, PULL, SHIELD, SPLIT, find, shield_tile
from azul.rules._state import DEAL, DRAFT, OVER, SPLITTING, TILING, State
from azul.rules._tableau import EMPTY_LINES


def tiles_outside_bag(state: State) -> i64:
    tiles = state.lid + state.center + shield_tile(state)
    for factory in range(state.factory_count()):
        tiles += state.factory(factory)
    for seat in range(state.players):
        board = state.board(seat)
        tiles += board.floor + count_bits(board.stands & EACH * 31)
        for line in range(i64(5)):
            tiles += board.count(line) << LANE * board.color(line)
    return tiles


def check_position(state: State) -> None:
    """Raise ValueError unless the position is consistent in itself and with its rules."""
    tiles = tiles_outside_bag(state) + state.bag
    for color in range(i64(5)):
        if lane(tiles, color) != 20:
            raise ValueError(f"there are {lane(tiles, color)} {COLOR_NAMES[color]} tiles, not 20")
    _require(
        not (state.options & TO_BAG and state.lid), "these rules have no lid: it must be empty"
    )
    _check_specials(state)
    drafting = state.phase == DRAFT or state.phase == SPLITTING
    if drafting:
        _require(state.sources() != 0, "a draft needs a tile in a factory or the center")
    else:
        _require(state.sources() == 0, "factories and center hold tiles only during the draft")
    if state.phase == TILING:
        _check_tiling(state)
    elif not drafting:
        _check_between_rounds(state)
    for seat in range(state.players):
        board = state.board(seat)
        if state.phase == DEAL or drafting:
            _require(not board.complete_rows(), "a complete wall row would have ended the game")
        most = state.book.bonus(board) if state.phase == OVER else i64(0)
        for space in range(i64(25)):
            most += 10 * (board.wall >> space & 1) * state.book.multiplier(space // 5, space % 5)
        if board.score > most:
            raise ValueError(f"player {seat + 1} has more points than that wall can have scored")


def _check_specials(state: State) -> None:
    if state.specials:
        _require(
            state.options & SPECIAL_FACTORIES != 0,
            "special factories need the rule factories=special",
        )
    split, shield = find(state, SPLIT), find(state, SHIELD)
    unsent = total(state.factory(split)) if split >= 0 else i64(0)
    if state.phase == SPLITTING:
        _require(0 < unsent < 4, "the phase split needs 1 to 3 tiles on the split factory")
    # A take from the split factory leaves up to three tiles, which its neighbors get.
    spare = 3 - unsent if split >= 0 and (state.phase == SPLITTING or not unsent) else i64(0)
    specials: i64 = 0
    for factory in range(state.factory_count()):
        kind = state.special(factory)
        specials += i64(kind != 0)
        dealt = 4 + i64(kind == EXTRA) + 2 * i64(PULL <= kind < KEEP)
        surplus = max(total(state.factory(factory)) - dealt, i64(0))
        if surplus > spare:
            raise ValueError(f"factory {factory + 1} holds more than {dealt + spare} tiles")
        spare -= surplus
    _require(specials <= state.players, "a round has only one special factory for each player")
    if state.holder >= 0:
        _require(
            shield >= 0 and not state.factory(shield),
            "a player holds the shield, so the factories must list it as shield:-",
        )
    if state.caught == MARKER:
        _require(state.holder == state.starter, "whoever has the marker must be the next starter")


def _check_tiling(state: State) -> None:
    _require(
        state.options & CHOOSES_COLUMNS != 0, "only a gray wall or a mosaic has a tiling phase"
    )
    _require(
        state.board(state.seat).full_lines() != 0 and placements(state) != 0,
        "the top full line of the player to move must have an open column",
    )
    seat = state.starter
    while seat != state.seat:
        _require(not state.board(seat).full_lines(), "players tile in turn, from the next starter")
        seat = state.seat_after(seat)


def _check_between_rounds(state: State) -> None:
    _require(state.marker == 1, "between rounds the marker is in the center")
    _require(not state.specials, "between rounds no factory is special")
    _require(state.seat == state.starter, "between rounds the next starter is to move")
    for seat in range(state.players):
        board = state.board(seat)
        _require(not board.spaces, "between rounds every floor is empty")
        _require(not board.full_lines(), "between rounds no line is full")
        if state.options & RETURN_LINES:
            _require(board.rooms == EMPTY_LINES, "these rules empty every line between rounds")
    if state.phase == OVER:
        _require(ending(state) is not None, "nothing in this position ends the game")
    else:
        _require(state.bag | state.lid != 0, "with no tile to deal the game would be over")


def _require(condition: bool, complaint: str) -> None:
    if not condition:
        raise ValueError(complaint)
