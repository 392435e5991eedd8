"""Refusals, as a status code, a stable reason and a sentence."""

import logging

import grpc

from azul.match import Refused
from azul.rules import IllegalMove
from azul.store import StoreUnavailable

DOMAIN = "azul-arena"

# A message travels twice in the trailers, and a client drops trailers past 8 KB.
_LONGEST_MESSAGE = 400

_log = logging.getLogger("azul.service")
_Code = grpc.StatusCode

# Every other reason is FAILED_PRECONDITION. A test holds this against errors.proto.
_REASONS = {
    _Code.INVALID_ARGUMENT: (
        "MALFORMED_MOVE INVALID_FIELD INVALID_POSITION INVALID_RECORD INVALID_DEAL UNKNOWN_BOT"
        " INVALID_BOT_OPTION INVALID_CURSOR"
    ),
    _Code.NOT_FOUND: "MATCH_NOT_FOUND",
    _Code.ABORTED: "WRONG_TURN ANALYSIS_FAILED",
    _Code.ALREADY_EXISTS: "REQUEST_ID_REUSED",
    _Code.OUT_OF_RANGE: "EVENT_OUT_OF_RANGE",
    _Code.UNAUTHENTICATED: "API_KEY_REQUIRED",
    _Code.PERMISSION_DENIED: "WRONG_TOKEN INVITATION_REQUIRED ADMIN_KEY_REQUIRED NOT_ALLOWED",
    _Code.RESOURCE_EXHAUSTED: (
        "RATE_LIMITED TOO_MANY_MATCHES TOO_MANY_STREAMS STORAGE_FAILED ANALYSIS_BUSY"
    ),
    _Code.UNIMPLEMENTED: "ANALYSIS_DISABLED TEST_MODE_OFF",
    _Code.UNAVAILABLE: "INJECTED_FAULT SHUTTING_DOWN DATABASE_UNAVAILABLE",
    _Code.INTERNAL: "INTERNAL_ERROR",
}
_CODES = {reason: code for code, reasons in _REASONS.items() for reason in reasons.split()}


class ApiError(Exception):
    """A refusal that a caller may see. The code follows from the reason unless it is given."""

    def __init__(self, reason: str, message: str, code: grpc.StatusCode | None = None) -> None:
        super().__init__(reason, message)
        if len(message) > _LONGEST_MESSAGE:
            message = message[: _LONGEST_MESSAGE - 3] + "..."
        self.reason = reason
        self.message = message
        self.code = code or _CODES.get(reason, _Code.FAILED_PRECONDITION)

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}"


def as_api_error(error: Exception) -> ApiError:
    """What a caller may hear of an error. One that is no refusal goes to the log instead."""
    if isinstance(error, ApiError):
        return error
    if isinstance(error, Refused | IllegalMove):
        return ApiError(error.reason, error.message)
    if isinstance(error, StoreUnavailable):
        return database_unavailable()
    _log.error("internal error", exc_info=error)
    return ApiError("INTERNAL_ERROR", "the server has a fault; its log has the details")


def invalid(message: str) -> ApiError:
    return ApiError("INVALID_FIELD", message)


def wrong_token() -> ApiError:
    return ApiError("WRONG_TOKEN", "this is not the token of a seat in this match")


def not_found() -> ApiError:
    return ApiError("MATCH_NOT_FOUND", "no match has this id")


def database_unavailable() -> ApiError:
    message = "the database is out of reach, and the call may have taken effect: repeat it"
    return ApiError("DATABASE_UNAVAILABLE", message)


def shutting_down() -> ApiError:
    return ApiError("SHUTTING_DOWN", "the server is stopping; repeat the call once it is back")
