"""The two sources of chance: SHA-256 for real deals, and a fast generator for imagined ones."""

import os
from importlib import import_module
from importlib.util import find_spec
from typing import Final, SupportsIndex, final

from librt.strings import read_i32_be
from mypy_extensions import i32, i64, mypyc_attr

from azul.rules._bits import as_int

SECRET_BYTES: Final = 32

# On one short block, CPython's built-in SHA-256 takes half the time of hashlib's OpenSSL.
_SHA_MODULES: Final = [name for name in ("_sha2", "_sha256", "hashlib") if find_spec(name)]
_SHA256: Final = import_module(_SHA_MODULES[0]).sha256

# The fast generator is linear congruential, modulo 2**63. Its top bits are read as a fraction;
# multiplying that by n leaves a choice below n in the whole part, and a fraction to use again.
FRACTION_BITS: Final = 48
FRACTION: Final = (1 << FRACTION_BITS) - 1
_LOW_63: Final = 0x7FFF_FFFF_FFFF_FFFF


def advance(generator: i64) -> i64:
    return (generator * 2806196910506780709 + 1) & _LOW_63


def fraction(generator: i64) -> i64:
    return generator >> 63 - FRACTION_BITS


def mix(value: i64) -> i64:
    """Scramble 63 bits one to one, so that neighboring seeds and positions end up unrelated."""
    value &= _LOW_63
    value = (value ^ value >> 30) * 0x3F58476D1CE4E5B9 & _LOW_63
    value = (value ^ value >> 27) * 0x14D049BB133111EB & _LOW_63
    return value ^ value >> 31


def generator_from(number: SupportsIndex) -> i64:
    """The fast generator's state for any integer."""
    seed = as_int(number)
    state: i64 = 0
    while not -(1 << 61) <= seed < 1 << 61:
        low: i64 = seed & (1 << 61) - 1
        state = advance(mix(state ^ low))
        seed >>= 61
    rest: i64 = seed
    return advance(mix(advance(state ^ rest)))


def _sha256(data: bytes) -> bytes:
    digest: bytes = _SHA256(data).digest()
    return digest


def new_secret() -> bytes:
    """A secret that nobody can guess."""
    return os.urandom(SECRET_BYTES)


def secret_from_seed(seed: SupportsIndex) -> bytes:
    """The secret that a small seed stands for."""
    number = as_int(seed)
    if not 0 <= number < 1 << 64:
        raise ValueError("a seed must be from 0 to 2**64 - 1")
    return _sha256(b"azul/seed" + number.to_bytes(8, "big"))


def check_secret(secret: bytes) -> bytes:
    if len(secret) != SECRET_BYTES:
        raise ValueError(f"a secret has {SECRET_BYTES} bytes, not {len(secret)}")
    return secret


def secret_hash(secret: bytes) -> bytes:
    """The commitment that a referee publishes before the game."""
    return _sha256(check_secret(secret))


def bot_seed(secret: bytes, seat: SupportsIndex) -> int:
    """A seat's own random seed, below 2**53, from which the secret cannot be worked out."""
    number = as_int(seat)
    if not 0 <= number < 4:
        raise ValueError(f"a seat is from 0 to 3, not {seat}")
    digest = _sha256(b"azul/bot" + check_secret(secret) + number.to_bytes(4, "big"))
    return int.from_bytes(digest[:8], "big") >> 11


@final
@mypyc_attr(acyclic=True)
class DealStream:
    """The numbers that decide one round's deal. docs/playing/records.md is the specification."""

    def __init__(self, label: bytes, secret: bytes, round: int) -> None:
        self.prefix = label + secret + round.to_bytes(4, "big")
        self.blocks = 0
        self.block = b""
        self.at: i64 = 32

    def below(self, n: i64) -> i64:
        """An unbiased number from 0 to n - 1, for n up to 100."""
        while True:
            if self.at == 32:
                self.block = _sha256(self.prefix + self.blocks.to_bytes(4, "big"))
                self.blocks += 1
                self.at = 0
            word = i64(read_i32_be(self.block, self.at)) & 0xFFFF_FFFF
            self.at += 4
            # `word % n` in two halves, since a 64-bit division is slow on many processors.
            high = i32(word >> 16) % i32(n)
            pick = i64((high << 16 | i32(word & 0xFFFF)) % i32(n))
            if word - pick + n <= 1 << 32:  # else the word is in the last, partial run of n
                return pick
