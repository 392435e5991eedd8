"""Keeps matches in PostgreSQL, for any number of servers. It needs the extra `postgres`."""
