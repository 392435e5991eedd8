"""Keeps matches in one SQLite file, for one server."""
