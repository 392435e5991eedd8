"""Matches in memory: their commits, clocks and hosted bots."""
