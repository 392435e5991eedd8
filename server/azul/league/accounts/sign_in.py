"""Learns a person's verified email from an OpenID Connect provider. Authlib checks the tokens."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from azul.extras import missing_extra
from azul.league.errors import LeagueError, denied, refusal
from azul.league.folder import LeagueFolder

_SAFE_ISSUER = re.compile(r"https://.+|http://(localhost|127\.[\d.]+|\[::1\])([:/].*)?")


class OpenIdProvider:
    """It stores nothing. All that a sign-in needs is derived from a secret that the browser keeps,
    so a code is of no use to anyone but the browser that asked for it."""

    def __init__(self, folder: LeagueFolder) -> None:
        settings = folder.settings
        if not _SAFE_ISSUER.fullmatch(issuer := settings.openid_issuer or ""):
            raise LeagueError("openid_issuer must start with https://")
        if missing := missing_extra("openid", "authlib"):
            raise LeagueError(f"openid_issuer is set, and {missing}")
        from authlib.integrations.starlette_client import OAuth

        self._folder = folder
        self._home = f"{(settings.url or '').rstrip('/')}/"
        self._client: Any = OAuth().register(
            "provider",
            client_id=settings.openid_client_id,
            client_secret=settings.openid_client_secret,
            server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
        )

    async def start(self, secret: str) -> tuple[str, str]:
        """The provider's page, and the state that it will send back."""
        values = {name: self._derive(name, secret) for name in ("state", "nonce", "code_verifier")}
        with _asking():
            asked = await self._client.create_authorization_url(self._home, **values)
        return asked["url"], asked["state"]

    async def verified_email(self, secret: str, code: str) -> str:
        client, verifier = self._client, self._derive("code_verifier", secret)
        with _asking():
            token = await client.fetch_access_token(self._home, code=code, code_verifier=verifier)
            claims = await client.parse_id_token(token, self._derive("nonce", secret))
            if claims is None:
                raise denied("the provider does not say who has signed in")
            if "email" not in claims:  # a provider may tell it only when it is asked
                claims = await client.userinfo(token={**token, "userinfo": claims})
        if claims.get("email_verified") not in (True, "true") or not claims.get("email"):
            raise denied("the provider has not verified this account's email: use your own link")
        return str(claims["email"])

    def _derive(self, name: str, secret: str) -> str:
        return self._folder.derive(f"openid {name} {secret}").hex()


@contextmanager
def _asking() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from httpx2 import HTTPError

    try:
        yield
    except AuthlibBaseError as error:
        raise denied(f"the provider refuses this sign-in: {str(error)[:200]}") from None
    except (HTTPError, ValueError, KeyError, RuntimeError) as error:
        why = f"{type(error).__name__}: {str(error)[:200]}"
        raise refusal("NOT_READY", f"the provider does not answer as it should ({why})") from None
