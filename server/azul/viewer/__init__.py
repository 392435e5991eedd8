"""The replay viewer as a page that needs no other file."""
