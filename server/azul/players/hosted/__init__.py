"""The worker processes in which a server's own bots think."""
