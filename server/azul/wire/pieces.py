"""Tools to serialize a message by joining cached pieces.

A server builds a state and an event for every move, and making some 150 submessages from Python
would cost more than the rest of the move. Serialized messages merge by concatenation.
"""

from collections.abc import Callable
from typing import TypeVar

_Key = TypeVar("_Key")


class Pieces(dict[_Key, bytes]):
    """A cache whose hits run no Python. It starts over when it is full."""

    def __init__(self, make: Callable[[_Key], bytes], most: int = 8192) -> None:
        self._make, self._most = make, most

    def __missing__(self, key: _Key) -> bytes:
        if len(self) >= self._most:
            self.clear()
        piece = self[key] = self._make(key)
        return piece


def _varint(number: int) -> bytes:
    if number < 128:
        return bytes((number,))
    return bytes((number & 127 | 128,)) + _varint(number >> 7)


def _heads(number: int) -> Pieces[int]:
    return Pieces(lambda length: _varint(number << 3 | 2) + _varint(length))


_HEADS = [_heads(number) for number in range(16)]


def field(number: int, body: bytes) -> bytes:
    """A serialized message or text as the field with this number, which is below 16."""
    return _HEADS[number][len(body)] + body
