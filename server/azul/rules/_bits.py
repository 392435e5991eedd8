"""The packed layouts that the kernel computes with, and arithmetic on them.

One integer often holds five fields of 12 bits, called lanes. There is a lane for each color, and
blue's is lowest. A lane holds a count of tiles (in the bag, lid, center or floor), or a mask (of
sources, lines or columns). Adding two such integers adds five counts at once, and multiplying by
EACH turns counts into running totals. A comment that starts with "Lanes:" marks such an integer.

Sources are factories 0 to 8, and CENTER. Destinations are lines 0 to 4, and FLOOR.

A wall is 25 bits, bit `5 * row + column`.

Random play would mispredict most branches, so the kernel often computes with masks instead. In
particular, `x >> 63` is all ones if x is negative and else 0, so `a & x >> 63` is a or 0.

`i64` wraps around when compiled and grows when interpreted, so whatever can overflow is masked.
Other masks that seem to do nothing, such as `& 63` on a shift, let the C compiler drop a check.
"""

import operator
from typing import Final, SupportsIndex

from mypy_extensions import i64

LANE: Final = 12
LANE_MASK: Final = 0xFFF
EACH: Final = 0x001_001_001_001_001
ALL_LANES: Final = EACH * LANE_MASK

CENTER: Final = 9
FLOOR: Final = 5
FLOOR_SPACES: Final = 7

WHOLE_WALL: Final = (1 << 25) - 1
FIRST_COLUMN: Final = 0b00001_00001_00001_00001_00001

LETTERS: Final = "BYRKW"
COLOR_NAMES: Final = ("blue", "yellow", "red", "black", "white")


def _run_length(mask: int, at: int) -> int:
    low = high = at
    while low > 0 and mask >> (low - 1) & 1:
        low -= 1
    while mask >> (high + 1) & 1:
        high += 1
    return high - low + 1


def _set_bits(mask: int) -> bytes:
    return bytes([bit for bit in range(10) if mask >> bit & 1]).ljust(16, b"\0")


# Two tables: the answers of `run_length` by `mask << 3 | at`, and of `nth_bit` by `mask << 4 | n`.
_RUNS: Final = bytes([_run_length(entry >> 3, entry & 7) for entry in range(256)])
NTH_BITS: Final = b"".join([_set_bits(mask) for mask in range(1024)])
# The powers of 2 up to 2**35 all leave different remainders when they are divided by 37.
_BIT_BY_REMAINDER: Final = bytes(
    [next((bit for bit in range(36) if (1 << bit) % 37 == rest), 0) for rest in range(37)]
)


def as_int(number: SupportsIndex) -> int:
    """Any integer, such as one of numpy's, as the `int` that compiled code insists on."""
    return number if isinstance(number, int) else operator.index(number)


def lowest_bit(wall: i64) -> i64:
    """Where the lowest set bit of a wall is."""
    return _BIT_BY_REMAINDER[(wall & -wall & WHOLE_WALL) % 37]


def run_length(mask: i64, at: i64) -> i64:
    """The length of the unbroken run through bit `at` of a row or column, counting that bit."""
    return _RUNS[(mask & 31) << 3 | at & 7]


def column_of(wall: i64, column: i64) -> i64:
    """A wall's column as five bits. The multiplication moves those bits next to each other."""
    return (wall >> (column & 7) & FIRST_COLUMN) * 0x11111 >> 16 & 31


def tile_points(wall: i64, row: i64, column: i64) -> i64:
    """What a tile scores on this space."""
    across: i64 = _RUNS[(wall >> (5 * row & 63) & 31) << 3 | column & 7]
    down: i64 = _RUNS[column_of(wall, column) << 3 | row & 7]
    # The tile counts twice only if both runs are longer than 1.
    return across + down + (((across - 2) | (down - 2)) >> 63)


def nth_bit(mask: i64, n: i64) -> i64:
    """Where the n-th lowest set bit of a 10-bit mask is."""
    return NTH_BITS[(mask & 1023) << 4 | n & 15]


def lane(lanes: i64, color: i64) -> i64:
    return lanes >> (LANE * color & 63) & LANE_MASK


def in_lane(value: i64, color: i64) -> i64:
    return value << (LANE * color & 63)


def center_bits(center: i64) -> i64:
    """Lanes: the bit CENTER, set for each color that the center holds.

    That bit is worth 512, so adding 511 to a count sets it unless the count is 0.
    """
    return (center + EACH * 511) & EACH << CENTER


def running_totals(counts: i64) -> i64:
    """Lanes: each color's count, plus the counts of the colors before it."""
    return counts * EACH & ALL_LANES


def total(counts: i64) -> i64:
    """The sum of the five lanes."""
    return counts * EACH >> 4 * LANE & LANE_MASK


def lanes_above(totals: i64, pick: i64) -> i64:
    """A 1 in each lane whose running total exceeds `pick`: the picked color and all after it."""
    return (totals + (0x7FF - pick) * EACH) >> 11 & EACH


def count_bits(masks: i64) -> i64:
    """Replace each lane by the number of bits set in it."""
    pairs = masks - (masks >> 1 & EACH * 0x555)
    nibbles = (pairs & EACH * 0x333) + (pairs >> 2 & EACH * 0x333)
    return (nibbles + (nibbles >> 4) + (nibbles >> 8)) & EACH * 0xF


def count_six_bits(masks: i64) -> i64:
    """`count_bits` in fewer steps, for masks of destinations."""
    triples = masks - (masks >> 1 & EACH * 0o33) - (masks >> 2 & EACH * 0o11)
    return (triples + (triples >> 3)) & EACH * 7


def multiply(counts: i64, factors: i64) -> i64:
    """Multiply lane by lane, for counts below 16 and factors below 8."""
    return (
        (counts & (factors & EACH) * 15)
        + (counts & (factors >> 1 & EACH) * 15) * 2
        + (counts & (factors >> 2 & EACH) * 15) * 4
    )


def smaller(a: i64, b: i64) -> i64:
    """`min` of two counts without a branch, which random play would mispredict."""
    return b + ((a - b) & (a - b) >> 63) & 0xFFFF


def letters(counts: i64) -> str:
    """Counts by color as tiles: `BBR`."""
    text = ""
    color: i64 = 0
    while counts and color < 5:
        if counts & LANE_MASK:
            text += LETTERS[color] * int(counts & LANE_MASK)
        counts >>= LANE
        color += 1
    return text


def parse_letters(text: str) -> i64:
    """Tiles as counts by color, in any order and letter case; `-` is no tile."""
    if len(text) > 100:
        raise ValueError("there are only 100 tiles")
    counts: i64 = 0
    one: i64 = 1
    if text != "-":
        for letter in text:
            counts += one << LANE * parse_color(letter)
    return counts


def parse_color(letter: str) -> i64:
    color: i64 = "BYRKWbyrkw".find(letter)
    if color < 0:
        raise ValueError(f"{letter!r} is not a color: use B, Y, R, K (black) or W")
    return color % 5


def unpack(counts: i64) -> tuple[int, ...]:
    return (lane(counts, 0), lane(counts, 1), lane(counts, 2), lane(counts, 3), lane(counts, 4))
