"""A database's URL, as `psql` takes it. It may hold a password, so it is never shown whole."""

import os
import re
import ssl
from typing import Any
from urllib.parse import unquote, urlencode

from azul.store.protocol import StoreError

_FORM = re.compile(r"(postgres(?:ql)?://(?:[^@/?#]*@)?)([^@?#]*)(?:\?([^#]*))?")

# Parameters of libpq that asyncpg lacks, and would send to the database as settings.
# These tune what we do in our own way, or leave to the system.
_IGNORED = {
    *("keepalives", "keepalives_idle", "keepalives_interval", "keepalives_count"),
    *("tcp_user_timeout", "client_encoding", "load_balance_hosts", "sslcompression", "sslsni"),
    *("min_protocol_version", "max_protocol_version"),
}
# These can ask for a check that asyncpg does not make. Each has the values that ask for none.
_UNCHECKED = {
    "gssencmode": ("disable", "prefer"),
    "gssdelegation": ("0",),
    "sslcertmode": ("allow",),
    "requirepeer": (),
    "require_auth": (),
    "sslcrldir": (),
}


def shown(url: str) -> str:
    """The host and the database alone. Raises `StoreError` if it is no PostgreSQL URL."""
    return f"postgresql://{_parsed(url)[2]}"


def malformed() -> StoreError:
    return StoreError(
        "--database takes a URL such as postgresql://user:password@host:5432/name, in which"
        " a password's @ / ? and # are written %40 %2F %3F and %23"
    )


def connect_arguments(url: str) -> dict[str, Any]:
    """What `asyncpg.connect` needs to do as libpq would."""
    start, place, query = _parsed(url).groups("")
    pairs = (pair.partition("=") for pair in query.split("&") if pair)
    given = {unquote(name): unquote(value) for name, _, value in pairs}
    given = {name: value for name, value in given.items() if value and name not in _IGNORED}
    for name, harmless in _UNCHECKED.items():
        if name in given and given.pop(name) not in harmless:
            raise StoreError(f"the driver, asyncpg, cannot do what the URL's `{name}` asks")
    given.setdefault("application_name", given.pop("fallback_application_name", "azul"))

    seconds = given.pop("connect_timeout", os.environ.get("PGCONNECT_TIMEOUT", "0"))
    if not re.fullmatch(r"-?[0-9]{1,9}", seconds.strip()):
        raise StoreError("`connect_timeout` must be a whole number of seconds")
    arguments: dict[str, Any] = {"timeout": int(seconds) if int(seconds) > 0 else 5}
    if context := _tls_context(given):
        arguments["ssl"] = context
    if "hostaddr" in given:
        if context or given.get("sslmode") == "verify-full":
            raise StoreError("the driver, asyncpg, cannot verify a host that has a `hostaddr`")
        hosts, slash, name = place.partition("/")
        port = re.search(r":[0-9]+$", hosts)
        host = given.pop("hostaddr")
        place = f"{f'[{host}]' if ':' in host else host}{port[0] if port else ''}{slash}{name}"
    return {"dsn": f"{start}{place}?{urlencode(given)}", **arguments}


def _parsed(url: str) -> re.Match[str]:
    found = _FORM.fullmatch(url)
    if found is None or "@" in re.sub(r"[?&](user|password)=[^&]*", "", url[found.end(2) :]):
        raise malformed()
    return found


def _tls_context(given: dict[str, str]) -> ssl.SSLContext | None:
    """Puts the URL's terms for TLS as asyncpg knows them. Trusting the system takes a context."""
    if given.pop("ssl", "") == "true" or given.pop("requiressl", "") == "1":
        given.setdefault("sslmode", "require")
    roots = given.get("sslrootcert", os.environ.get("PGSSLROOTCERT", ""))
    if given.pop("channel_binding", "") == "require":
        # asyncpg has no channel binding. A verified certificate keeps out the same impostor.
        given["sslmode"], roots = "verify-full", roots or "system"
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if given.get(name, "system") != "system" and not os.access(given[name], os.R_OK):
            raise StoreError(f"cannot read {given[name]}, which the URL gives as `{name}`")
    if roots != "system":
        return None
    if given.get("sslmode", "verify-full") != "verify-full":
        raise StoreError("`sslrootcert=system` needs `sslmode=verify-full`")
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    if "sslcert" in given:
        context.load_cert_chain(given["sslcert"], given.get("sslkey"), given.get("sslpassword", ""))
    return context
