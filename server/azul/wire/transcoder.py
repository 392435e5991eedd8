"""Turns a serialized message into JSON by its parts, and remembers the JSON of each part.

So an event or a state is encoded once, however many replies it goes into. Even a new state is
made mostly of boards, lines and factories that were encoded before.
"""

from collections.abc import Callable
from typing import Final, final

from mypy_extensions import i64

_MOST_REMEMBERED_BYTES: Final = 512 * 1024  # for each type of message
_BYTES_AN_ENTRY: Final = 150  # what Python adds to a remembered pair

# The kinds of value in the binary form, which share a number with the field's own.
_VARINT: Final = 0
_EIGHT_BYTES: Final = 1
_SIZED: Final = 2


@final
class Part:
    """A field that holds messages, which are encoded apart from the rest of their parent."""

    def __init__(self, key: bytes, repeated: bool, transcoder: "Transcoder") -> None:
        self.key, self.repeated, self.transcoder = key, repeated, transcoder


@final
class Transcoder:
    """For one type of message.

    `plain` makes the canonical JSON of such a message, with its default values. It is given only
    the fields that are not parts.
    """

    def __init__(self, plain: Callable[[bytes], bytes]) -> None:
        self._plain = plain
        self._parts: dict[int, Part] = {}
        self._remembered: dict[bytes, bytes] = {}
        self._remembered_bytes = 0

    def add_part(self, number: int, name: str, repeated: bool, inner: "Transcoder") -> None:
        self._parts[number << 3 | _SIZED] = Part(f'"{name}":'.encode(), repeated, inner)

    def encode(self, data: bytes) -> bytes:
        text = self._remembered.get(data)
        if text is not None:
            return text
        rest, parts = self.cut(data)
        if not parts:
            return self._remember(data, self._plain(data))
        for part, messages in parts.items():
            for index in range(len(messages)):
                messages[index] = part.transcoder.encode(messages[index])
        return self._remember(data, b"".join(self.pieces(rest, parts)))

    def cut(self, data: bytes) -> tuple[bytes, dict[Part, list[bytes]]]:
        """The fields that are not parts, and the messages in each part."""
        rest = b""
        parts: dict[Part, list[bytes]] = {}
        at: i64 = 0
        while at < len(data):
            start = at
            tag, at = _varint(data, at)
            size = _size_of_value(data, at, tag)
            if tag & 7 == _SIZED:
                at = _after_varint(data, at)
            at += size
            part = self._parts.get(tag)
            if part is None:
                rest += data[start:at]
            elif (messages := parts.get(part)) is None:
                parts[part] = [data[at - size : at]]
            elif part.repeated:
                messages.append(data[at - size : at])
            else:  # one message may come in several pieces, which protobuf merges
                messages[0] += data[at - size : at]
        return rest, parts

    def pieces(self, rest: bytes, parts: dict[Part, list[bytes]]) -> list[bytes]:
        """The message's JSON, to be joined.

        It takes what `cut` gave, with each part's messages replaced by their JSON.
        """
        plain = self.encode(rest)[:-1]
        for part in parts:
            if part.repeated:
                plain = _without(plain, part.key + b"[]")
        pieces = [plain]
        for part, texts in parts.items():
            if len(pieces) > 1 or plain != b"{":
                pieces.append(b",")
            pieces.append(part.key)
            if part.repeated:
                for index in range(len(texts)):
                    pieces.append(b"," if index else b"[")
                    pieces.append(texts[index])
                pieces.append(b"]")
            else:
                pieces.append(texts[0])
        pieces.append(b"}")
        return pieces

    def _remember(self, data: bytes, text: bytes) -> bytes:
        size = len(data) + len(text) + _BYTES_AN_ENTRY
        self._remembered_bytes += size
        if self._remembered_bytes > _MOST_REMEMBERED_BYTES:
            self._remembered.clear()
            self._remembered_bytes = size
        self._remembered[data] = text
        return text


def _without(text: bytes, member: bytes) -> bytes:
    """Takes a member and one comma out of an object that is not closed yet."""
    return text.replace(b"," + member, b"").replace(member + b",", b"").replace(member, b"")


def _size_of_value(data: bytes, at: i64, tag: i64) -> i64:
    """For a sized value, not counting the size that stands before it."""
    if tag & 7 == _SIZED:
        return _varint(data, at)[0]
    if tag & 7 == _VARINT:
        return _after_varint(data, at) - at
    return 8 if tag & 7 == _EIGHT_BYTES else 4


def _varint(data: bytes, at: i64) -> tuple[i64, i64]:
    """The tag or size that starts there, and where it ends. Each byte holds seven of its bits."""
    number: i64 = 0
    shift: i64 = 0
    while True:
        byte: i64 = data[at]
        number |= (byte & 127) << shift
        at += 1
        shift += 7
        if byte < 128:
            return number, at


def _after_varint(data: bytes, at: i64) -> i64:
    while data[at] > 127:
        at += 1
    return at + 1
