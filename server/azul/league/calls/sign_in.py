"""Signing in through an OpenID Connect provider, which gives a member their own token."""

from azul.league.accounts.sign_in import OpenIdProvider
from azul.league.calls.messages import short_text
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied, refusal
from azul.service.errors import invalid
from azul.v1 import sign_in_pb2 as pb


async def start_sign_in(
    visit: LeagueVisit, request: pb.StartSignInRequest
) -> pb.StartSignInResponse:
    url, state = await _provider(visit).start(_secret(request.secret))
    return pb.StartSignInResponse(url=url, state=state)


async def finish_sign_in(
    visit: LeagueVisit, request: pb.FinishSignInRequest
) -> pb.FinishSignInResponse:
    provider, code = _provider(visit), short_text(request.code, "code", 8000)
    email = await provider.verified_email(_secret(request.secret), code)
    # Only ASCII letters may differ in case: other letters that look alike are other mailboxes.
    members = [
        member
        for member in await visit.league.accounts.members()
        if member.person.email.encode().lower() == email.encode(errors="replace").lower()
    ]
    if len(members) != 1:
        how_many = "several people" if members else "nobody"
        raise refusal("NOT_IN_LEAGUE", f"the roster has {how_many} with the email {email[:256]!r}")
    if not members[0].token:
        raise denied("your link is revoked: ask the organizer for a new one")
    return pb.FinishSignInResponse(token=members[0].token)


def _provider(visit: LeagueVisit) -> OpenIdProvider:
    if visit.league.openid is None:
        raise refusal("NOT_READY", "this league has no provider to sign in with")
    return visit.league.openid


def _secret(secret: str) -> str:
    if not 16 <= len(secret) <= 128:
        raise invalid("`secret` has 16 to 128 characters")
    return secret
