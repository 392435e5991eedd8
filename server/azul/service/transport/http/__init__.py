"""The same services over HTTP, by the Connect protocol, and the files of the web table."""

from azul.service.transport.http.listener import HttpListener, start_http

__all__ = ["HttpListener", "start_http"]
