"""A game's public facts, packed into integers (see `_bits`), and the take that changes them."""

from typing import Final, final

from mypy_extensions import i64, mypyc_attr

from azul.rules._bits import CENTER, EACH, FLOOR, FLOOR_SPACES, center_bits, in_lane, lane, smaller
from azul.rules._chance import mix
from azul.rules._options import Rules
from azul.rules._rulebook import FORCED_FLOOR, TO_BAG, Rulebook, rulebook_for
from azul.rules._tableau import Tableau

DEAL: Final = 0
DRAFT: Final = 1
TILING: Final = 2
OVER: Final = 3
SPLITTING: Final = 4

_NO_SEAT: Final = Tableau()


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class State:
    def __init__(self, players: i64, book: Rulebook) -> None:
        self.players = players
        self.book = book
        self.options: i64 = book.options  # read at every move
        self.phase: i64 = DEAL
        self.round: i64 = 1
        self.seat: i64 = 0
        self.starter: i64 = 0
        self.marker: i64 = 1  # 1 while it lies in the center
        # Lanes: a bit for each factory. A factory has 0 to 9 tiles of a color, and these four
        # integers hold the four binary digits of that number.
        self.ones: i64 = 0
        self.twos: i64 = 0
        self.fours: i64 = 0
        self.eights: i64 = 0
        self.center: i64 = 0
        self.bag: i64 = EACH * 20
        self.lid: i64 = 0
        # See `_specials`. Each factory's kind as a hex digit, the first factory lowest; the seat
        # that holds the shield, or -1; and what lies on the shield.
        self.specials: i64 = 0
        self.holder: i64 = -1
        self.caught: i64 = 0
        # The seats' boards. Four attributes are quicker to copy and to reach than a list.
        self.first = Tableau()
        self.second = Tableau()
        self.third = Tableau() if players > 2 else _NO_SEAT
        self.fourth = Tableau() if players > 3 else _NO_SEAT

    def copy(self) -> "State":
        twin = State(self.players, self.book)
        twin.copy_from(self)
        return twin

    def copy_from(self, other: "State") -> None:
        """Become `other`, which has as many players."""
        self.options = other.options
        self.book = other.book
        self.phase = other.phase
        self.round = other.round
        self.seat = other.seat
        self.starter = other.starter
        self.marker = other.marker
        self.ones = other.ones
        self.twos = other.twos
        self.fours = other.fours
        self.eights = other.eights
        self.center = other.center
        self.bag = other.bag
        self.lid = other.lid
        self.specials = other.specials
        self.holder = other.holder
        self.caught = other.caught
        self.first.copy_from(other.first)
        self.second.copy_from(other.second)
        if self.players > 2:
            self.third.copy_from(other.third)
        if self.players > 3:
            self.fourth.copy_from(other.fourth)

    def board(self, seat: i64) -> Tableau:
        if seat == 0:
            return self.first
        if seat == 1:
            return self.second
        return self.third if seat == 2 else self.fourth

    def seat_after(self, seat: i64) -> i64:
        return (seat + 1) & (seat + 1 - self.players) >> 63 & 3

    def seat_from_starter(self, turn: i64) -> i64:
        seat = self.starter + turn - self.players
        return seat + (self.players & seat >> 63) & 3

    def factory_count(self) -> i64:
        return 2 * self.players + 1

    def factory(self, factory: i64) -> i64:
        """Lanes: a factory's tiles."""
        factory &= 15
        return (
            (self.ones >> factory & EACH)
            + (self.twos >> factory & EACH) * 2
            + (self.fours >> factory & EACH) * 4
            + (self.eights >> factory & EACH) * 8
        )

    def tiles(self, source: i64) -> i64:
        """Lanes: a source's tiles."""
        return self.factory(source) | self.center & (CENTER - 1 - source) >> 63

    def stock(self, factory: i64, tiles: i64) -> None:
        """Put the tiles of a deal on an empty factory."""
        factory &= 15
        self.ones |= (tiles & EACH) << factory
        self.twos |= (tiles >> 1 & EACH) << factory
        self.fours |= (tiles >> 2 & EACH) << factory

    def set_factory(self, factory: i64, tiles: i64) -> None:
        """Make a factory hold just these tiles, which may be more than a deal gives."""
        self.clear(factory)
        self.stock(factory, tiles)
        self.eights |= (tiles >> 3 & EACH) << (factory & 15)

    def clear(self, source: i64) -> None:
        """Take every tile off a factory. The center stays as it is."""
        others = ~(EACH << (source & 15))
        self.ones &= others
        self.twos &= others
        self.fours &= others
        self.eights &= others

    def special(self, source: i64) -> i64:
        return self.specials >> 4 * (source & 15) & 15

    def set_special(self, factory: i64, kind: i64) -> None:
        self.specials |= kind << 4 * (factory & 15)

    def sources(self) -> i64:
        """Lanes: the sources that hold each color."""
        return self.ones | self.twos | self.fours | self.eights | center_bits(self.center)

    def destinations(self, board: Tableau) -> i64:
        """Lanes: the destinations that take each color."""
        if self.options & FORCED_FLOOR:
            return board.accepts | ~(board.accepts + EACH * 31) & EACH << FLOOR
        return board.accepts | EACH << FLOOR

    def discard(self, tiles: i64) -> None:
        # Nothing is drawn before the round is scored, so the bag may have its tiles back at once.
        if self.options & TO_BAG:
            self.bag += tiles
        else:
            self.lid += tiles

    def take(self, board: Tableau, source: i64, color: i64, destination: i64) -> None:
        """Make a legal take for the seat to move, whose board is `board`, with no specials."""
        # Masks stand in for branches, which random play would mispredict.
        from_center = (CENTER - 1 - source) >> 63
        in_factory = self.factory(source)
        taken = lane(in_factory | self.center & from_center, color)
        self.center += in_factory - in_lane(taken, color)
        self.clear(source)
        board.spaces = smaller(board.spaces + self.claim_marker(from_center), FLOOR_SPACES)
        self.discard(in_lane(board.drop(color, board.fill(destination, color, taken)), color))
        self.seat = self.seat_after(self.seat)

    def claim_marker(self, from_center: i64) -> i64:
        """Returns 1 if the seat to move gets the marker. `from_center` is all ones or 0."""
        marker = self.marker & from_center & 1
        self.marker -= marker
        self.starter += (self.seat - self.starter) * marker
        return marker

    def has_marker(self, seat: i64) -> bool:
        return self.marker == 0 and self.starter == seat

    def key(self) -> i64:
        """A 63-bit hash of the position."""
        turn = self.seat | self.starter << 2 | self.marker << 4 | self.phase << 5 | self.round << 8
        key = mix(self.ones ^ mix(turn ^ self.book.key))
        if self.specials:
            key = mix(key ^ self.eights) ^ mix((self.specials * 8 + self.caught) * 8 + self.holder)
        key = mix(key ^ self.twos) ^ mix(self.fours ^ mix(self.center ^ mix(self.bag) ^ 1))
        for seat in range(self.players):
            board = self.board(seat)
            lines = board.rooms | board.colors << 20 | board.score << 40
            wall = mix(board.wall | board.white << 25) ^ board.paint
            key = mix(key ^ lines) ^ mix(mix(wall) ^ board.floor)
        return key


def new_state(players: int, rules: Rules) -> State:
    """A game before its first deal."""
    if not 2 <= players <= 4:
        raise ValueError(f"a game has 2, 3 or 4 players, not {players}")
    return State(players, rulebook_for(rules))
