"""Turns messages into JSON and back with protobuf-py, which is much faster at it than protobuf."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import Any

from google.protobuf import descriptor_pb2
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass
from protobuf.wkt import FileDescriptorSet

from azul.service.calls.json_replies import InJson, LackingGame
from azul.service.long_work import LongWork
from azul.service.transport.http.json_games import with_game
from azul.service.transport.http.json_requests import parse_json

# protobuf-py 0.7 overflows the stack on deeply nested JSON. A body this short can't nest so deep.
_SHORT_REQUEST_BYTES = 512
_LONG_BYTES = 4096  # a message past this size can take a millisecond to turn into JSON or back
# Every watcher of a match gets the same frames, so the latest are kept whole.
_FOR_A_CROWD = ("Frame", "WatchMatchResponse", "PollEventsResponse")
_MOST_KEPT = 512  # of each of those


class JsonCodec:
    """For one type of message. It writes zeros too, so that seat 0 is not a missing field.

    The time that a long message takes is charged to the address `peer`.
    """

    def __init__(self, descriptor: Any, codecs: "JsonCodecs") -> None:
        self._kind, self._codecs = GetMessageClass(descriptor), codecs
        self._fast_kind = codecs.fast_kind(descriptor)
        kept = lru_cache(_MOST_KEPT)(self._text_of)
        self._kept_text = kept if descriptor.name in _FOR_A_CROWD else self._text_of

    async def decode(self, data: bytes, peer: str) -> Message:
        if len(data) <= _SHORT_REQUEST_BYTES and not self._may_break_a_oneof(data):
            try:
                return self._kind.FromString(self._fast_kind.from_json(data).to_binary())
            except Exception:
                return parse_json(self._kind, data)  # which says what is wrong
        if len(data) <= _LONG_BYTES:
            return parse_json(self._kind, data)
        return await self._codecs.long_work.in_thread(partial(parse_json, self._kind, data), peer)

    async def encode(self, data: bytes, peer: str) -> bytes:
        """Takes a serialized message. A long one is done by its parts, between other calls."""
        if text := self.short_text(data):
            return text
        if isinstance(data, LackingGame):
            return with_game(await self.encode(bytes(data), peer), data.game)
        message, parts = self._kind.FromString(data), {}
        for field, value in message.ListFields():
            if _holds_objects(field):
                inner = self._codecs[field.message_type]
                items = self._codecs.long_work.in_slices(
                    value if field.is_repeated else [value], peer
                )
                text = b",".join(
                    [await inner.encode(i.SerializeToString(), peer) async for i in items]
                )
                parts[field.json_name] = b"[%b]" % text if field.is_repeated else text
                message.ClearField(field.name)
        rest = json.loads(self._text_of(message.SerializeToString()))
        for name, value in rest.items():
            parts.setdefault(name, json.dumps(value, separators=(",", ":")).encode())
        members = (b'"%b":%b' % (name.encode(), text) for name, text in parts.items())
        return b"{%b}" % b",".join(members)

    def short_text(self, data: bytes) -> bytes | None:
        """`encode`, or None for a long message."""
        if isinstance(data, InJson):
            return data
        if len(data) > _LONG_BYTES:
            return None
        if isinstance(data, LackingGame):
            return with_game(self._text_of(bytes(data)), data.game)
        return self._kept_text(data)

    def _text_of(self, data: bytes) -> bytes:
        text: str = self._fast_kind.from_binary(data).to_json(always_emit_implicit=True)
        return text.encode()

    @cached_property
    def _oneofs(self) -> set[frozenset[bytes]]:
        return set(_oneofs_within(self._kind.DESCRIPTOR))

    @cached_property
    def _members(self) -> frozenset[bytes]:
        return frozenset[bytes]().union(*self._oneofs)

    def _may_break_a_oneof(self, data: bytes) -> bool:
        """Given two members of one, protobuf-py would take the later in silence."""
        if b"\\" in data:
            return True
        named = self._members.intersection(data.split(b'"'))
        return len(named) > 1 and any(len(named & names) > 1 for names in self._oneofs)


class JsonCodecs(dict[Any, JsonCodec]):
    """The codec of each message in some `.proto` files and their imports, by its descriptor."""

    def __init__(self, files: Iterable[Any], long_work: LongWork) -> None:
        self.long_work = long_work
        described: dict[str, descriptor_pb2.FileDescriptorProto] = {}
        for file in files:
            _describe(file, described)
        serialized = descriptor_pb2.FileDescriptorSet(file=described.values()).SerializeToString()
        self._registry = FileDescriptorSet.from_binary(serialized).to_registry()

    def __missing__(self, descriptor: Any) -> JsonCodec:
        codec = self[descriptor] = JsonCodec(descriptor, self)
        return codec

    def fast_kind(self, descriptor: Any) -> Any:
        found = self._registry.message(descriptor.full_name)
        assert found is not None
        return found.type


def _oneofs_within(descriptor: Any) -> Iterator[frozenset[bytes]]:
    """For each oneof of a message or of its parts, the names that JSON may give its members."""
    for oneof in descriptor.oneofs:
        if len(oneof.fields) > 1:
            yield frozenset(n.encode() for f in oneof.fields for n in (f.name, f.json_name))
    for field in filter(_holds_objects, descriptor.fields):
        yield from _oneofs_within(field.message_type)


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
