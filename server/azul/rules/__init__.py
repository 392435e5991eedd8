"""The game: pure, with no I/O."""
