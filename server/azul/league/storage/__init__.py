"""The league's own tables, in SQLite or PostgreSQL."""
