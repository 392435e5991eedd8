"""The release's number. `make generate` copies it into the clients' packages."""

__version__ = "0.3.0"
