"""Small bot projects to start from."""
