"""A database's URL, which must never be shown whole since it may hold a password."""

import re

from azul.store.protocol import StoreError

_FORM = re.compile(r"postgres(?:ql)?://(?:[^@/?#]*@)?([^@?#]*)(?:\?[^#]*)?")


def shown(url: str) -> str:
    """The host and the database alone. Raises `StoreError` if it is no PostgreSQL URL."""
    found = _FORM.fullmatch(url)
    if found is None or "@" in re.sub(r"[?&](user|password)=[^&]*", "", url[found.end(1) :]):
        raise malformed()
    return f"postgresql://{found[1]}"


def malformed() -> StoreError:
    return StoreError(
        "--database takes a URL such as postgresql://user:password@host:5432/name, in which"
        " a password's @ / ? and # are written %40 %2F %3F and %23"
    )
