"""A refusal in the standard messages that gRPC, gRPC-Web and Connect carry it in."""

from typing import Any

from google.rpc import error_details_pb2, status_pb2

from azul.service.errors import DOMAIN, ApiError


def error_info(error: ApiError) -> Any:
    return error_details_pb2.ErrorInfo(reason=error.reason, domain=DOMAIN)


def status_bytes(error: ApiError) -> bytes:
    """The value of the trailer `grpc-status-details-bin`."""
    status = status_pb2.Status(code=error.code.value[0], message=error.message)
    status.details.add().Pack(error_info(error))
    return bytes(status.SerializeToString())
