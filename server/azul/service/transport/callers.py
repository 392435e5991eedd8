"""Reads who is calling from a call's headers, on any transport."""

from collections.abc import Mapping

from grpc import StatusCode

from azul.service.access.keys import Caller
from azul.service.config import Listening
from azul.service.errors import ApiError
from azul.service.tracing import trace_of

_PROXY_HEADERS = frozenset(
    ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
)


def caller_of(
    headers: Mapping[str, str], address: str, where: Listening, proxied: bool = False
) -> Caller:
    """The headers' names are in lower case. `address` is that of the connection's other end.

    Raises `ApiError` for a call that came through a proxy to a server that is only for its machine.
    `proxied` says so where no header does.
    """
    if (proxied or not _PROXY_HEADERS.isdisjoint(headers)) and where.local_only:
        raise ApiError(
            "",
            "this call came through a proxy, and a server with no key answers only its own"
            " machine: start it with --behind-proxy, and with --api-key or --open",
            StatusCode.PERMISSION_DENIED,
        )
    scheme, _, key = headers.get("authorization", "").partition(" ")
    if where.behind_proxy:
        # A proxy adds its own caller last. Whatever comes before that, anyone could have written.
        address = headers.get("x-forwarded-for", "").rpartition(",")[2].strip() or address
    return Caller(
        key.strip() if scheme.lower() == "bearer" else "",
        address,
        understands=headers.get("azul-understands", ""),
        trace=trace_of(headers.get("traceparent", ""), headers.get("x-request-id", "")),
    )
