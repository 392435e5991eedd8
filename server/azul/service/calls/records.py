"""`ReadRecords`: a file of records, for a caller that has no reader of its own."""

from io import BytesIO

from azul.rules import RecordError, read_records
from azul.service.access.keys import Caller
from azul.service.errors import ApiError
from azul.service.live.lobby import Lobby
from azul.text import decode_stream
from azul.v1 import rules_service_pb2 as pb

_MOST_BYTES = 500_000


async def read_file(
    lobby: Lobby, request: pb.ReadRecordsRequest, caller: Caller
) -> pb.ReadRecordsResponse:
    if len(request.data) > _MOST_BYTES:
        raise ApiError("INVALID_RECORD", f"a file of records has at most {_MOST_BYTES:,} bytes")
    return await lobby.long_work.in_thread(lambda: _read(request.data), caller.peer)


def _read(data: bytes) -> pb.ReadRecordsResponse:
    try:
        response = pb.ReadRecordsResponse(text="".join(decode_stream(BytesIO(data))))
    except UnicodeError as error:
        raise ApiError("INVALID_RECORD", str(error)) from None
    try:
        for record in read_records(BytesIO(data)):
            scores = record.replay().scores
            response.games.add(record=str(record), players=record.players, scores=scores)
        if not response.games:
            raise RecordError(1, "there is no game in this file")
    except RecordError as error:
        response.problem, response.problem_line = error.message, error.line
    return response
