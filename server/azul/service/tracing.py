"""Lets a log line name the request that caused it, by the ids that its caller sent."""

import re
from contextvars import ContextVar

Trace = dict[str, str]  # the fields to add to a log line

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-.*)?")
_LONGEST_ID = 200

# A task or a timer inherits this from the code that starts it. Work that is done for many callers
# must therefore set it for each of them.
current_trace: ContextVar[Trace | None] = ContextVar("current_trace", default=None)


def trace_of(traceparent: str, request_id: str) -> Trace | None:
    """Takes the two headers' values. A malformed `traceparent` is ignored, as W3C asks."""
    trace = {}
    if traceparent and _TRACEPARENT.fullmatch(traceparent):
        trace["traceparent"] = traceparent[:_LONGEST_ID]
    if request_id:
        trace["x_request_id"] = request_id[:_LONGEST_ID]
    return trace or None
