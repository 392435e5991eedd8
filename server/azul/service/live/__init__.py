"""Matches in memory: their commits, clocks, hosted bots and upkeep."""
