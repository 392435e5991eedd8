"""A real server for a test. With pytest, ask for the fixture `azul_server` instead."""

from azul.testing._process import ServerError, ServerProcess

__all__ = ["ServerError", "ServerProcess"]
