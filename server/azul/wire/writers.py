"""Writes a message field by field, in protobuf's binary form or as its canonical JSON.

A server builds a turn and an event for every move. Making their 150 submessages as protobuf objects
would cost more than the rest of the move, so compiled code writes the bytes directly. Each call
names its field twice: by number for the binary form, and by its JSON name. The tests in tests/wire
hold both forms against the contract.
"""

from typing import Final, final

from librt.strings import BytesWriter, write_f64_le
from mypy_extensions import i64, u8

# The kinds of value in the binary form, which share a byte with the field's number.
_VARINT: Final = 0
_DOUBLE: Final = 1
_SIZED: Final = 2

_COMMA: Final[u8] = 0x2C
_COLOR_NAMES: Final = [
    b"COLOR_UNSPECIFIED",
    b"COLOR_BLUE",
    b"COLOR_YELLOW",
    b"COLOR_RED",
    b"COLOR_BLACK",
    b"COLOR_WHITE",
]


class Writer:
    """Field numbers are below 16, and numbers are never negative. A list's item has no name."""

    def __init__(self) -> None:
        self._bytes = BytesWriter()

    def finish(self) -> bytes:
        """The message that the fields make."""
        raise NotImplementedError

    def number(self, field: i64, name: bytes, value: i64) -> None:
        raise NotImplementedError

    def double(self, field: i64, name: bytes, value: float) -> None:
        raise NotImplementedError

    def flag(self, field: i64, name: bytes, value: bool) -> None:
        raise NotImplementedError

    def enum(self, field: i64, name: bytes, value: i64, names: list[bytes]) -> None:
        """`names` lists the enum's values in the order of their numbers."""
        raise NotImplementedError

    def color(self, field: i64, name: bytes, value: i64) -> None:
        self.enum(field, name, value, _COLOR_NAMES)

    def begin_tiles(self, field: i64, name: bytes) -> i64:
        """Opens a repeated `Color`. Add each with `tile`, and pass the result to `end_tiles`."""
        raise NotImplementedError

    def tile(self, color: i64) -> None:
        raise NotImplementedError

    def end_tiles(self, start: i64) -> None:
        raise NotImplementedError

    def item(self, field: i64, binary: bytes, json: bytes) -> None:
        """A list's item that was written ahead of time, in both forms."""
        raise NotImplementedError

    def text(self, field: i64, name: bytes, value: str) -> None:
        """For the game's notation and a match's id only, in which JSON has nothing to escape."""
        raise NotImplementedError

    def numbers(self, field: i64, name: bytes, values: tuple[int, ...]) -> None:
        raise NotImplementedError

    def begin(self, field: i64, name: bytes) -> i64:
        """Opens a submessage. Pass the result to `end`."""
        raise NotImplementedError

    def end(self, start: i64) -> None:
        raise NotImplementedError

    def begin_list(self, name: bytes) -> None:
        """Opens a repeated field, which the binary form does not mark."""

    def end_list(self) -> None:
        pass


@final
class BinaryWriter(Writer):
    """Leaves out a number, flag or enum that is zero, as protobuf does."""

    def finish(self) -> bytes:
        return self._bytes.getvalue()

    def number(self, field: i64, name: bytes, value: i64) -> None:
        if value:
            self._bytes.append(u8(field << 3 | _VARINT))
            self._varint(value)

    def double(self, field: i64, name: bytes, value: float) -> None:
        self._bytes.append(u8(field << 3 | _DOUBLE))
        write_f64_le(self._bytes, value)

    def flag(self, field: i64, name: bytes, value: bool) -> None:
        self.number(field, name, 1 if value else 0)

    def enum(self, field: i64, name: bytes, value: i64, names: list[bytes]) -> None:
        self.number(field, name, value)

    def begin_tiles(self, field: i64, name: bytes) -> i64:
        return self.begin(field, name)

    def tile(self, color: i64) -> None:
        self._bytes.append(u8(color))

    def end_tiles(self, start: i64) -> None:
        if len(self._bytes) > start:
            self.end(start)
        else:
            self._bytes.truncate(start - 2)

    def item(self, field: i64, binary: bytes, json: bytes) -> None:
        self.serialized(field, binary)

    def text(self, field: i64, name: bytes, value: str) -> None:
        self.serialized(field, value.encode())

    def numbers(self, field: i64, name: bytes, values: tuple[int, ...]) -> None:
        packed = self.begin(field, name)
        for value in values:
            self._varint(value)
        self.end(packed)

    def serialized(self, field: i64, message: bytes) -> None:
        """A submessage that is in binary already."""
        self._bytes.append(u8(field << 3 | _SIZED))
        self._varint(len(message))
        self._bytes.write(message)

    def begin(self, field: i64, name: bytes) -> i64:
        self._bytes.append(u8(field << 3 | _SIZED))
        self._bytes.append(0)  # the length, which `end` fills in
        return len(self._bytes)

    def end(self, start: i64) -> None:
        length = len(self._bytes) - start
        if length < 128:
            self._bytes[start - 1] = u8(length)
        else:  # the length needs more than its one byte, so the submessage moves back
            message = self._bytes.getvalue()[start:]
            self._bytes.truncate(start - 1)
            self._varint(length)
            self._bytes.write(message)

    def _varint(self, value: i64) -> None:
        while value >= 128:
            self._bytes.append(u8(value & 127 | 128))
            value >>= 7
        self._bytes.append(u8(value))


@final
class JsonWriter(Writer):
    """Prints default values too. A comma follows each value, and a closing bracket replaces it."""

    def __init__(self) -> None:
        super().__init__()
        self._bytes.write(b"{")

    def finish(self) -> bytes:
        self._close(b"}")
        return self._bytes.getvalue()

    def number(self, field: i64, name: bytes, value: i64) -> None:
        self._name(name)
        self._digits(value)
        self._bytes.append(_COMMA)

    def double(self, field: i64, name: bytes, value: float) -> None:
        self._name(name)
        self._bytes.write(repr(float(value)).encode())
        self._bytes.append(_COMMA)

    def flag(self, field: i64, name: bytes, value: bool) -> None:
        self._name(name)
        self._bytes.write(b"true," if value else b"false,")

    def enum(self, field: i64, name: bytes, value: i64, names: list[bytes]) -> None:
        self._name(name)
        self._quoted(names[value])

    def begin_tiles(self, field: i64, name: bytes) -> i64:
        self.begin_list(name)
        return 0

    def tile(self, color: i64) -> None:
        self._quoted(_COLOR_NAMES[color])

    def end_tiles(self, start: i64) -> None:
        self.end_list()

    def item(self, field: i64, binary: bytes, json: bytes) -> None:
        self._bytes.write(json)
        self._bytes.append(_COMMA)

    def text(self, field: i64, name: bytes, value: str) -> None:
        self._name(name)
        self._quoted(value.encode())

    def numbers(self, field: i64, name: bytes, values: tuple[int, ...]) -> None:
        self.begin_list(name)
        for value in values:
            self.number(field, b"", value)
        self.end_list()

    def begin(self, field: i64, name: bytes) -> i64:
        self._name(name)
        self._bytes.write(b"{")
        return 0

    def end(self, start: i64) -> None:
        self._close(b"},")

    def begin_list(self, name: bytes) -> None:
        self._name(name)
        self._bytes.write(b"[")

    def end_list(self) -> None:
        self._close(b"],")

    def _name(self, name: bytes) -> None:
        if name:
            self._bytes.write(b'"')
            self._bytes.write(name)
            self._bytes.write(b'":')

    def _quoted(self, text: bytes) -> None:
        self._bytes.write(b'"')
        self._bytes.write(text)
        self._bytes.write(b'",')

    def _digits(self, value: i64) -> None:
        if value >= 10:
            self._digits(value // 10)
        self._bytes.append(u8(ord("0") + value % 10))

    def _close(self, bracket: bytes) -> None:
        last = len(self._bytes) - 1
        if self._bytes[last] == _COMMA:
            self._bytes.truncate(last)
        self._bytes.write(bracket)
