"""`PlayMany`: the `Play` conversation for any number of seats on one stream.

Most of a move's cost on `Play` is what gRPC spends on each message, so here a message carries the
news of many seats.
"""

import asyncio

from azul.service.calls.conversation import Host, Read, SeatConversation, Switchboard, Write
from azul.v1.play_pb2 import Failed, SeatResponse
from azul.wire.views import write_seat_response
from azul.wire.writers import BinaryWriter

# How many requests are taken, and how many seats are told, before other callers get a turn.
_SLICE = 48
# These wait for the disk together, so on a slow one this bounds a stream's moves for each flush.
_MOST_UNSETTLED = 2048


async def play_many(host: Host, read: Read, write: Write) -> None:
    """Serves the stream until the caller has closed its side and no seat is left."""
    stream = Switchboard(host, most_unsettled=_MOST_UNSETTLED)
    with stream.hearing(_hear(stream, read)):
        while conversations := await stream.with_news(_SLICE):
            out = BinaryWriter()
            for conversation in conversations:
                _tell(out, conversation)
            if response := out.finish():
                await write(response)


async def _hear(stream: Switchboard, read: Read) -> None:
    conversations = stream.conversations
    while (message := await read()) is not None:
        if not message.requests:
            stream.host.admit()  # or a flood of empty messages would cost its sender nothing
        for count, request in enumerate(message.requests, 1):
            if stream.is_full:
                await stream.room()
            elif count % _SLICE == 0:
                await asyncio.sleep(0)
            conversation = conversations.get(request.tag)
            if conversation is None:
                stream.open(request.tag, request)
                continue
            if conversation.attaching is not None:
                await conversation.attaching
            conversation.hear(request)


def _tell(out: BinaryWriter, conversation: SeatConversation) -> None:
    messages = conversation.say()
    if (error := conversation.error) is not None:
        if error.reason == "SHUTTING_DOWN":
            raise error
        failed = Failed(reason=error.reason, message=error.message, code=error.code.value[0])
        messages.append(SeatResponse(failed=failed).SerializeToString())
    for message in messages:
        write_seat_response(out, message, conversation.tag)
