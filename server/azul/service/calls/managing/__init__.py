"""The calls that manage a match: they change it in ways that are no part of play."""
