"""Turns messages into JSON and back, with protobuf-py, which is several times as fast as protobuf.

A long reply is cut into the messages that it holds, and the JSON of each is remembered by its
bytes. So an event or a state is encoded once, however many replies and readers it goes to.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from protobuf.wkt import FileDescriptorSet

from azul.service.transport.http.json_requests import parse_json

_UNCUT_BYTES = 128  # cutting a shorter message would cost more than it saves
_MOST_REMEMBERED_BYTES = 2**20  # for each type of message
_BYTES_AN_ENTRY = 150  # what Python adds to a remembered pair
# protobuf-py 0.7 overflows the stack on deeply nested JSON. A body this short can't nest so deep.
_SHORT_REQUEST_BYTES = 512
_FIXED_SIZES = {1: 8, 5: 4}  # by wire type


class Part(NamedTuple):
    """A field that holds messages, which are encoded apart from the rest of their parent."""

    key: bytes
    repeated: bool
    codec: "JsonCodec"


class JsonCodec:
    """For one type of message. It writes zeros too, so that seat 0 is not a missing field."""

    def __init__(self, descriptor: Any, codecs: "JsonCodecs", fast_type: Any) -> None:
        self._descriptor, self._codecs, self._fast_type = descriptor, codecs, fast_type
        self._kind = GetMessageClass(descriptor)
        self._remembered: dict[bytes, bytes] = {}
        self._remembered_bytes = 0

    def decode(self, data: bytes) -> Message:
        if len(data) <= _SHORT_REQUEST_BYTES:
            with suppress(Exception):  # `parse_json` then says what is wrong
                return self._kind.FromString(self._fast_type.from_json(data).to_binary())
        return parse_json(self._kind, data)

    def encode(self, data: bytes) -> bytes:
        """Takes the serialized message."""
        text = self._remembered.get(data)
        if text is None:
            if len(data) <= _UNCUT_BYTES:
                text = self._encode_whole(data)
            else:
                text = self.join(self.cut(data))
            self._remember(data, text)
        return text

    def cut(self, data: bytes) -> Iterator[tuple[Part | None, bytes]]:
        """Yields the JSON of each message inside, and last that of all the other fields."""
        parts, at, rest = self._parts, 0, b""
        single: dict[Part, bytes] = {}
        while at < len(data):
            start = at
            tag, at = _varint(data, at)
            if tag & 7 in _FIXED_SIZES:
                at += _FIXED_SIZES[tag & 7]
            else:
                number, at = _varint(data, at)
                at += number if tag & 7 == 2 else 0
            part = parts.get(tag)
            if part is None:
                rest += data[start:at]
            elif part.repeated:
                yield part, part.codec.encode(data[at - number : at])
            else:  # a message may come in several pieces, which protobuf merges
                single[part] = single.get(part, b"") + data[at - number : at]
        for part, whole in single.items():
            yield part, part.codec.encode(whole)
        yield None, self._remembered.get(rest) or self._remember(rest, self._encode_whole(rest))

    @staticmethod
    def join(cut: Iterable[tuple[Part | None, bytes]]) -> bytes:
        """Puts together what `cut` yields."""
        texts: dict[Part | None, list[bytes]] = {}
        for part, text in cut:
            texts.setdefault(part, []).append(text)
        rest = texts.pop(None)[0][1:-1]
        members = []
        for part, each in texts.items():
            assert part is not None
            if part.repeated:  # the rest has it as an empty list
                rest = rest.replace(part.key + b"[]", b"%b[%b]" % (part.key, b",".join(each)), 1)
            else:
                members.append(part.key + each[0])
        return b"{%b}" % b",".join([rest, *members] if rest else members)

    @cached_property
    def _parts(self) -> dict[int, Part]:
        """By tag. A map and a timestamp stay in the rest, since their JSON is no such object."""
        return {
            field.number << 3 | 2: Part(
                f'"{field.json_name}":'.encode(), field.is_repeated, self._codecs[inner]
            )
            for field in self._descriptor.fields
            if (inner := field.message_type) is not None
            and not inner.GetOptions().map_entry
            and inner.file.package != "google.protobuf"
        }

    def _encode_whole(self, data: bytes) -> bytes:
        text: str = self._fast_type.from_binary(data).to_json(always_emit_implicit=True)
        return text.encode()

    def _remember(self, data: bytes, text: bytes) -> bytes:
        size = len(data) + len(text) + _BYTES_AN_ENTRY
        self._remembered_bytes += size
        if self._remembered_bytes > _MOST_REMEMBERED_BYTES:
            self._remembered.clear()
            self._remembered_bytes = size
        self._remembered[data] = text
        return text


class JsonCodecs(dict[Any, JsonCodec]):
    """The codec of each message in some `.proto` files and their imports, by its descriptor."""

    def __init__(self, files: Iterable[Any]) -> None:
        described: dict[str, descriptor_pb2.FileDescriptorProto] = {}
        for file in files:
            _describe(file, described)
        serialized = descriptor_pb2.FileDescriptorSet(file=described.values()).SerializeToString()
        self._registry = FileDescriptorSet.from_binary(serialized).to_registry()

    def __missing__(self, descriptor: Any) -> JsonCodec:
        found = self._registry.message(descriptor.full_name)
        assert found is not None
        codec = self[descriptor] = JsonCodec(descriptor, self, found.type)
        return codec


def _describe(file: Any, described: dict[str, descriptor_pb2.FileDescriptorProto]) -> None:
    """Adds a file after its imports."""
    if file.name in described:
        return
    for imported in file.dependencies:
        _describe(imported, described)
    described[file.name] = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
    for message in described[file.name].message_type:
        _add_json_names(message, file.message_types_by_name[message.name])


def _add_json_names(message: descriptor_pb2.DescriptorProto, descriptor: Any) -> None:
    """Python's generator leaves them out, and protobuf-py needs them."""
    for field in message.field:
        field.json_name = descriptor.fields_by_name[field.name].json_name
    for nested in message.nested_type:
        _add_json_names(nested, descriptor.nested_types_by_name[nested.name])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number that starts there, and where it ends."""
    number = shift = 0
    while (byte := data[at]) > 127:
        number |= (byte & 127) << shift
        at, shift = at + 1, shift + 7
    return number | byte << shift, at + 1
