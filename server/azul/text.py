"""Text as people save it, and names in any script."""

import math
import re
from collections.abc import Iterator
from typing import IO

LONGEST_NAME = 64

_ENCODINGS = [
    "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be", "cp1252"
]  # fmt: skip
_BLOCK_BYTES = 8192
# Programs wrap these around a name that is copied from them. Nobody typed them or can see them.
_PASTED_MARKS = re.compile("[\u202a-\u202d\u2066-\u2069\ufeff]")
# Controls, line separators, lone surrogates, the BOM, and what turns the text around it.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def decode_text(data: bytes) -> str:
    """Decodes UTF-8, UTF-16, UTF-32 or Windows-1252, without a BOM. Raises `UnicodeError`."""
    from charset_normalizer import from_bytes

    # No threshold: a record's tiles and moves look like noise to the library.
    readings = from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not readings:
        raise UnicodeError("this is not text in an encoding that we read: save it as UTF-8")
    # On a short text, such as `name = "€"`, the library may rank Windows-1252 above valid UTF-8.
    utf_8 = [r for r in readings if "utf_8" in r.could_be_from_charset and b"\0" not in data]
    return str((utf_8 or readings)[0])


def decode_stream(file: IO[bytes]) -> Iterator[str]:
    """`decode_text` for a file of any size, a block at a time."""
    pending = b""
    while chunk := file.read(_BLOCK_BYTES):
        pending += chunk
        if len(pending) >= 2 * _BLOCK_BYTES:  # so that the last block is not too short to judge
            # In each encoding, a character starts where two ASCII bytes start at a multiple of 4.
            places = range(_BLOCK_BYTES, 0, -4)
            cut = next((at for at in places if pending[at : at + 2].isascii()), _BLOCK_BYTES)
            yield decode_text(pending[:cut])
            pending = pending[cut:]
    yield decode_text(pending)


def check_name(name: str) -> str:
    """Returns a player's name without pasted direction marks, or raises `ValueError`."""
    if not name.isascii():
        name = _PASTED_MARKS.sub("", name)
    if not name.strip():
        raise ValueError("a name cannot be empty")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"a name has at most {LONGEST_NAME} characters")
    if found := _UNSAFE.search(name):
        raise ValueError(f"a name cannot hold the control character {found.group()!a}")
    return name


def repair_name(name: str) -> str:
    """The nearest name that `check_name` takes, for one that comes from a file's name or the like.

    It is empty if nothing is left.
    """
    return _UNSAFE.sub(" ", _PASTED_MARKS.sub("", name)).strip()[:LONGEST_NAME].strip()


def legible(text: str) -> str:
    """Escapes what could drive a terminal or turn the text around, and keeps every name whole."""
    return _UNSAFE.sub(lambda found: repr(found[0])[1:-1], text)
