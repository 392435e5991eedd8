"""The `Play` stream: one seat's conversation with the referee."""

import asyncio
from collections.abc import Awaitable, Callable

from azul.service.access.keys import Caller
from azul.service.calls.changes import make_move
from azul.service.errors import ApiError, as_api_error, invalid, shutting_down
from azul.service.live.listener import Listener
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1.play_pb2 import PlayRequest, PlayResponse, Refused
from azul.wire.conversation import over_message, start_message, turn_bytes
from azul.wire.moves import move_from_proto

Read = Callable[[], Awaitable[PlayRequest | None]]  # None once the bot has closed its side
Write = Callable[[PlayResponse | bytes], Awaitable[None]]  # bytes: a serialized one

_ATTACH_SECONDS = 30
_FATAL = ("MATCH_NOT_FOUND", "SHUTTING_DOWN", "INTERNAL_ERROR")


async def play(lobby: Lobby, read: Read, write: Write, caller: Caller) -> None:
    with lobby.quotas.streams.holding(caller.peer):
        try:
            async with asyncio.timeout(_ATTACH_SECONDS):
                first = await read()
        except TimeoutError:
            raise invalid(f"no `attach` came within {_ATTACH_SECONDS} seconds") from None
        if first is None or not first.HasField("attach"):
            raise invalid("the first message must be `attach`")
        live = await lobby.find(first.attach.match_id, caller)
        seat = live.seat_of(first.attach.token)
        with live.listening(seat) as listener:
            conversation = _Conversation(lobby, live, seat, listener, write, caller)
            hearing = asyncio.create_task(conversation.hear(read))
            try:
                await conversation.speak()
            finally:
                hearing.cancel()


class _Conversation:
    def __init__(
        self,
        lobby: Lobby,
        live: LiveMatch,
        seat: int,
        listener: Listener,
        write: Write,
        caller: Caller,
    ) -> None:
        self._lobby, self._live, self._seat = lobby, live, seat
        self._listener, self._write, self._caller = listener, write, caller
        self._refusal: tuple[PlayResponse, asyncio.Event] | None = None

    async def speak(self) -> None:
        """The only writer. It says what is true now, so a slow bot builds up no backlog."""
        live, seat, listener, write = self._live, self._seat, self._listener, self._write
        greeted, offers = False, 0
        while True:
            listener.check()
            match = live.match
            if self._refusal is not None:
                (refusal, written), self._refusal = self._refusal, None
                await write(refusal)
                written.set()
            elif match.started and not greeted:
                greeted = True
                await write(start_message(match, seat, live.row.id))
            elif match.result is not None:
                await write(over_message(match))
                return
            elif offers != live.offers and match.game.to_move == seat:
                offers = live.offers
                seconds = live.seconds_left(self._lobby.clock.now())
                await write(turn_bytes(match.game, match.turn, seconds))
            else:
                await listener.wait()

    async def hear(self, read: Read) -> None:
        try:
            while (request := await read()) is not None:
                try:
                    await self._take(request)
                except Exception as error:
                    await self._refuse(request.answer.turn, as_api_error(error))
        except Exception as error:
            self._listener.end(as_api_error(error))

    async def _take(self, request: PlayRequest) -> None:
        lobby = self._lobby
        if lobby.closing:
            raise shutting_down()
        if request.HasField("answer"):
            answer = request.answer
            move = move_from_proto(answer.move)
            await make_move(lobby, self._live, self._seat, answer.turn, move)
        elif request.HasField("ready"):
            lobby.quotas.rate.admit(self._caller.peer)
        else:
            raise invalid("after `attach`, a message must be `answer` or `ready`")

    async def _refuse(self, turn: int, error: ApiError) -> None:
        if error.reason in _FATAL:
            raise error
        self._lobby.quotas.rate.admit(self._caller.peer)  # only a move that is played is free
        written = asyncio.Event()
        refused = Refused(turn=turn, reason=error.reason, message=error.message)
        self._refusal = (PlayResponse(refused=refused), written)
        self._listener.wake()
        await written.wait()
