"""Plays a tournament's games."""
