"""Tournaments: schedule, runners, ratings and report."""
