"""The ways in which a referee speaks to a bot."""
