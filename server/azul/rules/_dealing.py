"""The three ways to fill the factories: from a secret, at random, and as someone dictates.

Each `draw_` function lays out the tiles and the special factories, and gives the tile that `extra`
drew, in lanes. That is what a deal's text holds. `open_draft` then lets the special factories act.
"""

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
    count_bits,
    lane,
    lanes_above,
    letters,
    nth_bit,
    parse_letters,
    running_totals,
    smaller,
    total,
)
from azul.rules._chance import FRACTION, FRACTION_BITS, DealStream, advance, fraction
from azul.rules._rulebook import SPECIAL_FACTORIES
from azul.rules._specials import EXTRA, NAMES, ORDINARY, find, read_label, set_up
from azul.rules._state import DRAFT, State

_EVERY_KIND: Final = 0b11_1111_1110  # a bit for each of the nine special factories

# The 126 ways to draw a factory's tiles, as the engine writes them.
_FACTORY_TILES: Final[dict[str, int]] = {
    "".join(tiles): parse_letters("".join(tiles))
    for count in range(5)
    for tiles in combinations_with_replacement(LETTERS, count)
}
_FACTORY_TEXTS: Final = {tiles: text for text, tiles in _FACTORY_TILES.items()}
# A factory's tiles, or a dash on its own for an empty factory. All else in a deal only separates.
_TILES: Final = r"(?:[^\W_]+|(?<!\w)-(?!\w))"
_LABEL: Final = r"\b(?![BYRKW]+\b)\w+ ?: ?"  # any word before a colon, unless it is tiles
_FACTORY: Final = re.compile(
    rf"{_LABEL}{_TILES}(?: ?\+ ?\w+)?|{_TILES}",
    re.IGNORECASE,
)
_BETWEEN_FACTORIES: Final = re.compile(r"[/|;\]]")


def open_draft(state: State, extra_tile: i64) -> None:
    if state.specials:
        set_up(state, extra_tile)
    state.phase = DRAFT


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


def _place_special(state: State, kind_pick: i64, factory_pick: i64) -> None:
    """Put one of the unused kinds on one of the ordinary factories, each counted from 0."""
    kinds: i64 = _EVERY_KIND
    ordinary: i64 = 0
    one: i64 = 1
    for factory in range(state.factory_count()):
        kind = state.special(factory)
        kinds &= ~(one << kind)
        ordinary |= i64(kind == ORDINARY) << factory
    state.set_special(nth_bit(ordinary, factory_pick), nth_bit(kinds, kind_pick))


def draw_from_secret(state: State, secret: bytes) -> i64:
    stream = DealStream(b"azul/deal", secret, state.round)
    for factory in range(state.factory_count()):
        tiles: i64 = 0
        for _tile in range(i64(4)):
            left = _refill(state)
            if left:
                tiles += _draw(state, stream.below(left))
        state.stock(factory, tiles)
    if not state.options & SPECIAL_FACTORIES:
        return 0
    # A stream of their own, so that games with one secret share them whatever their bags hold.
    choices = DealStream(b"azul/special", secret, state.round)
    for placed in range(state.players):
        kind_pick = choices.below(9 - placed)
        _place_special(state, kind_pick, choices.below(state.factory_count() - placed))
    if find(state, EXTRA) < 0 or not _refill(state):
        return 0
    return _draw(state, stream.below(total(state.bag)))


def deal_from_secret(state: State, secret: bytes) -> None:
    open_draft(state, draw_from_secret(state, secret))


def draw_at_random(state: State, generator: i64) -> tuple[i64, i64]:
    """Draw with the fast generator. Also returns its next state, first."""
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
    if not state.options & SPECIAL_FACTORIES:
        return generator, 0
    return _draw_specials_at_random(state, generator)


def _draw_specials_at_random(state: State, generator: i64) -> tuple[i64, i64]:
    for placed in range(state.players):
        generator = advance(generator)
        kind = fraction(generator) * (9 - placed)
        factory = (kind & FRACTION) * (state.factory_count() - placed)
        _place_special(state, kind >> FRACTION_BITS, factory >> FRACTION_BITS)
    if find(state, EXTRA) < 0 or not _refill(state):
        return generator, 0
    generator = advance(generator)
    return generator, _draw(state, fraction(generator) * total(state.bag) >> FRACTION_BITS)


def deal_at_random(state: State, generator: i64) -> i64:
    """Deal with the fast generator, and return its next state."""
    generator, extra_tile = draw_at_random(state, generator)
    open_draft(state, extra_tile)
    return generator


def factory_text(tiles: i64) -> str:
    text = _FACTORY_TEXTS.get(tiles)
    return letters(tiles) if text is None else text


def deal_words(state: State, extra_tile: i64) -> tuple[str, ...]:
    """The deal that was just drawn, as a word for each factory."""
    count = state.factory_count()
    return tuple([_word(state.special(at), state.factory(at), extra_tile) for at in range(count)])


def _word(kind: i64, tiles: i64, extra_tile: i64) -> str:
    if kind == ORDINARY:
        return factory_text(tiles)
    word = f"{NAMES[kind]}:{factory_text(tiles) or '-'}"
    return f"{word}+{letters(extra_tile)}" if kind == EXTRA and extra_tile else word


def _read_word(word: str) -> tuple[i64, i64, i64]:
    """Undo `_word`."""
    known = _FACTORY_TILES.get(word)
    if known is not None:
        return ORDINARY, known, 0
    kind, rest = read_label(word.replace(" ", ""))
    tiles, plus, extra_tile = rest.partition("+")
    if plus and (kind != EXTRA or len(extra_tile) != 1):
        raise ValueError("only extra draws one more tile, as in extra:YRRK+K")
    return kind, parse_letters(tiles), parse_letters(extra_tile)


def _split(deal: str | Sequence[str]) -> Sequence[str]:
    """Each factory's word, from `RRRB YYKW …`, `RRRB/YYKW/…` or `R R R B | Y Y K W | …`."""
    if not isinstance(deal, str):
        return deal
    words: list[str] = _FACTORY.findall(deal)
    if _BETWEEN_FACTORIES.search(deal) and all(len(word) == 1 for word in words):
        parts = ["".join(_FACTORY.findall(part)) for part in _BETWEEN_FACTORIES.split(deal)]
        return [part for part in parts if part]
    return words


def _lay_out(state: State, deal: str | Sequence[str]) -> i64:
    """Put a given deal on empty factories, with each check that needs no look into the bag."""
    factories = [_read_word(word) for word in _split(deal)[:100]]
    count: i64 = state.factory_count()
    if len(factories) != count:
        raise ValueError(
            f"a deal for {state.players} players has {count} factories, not {len(_split(deal))}"
        )
    extra_tile: i64 = 0
    drawn: i64 = 0
    kinds: i64 = 0
    one: i64 = 1
    for factory in range(count):
        kind, tiles, extra = factories[factory]
        if total(tiles) > 4:
            raise ValueError(f"factory {factory + 1} gets at most 4 tiles, not {total(tiles)}")
        if kinds >> kind & 1:
            raise ValueError(f"there is only one {NAMES[kind]} factory")
        kinds |= one << kind & _EVERY_KIND
        state.stock(factory, tiles)
        state.set_special(factory, kind)
        extra_tile += extra
        drawn += tiles + extra
    if not state.options & SPECIAL_FACTORIES:
        if kinds:
            raise ValueError("special factories need the rule factories=special")
    elif count_bits(kinds) != state.players:
        raise ValueError(
            f"a deal for {state.players} players has {state.players} special factories, written as "
            f"in keep:BYRK, not {count_bits(kinds)}"
        )
    if lanes_above(drawn, 20):
        raise ValueError("there are only 20 tiles of a color")
    return extra_tile


def read_deal(state: State, deal: str | Sequence[str]) -> tuple[str, ...]:
    """The words of a deal that some round of this game could have, or ValueError."""
    table = State(state.players, state.book)
    return deal_words(table, _lay_out(table, deal))


def draw_as_given(state: State, deal: str | Sequence[str]) -> i64:
    """Draw these tiles, or raise ValueError and change nothing if the bag could not give them."""
    trial = state.copy()
    extra_tile = _lay_out(trial, deal)
    for factory in range(trial.factory_count()):
        _remove(trial, factory, trial.factory(factory), 4)
    if trial.specials and find(trial, EXTRA) >= 0:
        _remove(trial, find(trial, EXTRA), extra_tile, 1)
    state.copy_from(trial)
    return extra_tile


def _remove(state: State, factory: i64, tiles: i64, most: i64) -> None:
    """Take from the bag a factory's first four tiles, or its extra one."""
    due = smaller(most, total(state.bag + state.lid))
    if total(tiles) != due:
        what = "tiles" if most > 1 else "extra tile, written as in extra:YRRK+K"
        raise ValueError(f"factory {factory + 1} must get {due} {what}, not {total(tiles)}")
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
