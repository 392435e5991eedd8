"""Who is calling: keys, tokens and request ids. Only their hashes are ever kept."""

import hmac
import re
import secrets
from dataclasses import dataclass, field
from hashlib import sha256

from azul.service.errors import ApiError, invalid
from azul.service.tracing import Trace

HASH_BYTES = 32

_WATCH_TOKEN = re.compile("watch-([0-9]{1,4})-")


@dataclass(slots=True)
class Caller:
    """The bearer key of a call, and the address that it comes from, with no port."""

    key: str = field(repr=False)
    peer: str
    admitted: bool = False
    trace: Trace | None = None
    # The `azul-understands` header of a caller in binary, which drops the fields that it does not
    # know. A caller in JSON sees them all, and has "*".
    understands: str = "*"
    in_json: bool = False  # then a reply may be `InJson` or `LackingGame`


class Keys:
    """The key that lets one play, if the server wants one, and the admin key."""

    def __init__(self, api_key: str, admin_key: str) -> None:
        self._api_key = api_key
        self._admin_key = admin_key

    def replace_admin_key(self, admin_key: str) -> None:
        self._admin_key = admin_key

    def lets_in(self, caller: Caller) -> bool:
        return not self._api_key or _same(caller.key, self._api_key) or self.is_admin(caller)

    def admit(self, caller: Caller) -> None:
        if not self.lets_in(caller):
            raise key_required(caller)

    def require_admin(self, caller: Caller, deed: str) -> None:
        if not self.is_admin(caller):
            raise ApiError("ADMIN_KEY_REQUIRED", f"{deed} takes the admin key")

    def is_admin(self, caller: Caller) -> bool:
        return bool(self._admin_key) and _same(caller.key, self._admin_key)


def key_required(caller: Caller) -> ApiError:
    problem = "this is not the server's API key" if caller.key else "an API key is required"
    return ApiError("API_KEY_REQUIRED", f"{problem}: send `authorization: Bearer KEY`")


def hash_of(token: str) -> bytes:
    return sha256(token.encode()).digest()


def request_hash(token: str, request_id: str) -> bytes:
    """Names a request by its token too, so that nobody can use or spoil another's request id."""
    if len(request_id) > 128:
        raise invalid("`request_id` has at most 128 characters")
    return sha256(hash_of(token) + request_id.encode()).digest()[:16]


def token_for(given: str, request_id: str, field_name: str) -> str:
    """The token that a request brings, or a new one."""
    if not given:
        if request_id:
            raise invalid(f"`request_id` needs a `{field_name}` of your own making")
        return secrets.token_hex(16)
    if not 16 <= len(given) <= 128:
        raise invalid(f"`{field_name}` must have 16 to 128 characters")
    return given


def invitation(creator_token: str, match_id: str, seat: int) -> str:
    """Derived, so that a repeated create can return it although only its hash is stored."""
    purpose = f"invitation {match_id} {seat}".encode()
    return hmac.new(creator_token.encode(), purpose, sha256).hexdigest()[:32]


def watch_token(creator: bytes, match_id: str, lag: int) -> str:
    """Signed with the hash of the creator's token, so that any server can check it."""
    signature = hmac.digest(creator, f"watch {match_id} {lag}".encode(), sha256)
    return f"watch-{lag}-{signature.hex()[:32]}"


def lag_of(token: str, creator: bytes, match_id: str) -> int | None:
    """None unless it is a watch token of this match."""
    parts = _WATCH_TOKEN.match(token)
    if parts and _same(token, watch_token(creator, match_id, int(parts[1]))):
        return int(parts[1])
    return None


def _same(given: str, key: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), key.encode())
