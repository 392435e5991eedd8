"""Keeps matches, in SQLite or in PostgreSQL, behind one protocol."""

from azul.store.matches import settings_of, stored_match
from azul.store.open_turn import OpenTurn
from azul.store.protocol import MatchDamaged, Store, StoreError, StoreUnavailable
from azul.store.rows import (
    Append,
    Edit,
    EventRow,
    FeedRow,
    Head,
    Listing,
    MatchRow,
    MatchSearch,
    Span,
    StoredMatch,
    Version,
)

__all__ = [
    "Append",
    "Edit",
    "EventRow",
    "FeedRow",
    "Head",
    "Listing",
    "MatchDamaged",
    "MatchRow",
    "MatchSearch",
    "OpenTurn",
    "Span",
    "Store",
    "StoreError",
    "StoreUnavailable",
    "StoredMatch",
    "Version",
    "settings_of",
    "stored_match",
]
