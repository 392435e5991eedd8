"""A database belongs to the kind of server that first used it, and the other kinds refuse it.

Each kind lets other people in: a test server lets anyone end any match, and a league shows its
matches to its entrants.
"""

from collections.abc import Sequence
from typing import Literal

from azul.store.database import Schema
from azul.store.protocol import StoreError

Kind = Literal["app", "league", "test"]

_SERVERS = {"app": "an ordinary server", "league": "a league", "test": "a test server"}


def require_kind(wanted: Kind, owners: Sequence[Kind]) -> None:
    """`owners` are the kinds that the database may belong to."""
    if wanted not in owners:
        raise StoreError(
            f"it belongs to {_SERVERS[owners[0]]}, and {_SERVERS[wanted]} needs one of its own"
        )


def marking(schema: Schema, kind: Kind) -> Schema:
    """The same schema, which gives a database its kind as it makes or migrates it."""
    return schema._replace(
        write_version=f"{schema.write_version}; UPDATE clock SET kind = '{kind}'"
    )
