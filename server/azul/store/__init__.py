"""Matches in SQLite."""
