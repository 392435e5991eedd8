"""The same services over HTTP, by Connect, gRPC-Web and WebSocket, and the web table's files."""

from azul.service.transport.http.listener import HttpListener
from azul.service.transport.http.router import Router

__all__ = ["HttpListener", "Router"]
