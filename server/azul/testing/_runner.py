"""Runs one scenario's steps against a server, with no retry but for a rate limit."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import grpc
from google.protobuf import json_format
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from azul.testing._matching import Mismatch, Variables, difference, lookup
from azul.testing._scenarios import Step, kind_of
from azul.testing._websocket import SocketCall
from azul.v1 import manage_pb2, match_service_pb2
from azul_client import AzulError, parse_move
from azul_client._errors import from_rpc
from azul_client._link import UNDERSTANDS, method_for, methods

_METHODS = {method.name: method for method in methods().values()}


class Run:
    """One scenario's saved values, open calls and matches."""

    def __init__(
        self,
        channel: Any,
        api_key: str,
        admin_key: str,
        timeout: float,
        open_socket: Callable[..., Any] | None = None,
    ) -> None:
        """With `open_socket`, which takes a method and a key, streams are WebSockets."""
        self._open_socket = open_socket
        self._channel = channel
        self._key = api_key
        self._timeout = timeout
        self._variables = Variables(adminKey=admin_key)
        self._named: dict[str, Any] = {}
        self._opened: dict[str, str] = {}  # the RPC behind each name
        self._unread: dict[Any, list[Any]] = {}  # of each `PlayMany` stream
        self._open: list[Any] = []
        self._created: dict[str, str] = {}
        self._waits_out_limit = True

    async def steps(self, steps: list[Step]) -> None:
        """Raises `Mismatch` at the first step that goes wrong."""
        for number, step in enumerate(steps, 1):
            kind = kind_of(step)
            where = f"step {number} ({kind} {step[kind] if kind != 'start' else 'a match'})"
            try:
                await self._step(step)
            except (Mismatch, json_format.ParseError) as error:
                raise Mismatch(f"{where}: {error}") from None
            except AzulError as error:
                raise Mismatch(f"{where}: failed with {_describe(error)}") from None
            except TimeoutError:
                raise Mismatch(f"{where}: no answer within {self._timeout:g} s") from None

    async def clean_up(self) -> None:
        """Closes what the scenario opened, and deletes the matches that it made."""
        for call in self._open:
            if isinstance(call, SocketCall):
                await call.close()
            else:
                call.cancel()
        for match_id, token in self._created.items():
            with suppress(AzulError, TimeoutError):
                await self._unary("DeleteMatch", {"matchId": match_id, "creatorToken": token})

    async def _step(self, step: Step) -> None:
        wanted = step.get("error")
        try:
            reply = await getattr(self, f"_do_{kind_of(step)}")(step)
        except AzulError as error:
            if wanted is None:
                raise
            code = step.get("code", error.code.name)
            if (error.reason, error.code.name) != (wanted, code):
                raise Mismatch(f"failed with {_describe(error)}, not {code} {wanted}") from None
            if wanted and error.message == code:
                raise Mismatch("the error has no sentence") from None
            return
        if wanted is not None:
            raise Mismatch(f"succeeded, but should fail with {wanted}")
        if "expect" in step and (found := difference(self._variables.fill(step["expect"]), reply)):
            raise Mismatch(found)
        for name, path in step.get("save", {}).items():
            self._variables[name] = lookup(reply, str(path))
            if self._variables[name] is None:
                raise Mismatch(f"reply.{path} is absent")

    async def _do_call(self, step: Step) -> Any:
        key = self._variables.fill(step.get("key"))
        return await self._unary(
            step["call"], step.get("request", {}), key, step.get("understands")
        )

    async def _do_move(self, step: Step) -> Any:
        move = _json(parse_move(step["move"]))
        request = {"matchId": "$match", "token": f"$token{step['seat']}", "turn": step["turn"]}
        return await self._unary("SubmitMove", {**request, "move": move})

    async def _do_start(self, step: Step) -> None:
        created = await self._unary("CreateMatch", step["start"])
        self._variables.update(match=lookup(created, "match.id"), creator=created["creatorToken"])
        await self._unary("StopClock", {"matchId": "$match"})
        if deals := [{"text": deal} for deal in step.get("deals", [])]:
            await self._unary("ScriptDeals", {"matchId": "$match", "deals": deals})
        for seat, occupant in enumerate(lookup(created, "match.seats") or []):
            if not occupant["name"]:
                request = {"matchId": "$match", "seat": seat, "name": f"Player {seat + 1}"}
                request["invitation"] = lookup(created, f"invitations.{seat}") or ""
                self._variables[f"token{seat}"] = (await self._unary("JoinMatch", request))["token"]

    async def _do_open(self, step: Step) -> None:
        request = self._request(step["open"], step.get("request", {}))
        described, key = _METHODS[step["open"]], self._variables.fill(step.get("key", self._key))
        method = method_for(self._channel, type(request))
        if self._open_socket is not None and described.server_streaming:
            call = await self._open_socket(described, key)
        elif described.client_streaming:
            call = method(metadata=_metadata(key))
        else:
            call = method(request, metadata=_metadata(key))
        self._named[step["as"]] = call
        self._opened[step["as"]] = step["open"]
        self._open.append(call)
        if described.client_streaming or isinstance(call, SocketCall):
            await self._write(call, request)

    async def _do_send(self, step: Step) -> None:
        call = self._call_named(step["send"])
        if not _METHODS[self._opened[step["send"]]].client_streaming:
            raise Mismatch("only a two-way stream takes more requests")
        await self._write(call, self._request(self._opened[step["send"]], step.get("request", {})))

    async def _do_receive(self, step: Step) -> Any:
        call = self._call_named(step["receive"])
        if "tag" in step:
            return await self._receive_tagged(call, step["tag"])
        where = self._variables.fill(step.get("where", {}))
        if not hasattr(call, "read"):
            reply = await self._answer(call)
        else:
            reply = await self._answer(call.read())
            while reply is not grpc.aio.EOF and difference(where, _json(reply)):
                reply = await self._answer(call.read())
        if reply is grpc.aio.EOF:
            if not step.get("end"):
                raise Mismatch("the stream has ended")
            return None
        if step.get("end"):
            raise Mismatch(f"the stream goes on, with {str(_json(reply))[:200]}")
        return _json(reply)

    async def _receive_tagged(self, call: Any, tag: int) -> Any:
        """One seat's next response, however the server has grouped them into messages."""
        unread = self._unread.setdefault(call, [])
        while not (its_own := [response for response in unread if response.tag == tag]):
            reply = await self._answer(call.read() if hasattr(call, "read") else call)
            if not hasattr(reply, "responses"):
                raise Mismatch("this is no PlayMany stream, or it has ended")
            unread += reply.responses
        unread.remove(its_own[0])
        return _json(its_own[0])

    async def _do_repeat(self, step: Step) -> None:
        self._waits_out_limit = step.get("error") != "RATE_LIMITED"
        try:
            for _ in range(step["repeat"]):
                for inner in step["steps"]:
                    await self._step(inner)
        finally:
            self._waits_out_limit = True

    async def _unary(
        self,
        name: str,
        fields: dict[str, Any],
        key: str | None = None,
        understands: str | None = None,
    ) -> Any:
        request = self._request(name, fields)
        if _METHODS[name].server_streaming:
            raise Mismatch(f"{name} is a stream: use open")
        method = method_for(self._channel, type(request))
        metadata = _metadata(self._key if key is None else key, understands)
        async with asyncio.timeout(self._timeout):
            while True:
                try:
                    reply = await self._answer(method(request, metadata=metadata))
                    break
                except AzulError as error:
                    if error.reason != "RATE_LIMITED" or not self._waits_out_limit:
                        raise
                await asyncio.sleep(0.1)
        if isinstance(reply, match_service_pb2.CreateMatchResponse):
            self._created.setdefault(reply.match.id, reply.creator_token)
        if isinstance(reply, manage_pb2.RematchResponse):
            self._created[reply.match.id] = self._created.get(reply.match.rematch_of, "")
        return _json(reply)

    async def _answer(self, awaitable: Any) -> Any:
        try:
            return await asyncio.wait_for(awaitable, self._timeout)
        except grpc.RpcError as error:
            raise from_rpc(error) from None

    async def _write(self, call: Any, request: Message) -> None:
        is_socket = isinstance(call, SocketCall)
        await self._answer(call.write(request) if is_socket else write_unless_ended(call, request))

    def _request(self, name: str, fields: dict[str, Any]) -> Message:
        if name not in _METHODS:
            raise Mismatch(f"no RPC is named {name}")
        request = GetMessageClass(_METHODS[name].input_type)()
        return json_format.ParseDict(self._variables.fill(fields), request)

    def _call_named(self, name: str) -> Any:
        if name not in self._named:
            raise Mismatch(f"no call was opened as {name}")
        return self._named[name]


async def write_unless_ended(call: Any, request: Message | bytes) -> None:
    """Writes to a stream of `grpc.aio`. If the stream has ended, the next read says why.

    A write that fails as the server ends the call would replace the server's status with INTERNAL,
    so it is canceled when that status arrives.
    """
    writing = asyncio.create_task(call.write(request))
    call.add_done_callback(lambda _: writing.cancel())
    try:
        await writing
    except (grpc.RpcError, asyncio.InvalidStateError):
        pass
    except asyncio.CancelledError:
        if (task := asyncio.current_task()) and task.cancelling():
            raise


def opens_a_stream(steps: list[Step]) -> bool:
    return any(
        getattr(_METHODS.get(step.get("open", "")), "server_streaming", False)
        or opens_a_stream(step.get("steps", []))
        for step in steps
    )


def _json(message: Message) -> dict[str, Any]:
    return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)


def _metadata(key: str, understands: str | None = None) -> tuple[tuple[str, str], ...]:
    known = UNDERSTANDS if understands is None else (UNDERSTANDS[0], understands)
    return (known, ("authorization", f"Bearer {key}")) if key else (known,)


def _describe(error: AzulError) -> str:
    return f"{error.code.name} {error.reason or '(no reason)'} ({error.message})"
