"""Ratings, the sequential test and schedules. Nothing here does I/O."""
