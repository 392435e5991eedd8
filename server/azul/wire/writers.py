"""Writes a message field by field, in protobuf's binary form or as its canonical JSON.

A server builds a turn and an event for every move. Making their 150 submessages as protobuf objects
would cost more than the rest of the move, as bench/wire.py shows, so compiled code
writes the bytes directly. Every field's number and JSON name come from the contract.
"""

from typing import Any, Final, final

from librt.strings import BytesWriter, write_f64_le
from mypy_extensions import i64, u8

# The kinds of value in the binary form, which share a number with the field's own.
_VARINT: Final = 0
_DOUBLE: Final = 1
_SIZED: Final = 2

_COMMA: Final[u8] = 0x2C


@final
class Field:
    """What the writers need of a field's descriptor."""

    def __init__(self, descriptor: Any) -> None:
        self.number: Final[i64] = descriptor.number
        self.key: Final[bytes] = f'"{descriptor.json_name}":'.encode()
        values = descriptor.enum_type.values if descriptor.enum_type else []
        # Our enums are numbered from 0 with no gap.
        self.names: Final[list[bytes]] = [
            f'"{value.name}",'.encode() for value in sorted(values, key=lambda it: it.number)
        ]


def fields_of(message_type: Any) -> dict[str, Field]:
    return {field.name: Field(field) for field in message_type.DESCRIPTOR.fields}


class Writer:
    """Numbers are never negative."""

    def __init__(self) -> None:
        self._bytes = BytesWriter()

    def finish(self) -> bytes:
        """The message that the fields make."""
        raise NotImplementedError

    def number(self, field: Field, value: i64) -> None:
        raise NotImplementedError

    def double(self, field: Field, value: float) -> None:
        raise NotImplementedError

    def flag(self, field: Field, value: bool) -> None:
        raise NotImplementedError

    def enum(self, field: Field, value: i64) -> None:
        raise NotImplementedError

    def begin_tiles(self, field: Field) -> i64:
        """Opens a repeated `Color`. Add each with `tile`, and pass the result to `end_tiles`."""
        raise NotImplementedError

    def tile(self, field: Field, color: i64) -> None:
        raise NotImplementedError

    def end_tiles(self, start: i64) -> None:
        raise NotImplementedError

    def item(self, field: Field, binary: bytes, json: bytes) -> None:
        """A list's item that was written ahead of time, in both forms."""
        raise NotImplementedError

    def text(self, field: Field, value: str) -> None:
        """For the game's notation and a match's id only, in which JSON has nothing to escape."""
        raise NotImplementedError

    def numbers(self, field: Field, values: tuple[int, ...]) -> None:
        raise NotImplementedError

    def begin(self, field: Field) -> i64:
        """Opens a submessage. Pass the result to `end`."""
        raise NotImplementedError

    def begin_item(self, field: Field) -> i64:
        """`begin`, for a list's item."""
        raise NotImplementedError

    def end(self, start: i64) -> None:
        raise NotImplementedError

    def begin_list(self, field: Field) -> None:
        """Opens a repeated field, which the binary form does not mark."""

    def end_list(self) -> None:
        pass


@final
class BinaryWriter(Writer):
    """Leaves out a number, flag or enum that is zero, as protobuf does."""

    def finish(self) -> bytes:
        return self._bytes.getvalue()

    def number(self, field: Field, value: i64) -> None:
        if value:
            self._varint(field.number << 3 | _VARINT)
            self._varint(value)

    def double(self, field: Field, value: float) -> None:
        self._varint(field.number << 3 | _DOUBLE)
        write_f64_le(self._bytes, value)

    def flag(self, field: Field, value: bool) -> None:
        self.number(field, 1 if value else 0)

    def enum(self, field: Field, value: i64) -> None:
        self.number(field, value)

    def begin_tiles(self, field: Field) -> i64:
        return self.begin(field)

    def tile(self, field: Field, color: i64) -> None:
        self._bytes.append(u8(color))

    def end_tiles(self, start: i64) -> None:
        if len(self._bytes) > start:
            self.end(start)
        else:  # a field of tiles has a number below 16, so it was opened with two bytes
            self._bytes.truncate(start - 2)

    def item(self, field: Field, binary: bytes, json: bytes) -> None:
        self.serialized(field.number, binary)

    def text(self, field: Field, value: str) -> None:
        self.serialized(field.number, value.encode())

    def numbers(self, field: Field, values: tuple[int, ...]) -> None:
        packed = self.begin(field)
        for value in values:
            self._varint(value)
        self.end(packed)

    def serialized(self, number: i64, message: bytes) -> None:
        """A submessage that is in binary already, as the field with this number."""
        self._varint(number << 3 | _SIZED)
        self._varint(len(message))
        self._bytes.write(message)

    def begin(self, field: Field) -> i64:
        self._varint(field.number << 3 | _SIZED)
        self._bytes.append(0)  # the length, which `end` fills in
        return len(self._bytes)

    def begin_item(self, field: Field) -> i64:
        return self.begin(field)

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

    def number(self, field: Field, value: i64) -> None:
        self._bytes.write(field.key)
        self._digits(value)
        self._bytes.append(_COMMA)

    def double(self, field: Field, value: float) -> None:
        self._bytes.write(field.key)
        self._bytes.write(repr(float(value)).encode())
        self._bytes.append(_COMMA)

    def flag(self, field: Field, value: bool) -> None:
        self._bytes.write(field.key)
        self._bytes.write(b"true," if value else b"false,")

    def enum(self, field: Field, value: i64) -> None:
        self._bytes.write(field.key)
        self._bytes.write(field.names[value])

    def begin_tiles(self, field: Field) -> i64:
        self.begin_list(field)
        return 0

    def tile(self, field: Field, color: i64) -> None:
        self._bytes.write(field.names[color])

    def end_tiles(self, start: i64) -> None:
        self.end_list()

    def item(self, field: Field, binary: bytes, json: bytes) -> None:
        self._bytes.write(json)
        self._bytes.append(_COMMA)

    def text(self, field: Field, value: str) -> None:
        self._bytes.write(field.key)
        self._bytes.write(b'"')
        self._bytes.write(value.encode())
        self._bytes.write(b'",')

    def numbers(self, field: Field, values: tuple[int, ...]) -> None:
        self.begin_list(field)
        for value in values:
            self._digits(value)
            self._bytes.append(_COMMA)
        self.end_list()

    def begin(self, field: Field) -> i64:
        self._bytes.write(field.key)
        return self.begin_item(field)

    def begin_item(self, field: Field) -> i64:
        self._bytes.write(b"{")
        return 0

    def end(self, start: i64) -> None:
        self._close(b"},")

    def begin_list(self, field: Field) -> None:
        self._bytes.write(field.key)
        self._bytes.write(b"[")

    def end_list(self) -> None:
        self._close(b"],")

    def _digits(self, value: i64) -> None:
        if value >= 10:
            self._digits(value // 10)
        self._bytes.append(u8(ord("0") + value % 10))

    def _close(self, bracket: bytes) -> None:
        last = len(self._bytes) - 1
        if self._bytes[last] == _COMMA:
            self._bytes.truncate(last)
        self._bytes.write(bracket)
