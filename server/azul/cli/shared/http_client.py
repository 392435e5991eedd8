"""Makes a server's unary calls on its HTTP port, by the Connect protocol."""

import json
import re
import ssl
import time
import urllib.error
import urllib.request
from functools import cache
from http.client import HTTPException
from typing import Any

import grpc
from google.protobuf.descriptor import Descriptor, MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from azul.v1 import bot_service_pb2, league_pb2, match_service_pb2, rules_service_pb2
from azul_client import AzulError

_FILES = (match_service_pb2, rules_service_pb2, bot_service_pb2, league_pb2)
_LOOPBACK = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:|/|$)", re.IGNORECASE)
_CALL_SECONDS, _RETRY_SECONDS = 120.0, 60.0
_PROTO = "application/proto"
_PASSING = (429, 502, 503, 504)


class HttpClient:
    """Once the server has answered, an outage is waited out: give a change its request id.

    `tls` makes an http:// site https://. It may name a certificate to trust.
    """

    def __init__(self, site: str, key: str = "", tls: bool | str = False) -> None:
        self.site = (re.sub("(?i)^http:", "https:", site) if tls else site).rstrip("/")
        self._key = key
        handlers: list[urllib.request.BaseHandler] = []
        if isinstance(tls, str):
            trusting = ssl.create_default_context(cafile=tls)
            handlers.append(urllib.request.HTTPSHandler(context=trusting))
        if _LOOPBACK.match(site):
            handlers.append(urllib.request.ProxyHandler({}))
        self._opener = urllib.request.build_opener(*handlers)
        self._reached = False

    def ask(self, request: Message) -> Any:
        """Makes the one call that takes this kind of request. Raises `AzulError`."""
        give_up, pause = time.monotonic() + _RETRY_SECONDS, 0.1
        while True:
            try:
                return self._ask_once(request)
            except AzulError as error:
                passes = error.code is grpc.StatusCode.UNAVAILABLE or error.reason == "RATE_LIMITED"
                if not (passes and self._reached and time.monotonic() < give_up):
                    raise
            time.sleep(pause := min(2 * pause, 2.0))

    def _ask_once(self, request: Message) -> Any:
        method = _method_of(request.DESCRIPTOR)
        url = f"{self.site}/{method.containing_service.full_name}/{method.name}"
        headers = {"content-type": _PROTO, "azul-understands": "special_factories"}
        post = urllib.request.Request(url, request.SerializeToString(), headers, method="POST")
        if self._key:
            post.add_unredirected_header("authorization", f"Bearer {self._key}")
        try:
            with self._opener.open(post, timeout=_CALL_SECONDS) as answer:
                if answer.headers.get_content_type() != _PROTO:
                    raise DecodeError
                reply = GetMessageClass(method.output_type).FromString(answer.read())
        except urllib.error.HTTPError as refusal:
            with refusal:
                raise self._error_in(refusal) from None
        except DecodeError:
            raise AzulError(
                "", f"{self.site} is no Azul server", grpc.StatusCode.UNIMPLEMENTED
            ) from None
        except (OSError, HTTPException, ValueError) as error:
            why = f"cannot reach a server at {self.site}: {getattr(error, 'reason', error)}"
            raise AzulError("", why, grpc.StatusCode.UNAVAILABLE) from None
        self._reached = True
        return reply

    def _error_in(self, refusal: urllib.error.HTTPError) -> AzulError:
        """The server's own, as the Connect protocol writes it, or else a proxy's."""
        try:
            error = json.load(refusal)
            message, code = str(error["message"]), grpc.StatusCode[error["code"].upper()]
        except (OSError, HTTPException, ValueError, LookupError, TypeError, AttributeError):
            code = grpc.StatusCode["UNAVAILABLE" if refusal.code in _PASSING else "UNKNOWN"]
            return AzulError("", f"{self.site} answers {refusal.code} {refusal.reason}", code)
        self._reached = True
        return AzulError(refusal.headers.get("azul-reason", ""), message, code)


@cache
def _method_of(request: Descriptor) -> MethodDescriptor:
    services = (service for file in _FILES for service in file.DESCRIPTOR.services_by_name.values())
    methods: list[MethodDescriptor] = [method for service in services for method in service.methods]
    return next(method for method in methods if method.input_type is request)
