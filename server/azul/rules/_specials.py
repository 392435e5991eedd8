"""The special factories: what they do after a deal, and to a take."""

from typing import Final

from mypy_extensions import i64

from azul.rules._bits import CENTER, FLOOR_SPACES, LETTERS, in_lane, lane, smaller
from azul.rules._state import DRAFT, SPLITTING, State

# The kinds, as `State.special` gives them. The five pulls follow PULL in the order of the colors.
ORDINARY: Final = 0
EXTRA: Final = 1
PULL: Final = 2
KEEP: Final = 7
SPLIT: Final = 8
SHIELD: Final = 9
NAMES: Final = ["", "extra", *[f"pull_{letter}" for letter in LETTERS], "keep", "split", "shield"]
_KINDS: Final = {name.lower(): kind for kind, name in enumerate(NAMES) if name}

# What `State.caught` can be, with its letter. The five colors follow TILE in their order.
NOTHING: Final = 0
TILE: Final = 1
MARKER: Final = 6
PIECES: Final = ["", *LETTERS, "*"]


def read_label(word: str) -> tuple[i64, str]:
    """The kind of a factory that is written like `pull_Y:BYYW` or `BYYW`, and the rest."""
    label, colon, rest = word.partition(":")
    if not colon:
        return ORDINARY, word
    kind = _KINDS.get(label.lower())
    if kind is None:
        raise ValueError(f"{label[:20]!r} is no special factory: use {', '.join(NAMES[1:])}")
    return kind, rest


def set_up(state: State, extra_tile: i64) -> None:
    """Let the factories act on the tiles as they were drawn. Lanes: `extra_tile`."""
    for factory in range(state.factory_count()):
        kind = state.special(factory)
        if kind == EXTRA:
            _add(state, factory, extra_tile)
        elif PULL <= kind < KEEP:
            _pull(state, factory, _neighbor(state, factory, -1), kind - PULL)
            _pull(state, factory, _neighbor(state, factory, 1), kind - PULL)


def _pull(state: State, factory: i64, neighbor: i64, color: i64) -> None:
    tile = in_lane(smaller(lane(state.factory(neighbor), color), 1), color)
    _add(state, neighbor, -tile)
    _add(state, factory, tile)


def _add(state: State, factory: i64, tiles: i64) -> None:
    state.set_factory(factory, state.factory(factory) + tiles)


def _neighbor(state: State, factory: i64, step: i64) -> i64:
    """The next factory of the ring in a direction. A shield that somebody holds has left it."""
    while True:
        factory += step
        if factory < 0 or factory == state.factory_count():
            factory -= step * state.factory_count()
        if state.holder < 0 or state.special(factory) != SHIELD:
            return factory


def find(state: State, kind: i64) -> i64:
    """The factory of this kind, or -1."""
    for factory in range(state.factory_count()):
        if state.special(factory) == kind:
            return factory
    return -1


def take(state: State, source: i64, color: i64, destination: i64) -> None:
    """`State.take`, for a round with special factories."""
    board, kind = state.board(state.seat), state.special(source)
    taken = lane(state.tiles(source), color)
    left = state.factory(source) & ~in_lane(31, color)
    state.clear(source)
    if source == CENTER:
        state.center -= in_lane(taken, color)
        if state.claim_marker(-1) and not catch(state, MARKER):
            board.spaces = smaller(board.spaces + 1, FLOOR_SPACES)
    elif keeps_leftovers(kind):
        state.set_factory(source, left)
    else:
        state.center += left
        if kind == SHIELD:
            state.holder = state.seat
    falling = board.fill(destination, color, taken)
    if can_catch(state, state.seat) and falling:
        falling -= catch(state, TILE + color)
    state.discard(in_lane(board.drop(color, falling), color))
    if kind == SPLIT and left:
        state.phase = SPLITTING
    else:
        state.seat = state.seat_after(state.seat)


def keeps_leftovers(kind: i64) -> bool:
    return kind in (KEEP, SPLIT)


def can_catch(state: State, seat: i64) -> bool:
    """Whether a seat holds the shield, and that is still empty."""
    return state.holder == seat and state.caught == NOTHING


def catch(state: State, piece: i64) -> i64:
    """A piece of the seat to move falls. Returns 1 if the shield catches it, and else 0."""
    if not can_catch(state, state.seat):
        return 0
    state.caught = piece
    return 1


def shield_tile(state: State) -> i64:
    """Lanes: the tile on the shield, if there is one."""
    return in_lane(1, state.caught - TILE) if TILE <= state.caught < MARKER else i64(0)


def put_away(state: State) -> None:
    """End the round of the special factories."""
    state.discard(shield_tile(state))
    state.specials, state.holder, state.caught = 0, -1, NOTHING


def next_send(state: State) -> tuple[i64, i64, i64]:
    """The color that is to leave the split factory next, and the two neighbors, lower first."""
    split = find(state, SPLIT)
    color: i64 = 0
    while not lane(state.factory(split), color):
        color += 1
    before, after = _neighbor(state, split, -1), _neighbor(state, split, 1)
    return color, min(before, after), max(before, after)


def send(state: State, color: i64, neighbor: i64) -> None:
    split = find(state, SPLIT)
    tiles = in_lane(lane(state.factory(split), color), color)
    _add(state, split, -tiles)
    _add(state, neighbor, tiles)
    if not state.factory(split):
        state.phase = DRAFT
        state.seat = state.seat_after(state.seat)
