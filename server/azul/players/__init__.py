"""What can sit in a seat: a plugin, a process, a sandbox."""
