"""Turns messages into JSON and back with protobuf-py, which is much faster at it than protobuf."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from protobuf.wkt import FileDescriptorSet

from azul.service.long_work import LongWork
from azul.service.transport.http.json_requests import parse_json
from azul.wire.transcoder import Transcoder

# protobuf-py 0.7 overflows the stack on deeply nested JSON. A body this short can't nest so deep.
_SHORT_REQUEST_BYTES = 512


class JsonCodec:
    """For one type of message. It writes zeros too, so that seat 0 is not a missing field."""

    def __init__(self, kind: type[Message], fast_kind: Any) -> None:
        self._kind, self._fast_kind = kind, fast_kind
        self.transcoder = Transcoder(self._encode)

    def decode(self, data: bytes) -> Message:
        if len(data) <= _SHORT_REQUEST_BYTES:
            with suppress(Exception):  # `parse_json` then says what is wrong
                return self._kind.FromString(self._fast_kind.from_json(data).to_binary())
        return parse_json(self._kind, data)

    def encode(self, data: bytes) -> bytes:
        """Takes a serialized message."""
        return self.transcoder.encode(data)

    async def encode_in_slices(self, data: bytes, long_work: LongWork, peer: str) -> bytes:
        """The same as `encode`, for a message so long that other calls must not wait for it."""
        rest, parts = self.transcoder.cut(data)
        for part, messages in parts.items():
            in_slices = long_work.in_slices(messages, peer)
            parts[part] = [part.transcoder.encode(message) async for message in in_slices]
        return await long_work.joined(self.transcoder.pieces(rest, parts), peer)

    def _encode(self, data: bytes) -> bytes:
        text: str = self._fast_kind.from_binary(data).to_json(always_emit_implicit=True)
        return text.encode()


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
        codec = self[descriptor] = JsonCodec(GetMessageClass(descriptor), found.type)
        for field in filter(_holds_objects, descriptor.fields):
            inner = self[field.message_type].transcoder
            codec.transcoder.add_part(field.number, field.json_name, field.is_repeated, inner)
        return codec


def _holds_objects(field: Any) -> bool:
    """A map and a timestamp are messages too, but JSON spells them in ways of their own."""
    inner = field.message_type
    return (
        bool(inner) and not inner.GetOptions().map_entry and inner.file.package != "google.protobuf"
    )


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
