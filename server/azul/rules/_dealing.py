"""The three ways to fill the factories: from a secret, at random, and as someone dictates."""

import re
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Final

from mypy_extensions import i64

from azul.rules._bits import (
    ALL_LANES,
    COLOR_NAMES,
    LANE,
    LETTERS,
    lane,
    lanes_above,
    letters,
    parse_letters,
    running_totals,
    smaller,
    total,
)
from azul.rules._chance import FRACTION, FRACTION_BITS, DealStream, advance, fraction
from azul.rules._state import DRAFT, State

# The 126 ways to fill a factory, as the engine writes them.
_FACTORY_TILES: Final[dict[str, int]] = {
    "".join(tiles): parse_letters("".join(tiles))
    for count in range(5)
    for tiles in combinations_with_replacement(LETTERS, count)
}
FACTORY_TEXTS: Final = {tiles: text for text, tiles in _FACTORY_TILES.items()}
# A factory's tiles, or a dash on its own for an empty factory. All else in a deal only separates.
_FACTORY: Final = re.compile(r"[^\W_]+|(?<!\w)-(?!\w)")
_BETWEEN_FACTORIES: Final = re.compile(r"[/|;\]]")


def _counts(totals: i64) -> i64:
    """Undo `running_totals`."""
    return (totals - (totals << LANE)) & ALL_LANES


def _refill(state: State) -> i64:
    """Pour the lid into the bag if that is dry, and return how many tiles the bag holds."""
    if not state.bag:
        state.bag, state.lid = state.lid, 0
    return total(state.bag)


def _draw(state: State, pick: i64) -> i64:
    """Take out the bag's tile number `pick`, counting through the colors in order."""
    tile = _counts(lanes_above(running_totals(state.bag), pick))
    state.bag -= tile
    return tile


def deal_from_secret(state: State, secret: bytes) -> None:
    stream = DealStream(secret, state.round)
    for factory in range(state.factory_count()):
        tiles: i64 = 0
        for _tile in range(i64(4)):
            left = _refill(state)
            if left:
                tiles += _draw(state, stream.below(left))
        state.stock(factory, tiles)
    state.phase = DRAFT


def deal_at_random(state: State, generator: i64) -> i64:
    """Deal with the fast generator, and return its next state."""
    for factory in range(state.factory_count()):
        generator = advance(generator)
        chance = fraction(generator)
        left = total(state.bag)
        tiles: i64 = 0
        if left >= 4:
            # The same draws as below, quicker for staying in running totals.
            before = running_totals(state.bag)
            totals = before
            for drawn in range(i64(4)):
                chance = (chance & FRACTION) * (left - drawn)
                totals -= lanes_above(totals, chance >> FRACTION_BITS)
            tiles = _counts(before - totals)
            state.bag -= tiles
        else:
            for _tile in range(i64(4)):
                left = _refill(state)
                if left:
                    chance = (chance & FRACTION) * left
                    tiles += _draw(state, chance >> FRACTION_BITS)
        state.stock(factory, tiles)
    state.phase = DRAFT
    return generator


def split_deal(text: str) -> list[str]:
    """Each factory's tiles, from `RRRB YYKW …`, `RRRB/YYKW/…` or `R R R B | Y Y K W | …`."""
    words: list[str] = _FACTORY.findall(text)
    if _BETWEEN_FACTORIES.search(text) and all(len(word) == 1 for word in words):
        parts = ["".join(_FACTORY.findall(part)) for part in _BETWEEN_FACTORIES.split(text)]
        return [part for part in parts if part]
    return words


def deal_as_given(state: State, factories: Sequence[str]) -> None:
    """Deal these tiles, or raise ValueError and change nothing if the bag could not give them."""
    count: i64 = state.factory_count()
    if len(factories) != count:
        raise ValueError(
            f"a deal for {state.players} players has {count} factories, not {len(factories)}"
        )
    trial = state.copy()
    for factory in range(count):
        known = _FACTORY_TILES.get(factories[factory])
        tiles = parse_letters(factories[factory]) if known is None else i64(known)
        _remove(trial, factory, tiles)
        trial.stock(factory, tiles)
    trial.phase = DRAFT
    state.copy_from(trial)


def _remove(state: State, factory: i64, tiles: i64) -> None:
    due = smaller(4, total(state.bag + state.lid))
    if total(tiles) != due:
        raise ValueError(f"factory {factory + 1} must get {due} tiles, not {total(tiles)}")
    if total(state.bag) < due:
        for color in range(i64(5)):
            if lane(tiles, color) < lane(state.bag, color):
                raise ValueError(
                    f"factory {factory + 1} must get the bag's last tiles, {letters(state.bag)}, "
                    "before any from the lid"
                )
        state.bag, state.lid = state.bag + state.lid, 0
    for color in range(i64(5)):
        if lane(tiles, color) > lane(state.bag, color):
            raise ValueError(
                f"factory {factory + 1} cannot get {lane(tiles, color)} {COLOR_NAMES[color]}: "
                f"the bag has {lane(state.bag, color)} left"
            )
    state.bag -= tiles
