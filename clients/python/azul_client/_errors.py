"""The errors of a call, each with a stable reason and a sentence."""

from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2

from azul.v1 import errors_pb2

_Code = grpc.StatusCode


class AzulError(Exception):
    """A call failed.

    `reason` is a name from `ErrorReason` without its prefix, such as `LINE_FULL`. It is empty if
    the failure did not come from an Azul server. `code` is the gRPC status.
    """

    def __init__(self, reason: str, message: str, code: grpc.StatusCode) -> None:
        super().__init__(reason, message, code)
        self.reason = reason
        self.message = message
        self.code = code

    def __str__(self) -> str:
        return f"{self.message} ({self.reason})" if self.reason else self.message


class IllegalMoveError(AzulError, ValueError):
    """The move is malformed, or the rules don't allow it."""


class InvalidRequestError(AzulError, ValueError):
    """An argument is wrong, whatever the state of the match."""


class NotFoundError(AzulError):
    """There is no such match."""


class DeniedError(AzulError):
    """The key, token or invitation does not allow the call."""


class StateError(AzulError):
    """The call does not fit the match as it stands: it is full, over, or at another turn."""


class LimitError(AzulError):
    """The server is at one of its limits."""


class UnavailableError(AzulError):
    """The server was not reached in time. The call may have taken effect."""


_BY_CODE: dict[grpc.StatusCode, type[AzulError]] = {
    _Code.INVALID_ARGUMENT: InvalidRequestError,
    _Code.OUT_OF_RANGE: InvalidRequestError,
    _Code.NOT_FOUND: NotFoundError,
    _Code.UNAUTHENTICATED: DeniedError,
    _Code.PERMISSION_DENIED: DeniedError,
    _Code.FAILED_PRECONDITION: StateError,
    _Code.ABORTED: StateError,
    _Code.ALREADY_EXISTS: StateError,
    _Code.RESOURCE_EXHAUSTED: LimitError,
    _Code.UNAVAILABLE: UnavailableError,
}
# A connection that breaks under a call surfaces as any of these.
_BROKEN = {
    _Code.UNAVAILABLE,
    _Code.DEADLINE_EXCEEDED,
    _Code.CANCELLED,
    _Code.INTERNAL,
    _Code.UNKNOWN,
}
_ILLEGAL = {
    errors_pb2.ErrorReason.Name(errors_pb2.ErrorReason.ValueType(n)).removeprefix("ERROR_REASON_")
    for n in range(
        errors_pb2.ERROR_REASON_MALFORMED_MOVE, errors_pb2.ERROR_REASON_WALL_COLUMN_HAS_COLOR + 1
    )
} | {"SEND_EXPECTED", "WRONG_COLOR", "NOT_A_NEIGHBOR", "WALL_SPACE_HAS_OTHER_COLOR"}


def typed(reason: str, message: str, code: grpc.StatusCode) -> AzulError:
    if reason in _ILLEGAL:
        return IllegalMoveError(reason, message, code)
    if not reason and code in _BROKEN:
        return UnavailableError(reason, message, code)
    return _BY_CODE.get(code, AzulError)(reason, message, code)


def invalid(message: str, reason: str = "INVALID_FIELD") -> AzulError:
    """An error in an argument, found before any call."""
    return typed(reason, message, _Code.INVALID_ARGUMENT)


def from_rpc(error: Any) -> AzulError:
    """The error for a failed call of `grpc` or `grpc.aio`."""
    info = error_details_pb2.ErrorInfo()
    for key, value in error.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                detail.Unpack(info)
    reason = info.reason if info.domain == "azul-arena" else ""
    return typed(reason, error.details() or error.code().name, error.code())


def closed() -> AzulError:
    return AzulError("", "the client is closed", _Code.CANCELLED)


def cut_short() -> AzulError:
    return UnavailableError("", "the stream ended before the match did", _Code.UNAVAILABLE)
