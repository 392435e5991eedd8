"""Help for integration tests."""
