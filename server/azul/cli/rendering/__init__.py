"""Boards, tables, progress and prompts for a terminal."""
