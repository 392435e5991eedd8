"""The two lines that a trusted bot's process may write besides its answers."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

from azul.players.plugins.bot import Unavailable

_MOST_COUNTS = 16
_ASIDE = re.compile(rb'{\s*"(counts|unavailable)"')


def counts_line(counts: Mapping[str, int]) -> bytes:
    return json.dumps({"counts": tidy_counts(counts)}).encode() + b"\n"


def outage_line(outage: Unavailable) -> bytes:
    fields = {"unavailable": str(outage)[:1000], "retrySeconds": outage.retry_seconds}
    return json.dumps(fields).encode() + b"\n"


def aside_in(line: bytes) -> dict[str, int] | Unavailable | None:
    """The counts or the outage that the line tells of. None for any other line."""
    if _ASIDE.match(line):
        with suppress(ValueError, TypeError, AttributeError, RecursionError, OverflowError):
            fields = json.loads(line)
            if "unavailable" in fields:
                return Unavailable(str(fields["unavailable"])[:1000], fields.get("retrySeconds"))
            if len(fields) == 1:
                return tidy_counts(fields["counts"])
    return None


def tidy_counts(counts: Mapping[str, int]) -> dict[str, int]:
    """Drops what is no count, so that a slip in counting can't cost a game."""
    tidy = {}
    for name, count in list(counts.items())[:_MOST_COUNTS]:
        with suppress(ValueError, TypeError):
            if re.fullmatch(r"[^\W_][\w -]{0,31}", name) and 0 <= count < 2**53:
                tidy[name] = int(count)
    return tidy
