"""In test mode every call passes through here, to be noted, and to meet the faults set for it."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from google.protobuf import json_format

from azul.service.access.keys import Caller
from azul.service.errors import ApiError, invalid
from azul.v1 import testing_service_pb2 as pb
from azul.v1.errors_pb2 import ErrorReason
from azul.v1.match_service_pb2 import CreateMatchResponse

_MOST_KEPT = 10_000  # faults that wait, and as many calls
_MOST_LISTED = 1000
_MOST_REQUEST_BYTES = 4096  # a longer request is not kept
_LONGEST_DELAY = 600


@dataclass(slots=True)
class _Call:
    number: int
    method: Any
    match_id: str = ""
    request: Any = None
    reason: str = ""


class Interceptor:
    def __init__(self) -> None:
        self._methods: dict[str, Any] = {}
        self._faults: deque[pb.FailNextCallRequest] = deque(maxlen=_MOST_KEPT)
        self._calls: deque[_Call] = deque(maxlen=_MOST_KEPT)

    def around(self, method: Any, handler: Callable[..., Any]) -> Callable[..., Any]:
        self._methods[method.name] = method
        if method.client_streaming:
            return partial(self._converse, method, handler)
        return partial(self._stream if method.server_streaming else self._unary, method, handler)

    def add_fault(self, fault: pb.FailNextCallRequest) -> None:
        method = self._methods.get(fault.method)
        if fault.method and method is None:
            raise invalid(f"`method` must be empty or one of {', '.join(self._methods)}")
        if not (fault.match_id or fault.creator_token or fault.method):
            raise invalid("give `match_id`, `creator_token` or `method`")
        if fault.creator_token and fault.method not in ("", "CreateMatch"):
            raise invalid("with `creator_token`, `method` must be empty or CreateMatch")
        if fault.match_id and method is not None and not _names_a_match(method):
            raise invalid(f"{fault.method} names no match, so leave `match_id` out")
        if fault.reason and f"ERROR_REASON_{fault.reason}" not in ErrorReason.keys()[1:]:
            raise invalid("`reason` must be an `ErrorReason` with no prefix, such as RATE_LIMITED")
        if not 0 <= fault.delay_seconds <= _LONGEST_DELAY:
            raise invalid(f"`delay_seconds` must be from 0 to {_LONGEST_DELAY}")
        self._faults.append(fault)

    def listed(self, asked: pb.ListCallsRequest) -> list[pb.ReceivedCall]:
        calls = [
            call
            for call in self._calls
            if call.number > asked.after
            and asked.match_id in ("", call.match_id)
            and asked.method in ("", call.method.name)
        ]
        return [_described(call) for call in calls[:_MOST_LISTED]]

    async def _unary(self, method: Any, handler: Any, request: Any, caller: Caller) -> Any:
        with self._noted(method) as call:
            await self._arrive(call, request)
            reply = await handler(request, caller)
            if method.name == "CreateMatch":
                call.match_id = CreateMatchResponse.FromString(reply).match.id
            await self._meet_fault(call, request, before=False)
            return reply

    async def _stream(
        self, method: Any, handler: Any, request: Any, caller: Caller
    ) -> AsyncGenerator[Any]:
        with self._noted(method) as call:
            await self._arrive(call, request)
            async with aclosing(handler(request, caller)) as replies:
                async for reply in replies:
                    yield reply

    async def _converse(
        self, method: Any, handler: Any, read: Any, write: Any, caller: Caller
    ) -> None:
        opening = True

        async def read_and_note() -> Any:
            nonlocal opening
            request = await read()
            if opening and request is not None:
                opening = False
                await self._arrive(call, request)
            return request

        with self._noted(method) as call:
            await handler(read_and_note, write, caller)

    @contextmanager
    def _noted(self, method: Any) -> Iterator[_Call]:
        call = _Call(self._calls[-1].number + 1 if self._calls else 1, method)
        self._calls.append(call)
        try:
            yield call
        except ApiError as error:
            call.reason = error.reason
            raise

    async def _arrive(self, call: _Call, request: Any) -> None:
        call.match_id = getattr(getattr(request, "attach", request), "match_id", "")[:128]
        if request.ByteSize() <= _MOST_REQUEST_BYTES:
            call.request = request
        await self._meet_fault(call, request, before=True)

    async def _meet_fault(self, call: _Call, request: Any, *, before: bool) -> None:
        """A stream has no moment after its effect, so it meets any fault as it opens."""
        streams = call.method.server_streaming
        for fault in self._faults:
            if (streams or fault.before == before) and _is_for(fault, call, request):
                break
        else:
            return
        self._faults.remove(fault)
        await asyncio.sleep(fault.delay_seconds)
        if fault.reason or not fault.delay_seconds:
            lost = "the call took effect, but a test lost its reply"
            raise ApiError(
                fault.reason or "INJECTED_FAULT", "a test refused it" if before else lost
            )


def _is_for(fault: pb.FailNextCallRequest, call: _Call, request: Any) -> bool:
    name = call.method.name
    if fault.creator_token:
        return bool(name == "CreateMatch" and request.creator_token == fault.creator_token)
    if fault.match_id not in ("", call.match_id):
        return False
    return bool(name == fault.method if fault.method else not call.method.server_streaming)


def _names_a_match(method: Any) -> bool:
    return not {"match_id", "attach"}.isdisjoint(method.input_type.fields_by_name)


def _described(call: _Call) -> pb.ReceivedCall:
    text = "" if call.request is None else json_format.MessageToJson(call.request, indent=None)
    return pb.ReceivedCall(
        number=call.number,
        method=call.method.name,
        match_id=call.match_id,
        request=text,
        reason=call.reason,
    )
