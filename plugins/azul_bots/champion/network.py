"""The champion's network, in 16-bit integers that the C compiler turns into vector instructions.

A position switches on some features. Their rows are summed and clamped, giving WIDTH numbers.
One of HEADS small layers, chosen by the stage of the round, turns those into points.

Each loop runs to a constant over arrays whose lengths were just checked, at offsets masked into
range. That lets the compiler drop every bounds check, without which it vectorizes nothing.
setup.py names the three hottest functions, to compile them for AVX2 as well.
"""

import struct
import sys
import zlib
from array import array
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i16, i32, i64

FEATURES: Final = 5376
ROWS: Final = 8192  # in memory the rows are padded to a power of two, for masking
WIDTH: Final = 64
HEADS: Final = 16
UNITS: Final = 16
SUMS: Final = 8192  # how many sums of rows a caller keeps, side by side in one array

POINT: Final = 64  # values are in 64ths of a point
ROW_SCALE: Final = 256  # a row holds weights from -1 to 1
CLAMP: Final = 1023
CLAMP_SHIFT: Final = 5  # stretches a clamped sum over 15 bits
OUTPUT_SHIFT: Final = 16

MAGIC: Final = b"azul-net 2\n"
ROWS_SIZE: Final = ROWS * WIDTH
LAYER_SIZE: Final = HEADS * UNITS * WIDTH
# For each head: the units' biases, their weights in the output, and the output's bias.
TAIL: Final = 2 * UNITS + 1


@final
class Network:
    """Weights from a file: MAGIC, then deflated little-endian rows, layers and tails."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(MAGIC):
            raise ValueError("not a weights file of this version")
        body = zlib.decompress(data[len(MAGIC) :])
        rows_end = 2 * FEATURES * WIDTH
        split = rows_end + 2 * LAYER_SIZE
        shorts = array("h", body[:rows_end].ljust(2 * ROWS_SIZE, b"\0") + body[rows_end:split])
        if sys.byteorder == "big":
            shorts.byteswap()
        self.rows: Final = vec[i16](shorts[:ROWS_SIZE])
        self.layers: Final = vec[i16](shorts[ROWS_SIZE:])
        self.tails: Final = vec[i64](struct.unpack(f"<{HEADS * TAIL}q", body[split:]))

    def sum_rows(self, features: vec[i64], count: i64, work: vec[i16]) -> None:
        """Set `work` to the sum of the first `count` features' rows; `count` is a multiple of 5."""
        if len(work) != WIDTH:
            raise ValueError
        for i in range(i64(WIDTH)):
            work[i] = 0
        for i in range(i64(0), count, 5):
            five = features[i] | features[i + 1] << 12 | features[i + 2] << 24
            add_rows(work, self.rows, 0, five | features[i + 3] << 36 | features[i + 4] << 48)

    def output(self, head: i64, work: vec[i16]) -> i64:
        """The value of a summed first layer, which is overwritten."""
        layers = self.layers
        tails = self.tails
        if len(work) != WIDTH or len(layers) != LAYER_SIZE or len(tails) != HEADS * TAIL:
            raise ValueError
        for i in range(i64(WIDTH)):
            x = work[i]
            x = x if x > 0 else i16(0)
            x = x if x < CLAMP else i16(CLAMP)
            work[i] = x << CLAMP_SHIFT
        head &= HEADS - 1
        value = tails[head * TAIL + 2 * UNITS]
        for unit in range(i64(UNITS)):
            start = (head * UNITS + unit) * WIDTH
            # Keeping each product's high half is one instruction on every processor.
            total: i16 = 0
            for i in range(i64(WIDTH)):
                total += i16((i32(work[i]) * i32(layers[start + i])) >> 16)
            level = i64(total) + tails[head * TAIL + unit]
            value += (level & ~(level >> 63)) * tails[head * TAIL + UNITS + unit]
        return value >> OUTPUT_SHIFT


def add_rows(work: vec[i16], rows: vec[i16], first: i64, five: i64) -> None:
    """Add five rows. Their distances from row `first` are packed 12 bits each."""
    if len(work) != WIDTH or len(rows) != ROWS_SIZE:
        raise ValueError
    a = (first + (five & 4095) & ROWS - 1) * WIDTH
    b = (first + (five >> 12 & 4095) & ROWS - 1) * WIDTH
    c = (first + (five >> 24 & 4095) & ROWS - 1) * WIDTH
    d = (first + (five >> 36 & 4095) & ROWS - 1) * WIDTH
    e = (first + (five >> 48 & 4095) & ROWS - 1) * WIDTH
    for i in range(i64(WIDTH)):
        work[i] += rows[a + i] + rows[b + i] + rows[c + i] + rows[d + i] + rows[e + i]


def keep_sum(work: vec[i16], sums: vec[i16], slot: i64) -> None:
    if len(work) != WIDTH or len(sums) != SUMS * WIDTH:
        raise ValueError
    start = (slot & (SUMS - 1)) * WIDTH
    for i in range(i64(WIDTH)):
        sums[start + i] = work[i]


def load_sum(work: vec[i16], sums: vec[i16], slot: i64) -> None:
    if len(work) != WIDTH or len(sums) != SUMS * WIDTH:
        raise ValueError
    start = (slot & (SUMS - 1)) * WIDTH
    for i in range(i64(WIDTH)):
        work[i] = sums[start + i]
