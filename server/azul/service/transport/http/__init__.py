"""The same services over HTTP, by Connect and gRPC-Web, and the files of the web table."""

from azul.service.transport.http.listener import HttpListener
from azul.service.transport.http.origins import OriginGuard
from azul.service.transport.http.router import Router
from azul.service.transport.http.static_files import TableFiles

__all__ = ["HttpListener", "OriginGuard", "Router", "TableFiles"]
