"""Reads a certificate and its key, for gRPC and for HTTP."""

import base64
import re
import ssl
from pathlib import Path

from azul.service.config import ServingError

_CERTIFICATE = re.compile(rb"-----BEGIN [A-Z0-9 ]*CERTIFICATE-----([^-]*)")
# The object identifiers, in DER, by which a certificate names the kind of its own key. gRPC's
# clients for Python, C++ and Ruby offer no signature that any other kind of key can make.
_USABLE_KEYS = {
    "RSA": bytes.fromhex("06092a864886f70d010101"),
    "P-256": bytes.fromhex("06082a8648ce3d030107"),
    "P-384": bytes.fromhex("06052b81040022"),
}


class Tls:
    """Raises `ServingError` for files with which a handshake would fail."""

    def __init__(self, cert: Path, key: Path) -> None:
        self.context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            self.key, self.chain = key.read_bytes(), cert.read_bytes()
            self.context.load_cert_chain(cert, key, password="")
        except ssl.SSLError:
            message = f"{cert} and {key} are not a PEM certificate and its unencrypted key"
            raise ServingError(message) from None
        except OSError as error:
            raise ServingError(f"cannot read {error.filename}: {error.strerror}") from None
        first = base64.b64decode(_CERTIFICATE.findall(self.chain)[0])
        if not any(identifier in first for identifier in _USABLE_KEYS.values()):
            kinds = ", ".join(_USABLE_KEYS)
            raise ServingError(f"gRPC can't use the kind of key in {key}: use one of {kinds}")
