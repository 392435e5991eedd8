"""Keeps matches in SQLite."""

from azul.store.database import EventRow, MatchRow, Store
from azul.store.files import StoreError
from azul.store.matches import settings_of, stored_match

__all__ = ["EventRow", "MatchRow", "Store", "StoreError", "settings_of", "stored_match"]
