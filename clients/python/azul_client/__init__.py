"""A thin client for an Azul Arena server."""
