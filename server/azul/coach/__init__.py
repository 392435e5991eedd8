"""Helps a player to improve: why games were lost, and puzzles."""
