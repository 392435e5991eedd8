"""Starts and stops a server, and gives it logs and metrics."""
