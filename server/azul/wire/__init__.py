"""The game and its events as proto messages, and back. Import from the modules."""
