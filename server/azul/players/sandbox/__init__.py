"""Runs a stranger's code with no network, few files, and limits."""
