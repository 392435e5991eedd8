"""How a league refuses: to its organizer at the command line, and to a caller."""

import grpc

from azul.service.errors import ApiError

_Code = grpc.StatusCode

# A test holds this against `LeagueReason` in league.proto.
CODES = {
    "NOT_IN_LEAGUE": _Code.NOT_FOUND,
    "NAME_TAKEN": _Code.ALREADY_EXISTS,
    "INVALID_ENTRY": _Code.INVALID_ARGUMENT,
    "DAILY_LIMIT": _Code.RESOURCE_EXHAUSTED,
    "SUBMISSIONS_CLOSED": _Code.FAILED_PRECONDITION,
    "DISQUALIFIED": _Code.PERMISSION_DENIED,
    "NOT_READY": _Code.FAILED_PRECONDITION,
}


class LeagueError(Exception):
    """The organizer must change something, and the message says what."""


class StorageError(LeagueError):
    """The disk can't be used. The change that was asked for is not made."""


def refusal(reason: str, message: str) -> ApiError:
    return ApiError(reason, message, CODES[reason])


def denied(message: str) -> ApiError:
    return ApiError("WRONG_TOKEN", message)
