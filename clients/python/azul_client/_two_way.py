"""The blocking client's two kinds of two-way stream. Each has `send`, iteration and `cancel`."""

from collections.abc import Generator, Iterator
from importlib import import_module
from queue import SimpleQueue
from typing import Any

import grpc
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from azul_client._link import methods, path_of

_core: Any = import_module("grpc._cython.cygrpc")
_CODES: dict[object, grpc.StatusCode] = {code.value[0]: code for code in grpc.StatusCode}
_SEND, _RECEIVE, _OPEN, _STATUS = range(4)


class Threaded:
    """gRPC's own kind, which interceptors see. Each message passes through two more threads."""

    def __init__(self, method: Any, metadata: Any) -> None:
        self._outbox: SimpleQueue[Message | None] = SimpleQueue()
        self._stream = method(iter(self._outbox.get, None), metadata=metadata)

    def send(self, request: Message) -> None:
        self._outbox.put(request)

    def __iter__(self) -> Iterator[Any]:
        yield from self._stream

    def cancel(self) -> None:
        self._outbox.put(None)  # ends the thread that gRPC reads the requests with
        end(self._stream)


def end(stream: Any) -> None:
    if isinstance(stream, Generator):  # an interceptor may wrap the call in one
        stream.close()
    else:
        stream.cancel()


class Direct:
    """Does all in the calling thread, as gRPC does for a unary call, at half the cost of a move.

    gRPC has no public way to do that for a stream, so pyproject.toml bounds its version.
    """

    def __init__(self, channel: Any, request: type[Message], metadata: Any) -> None:
        method = methods()[request.DESCRIPTOR.full_name]
        path = path_of(method).encode()
        self._parse = GetMessageClass(method.output_type).FromString
        send, receive = _core.SendInitialMetadataOperation, _core.ReceiveInitialMetadataOperation
        batches = (
            ((send(metadata, 0), receive(0)), _OPEN),
            ((_core.ReceiveStatusOnClientOperation(0),), _STATUS),
        )
        flags = _core.PropagationConstants.GRPC_PROPAGATE_DEFAULTS
        self._call = channel._channel.segregated_call(
            flags, path, None, None, metadata, None, batches
        )
        self._due = {_OPEN, _STATUS}  # the tags of the operations that are under way
        self._done: dict[int, Any] = {}

    def send(self, request: Message) -> None:
        """If it fails, the next read says why."""
        self._await(_SEND)
        self._begin(_SEND, _core.SendMessageOperation(request.SerializeToString(), 0))

    def __iter__(self) -> Iterator[Any]:
        while self._begin(_RECEIVE, _core.ReceiveMessageOperation(0)):
            if (data := self._await(_RECEIVE).message()) is None:
                break
            yield self._parse(data)
        failure = _Failure(self._await(_STATUS))
        if failure.code() is not grpc.StatusCode.OK:
            raise failure

    def cancel(self) -> None:
        """gRPC frees a call only once the end of each operation has been read."""
        if self._due:
            self._call.cancel(_core.StatusCode.cancelled, "the stream was closed")
        for tag in list(self._due):
            self._await(tag)

    def _begin(self, tag: int, operation: Any) -> bool:
        if begun := bool(self._call.operate((operation,), tag)):
            self._due.add(tag)
        return begun

    def _await(self, tag: int) -> Any:
        while tag in self._due:
            # If Ctrl-C ends this wait, gRPC drops every operation, so `cancel` must find none due.
            due, self._due = self._due, set()
            event = self._call.next_event()
            due.remove(event.tag)
            self._due, self._done[event.tag] = due, event.batch_operations[0]
        return self._done.get(tag)


class _Failure(grpc.RpcError):
    def __init__(self, status: Any) -> None:
        self._status = status

    def code(self) -> grpc.StatusCode:
        return _CODES.get(self._status.code(), grpc.StatusCode.UNKNOWN)

    def details(self) -> Any:
        return self._status.details()

    def trailing_metadata(self) -> Any:
        return self._status.trailing_metadata()
