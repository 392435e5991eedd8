"""The server: handlers, access and limits."""
