"""A tournament's stored games, and the standings that follow from them."""
