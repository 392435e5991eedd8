"""The other things that a player can do at the table: `Offer` and `Resign`."""

from azul.match import Forfeited, offers
from azul.service.access.keys import Caller, hash_of
from azul.service.calls.authority import seat_in
from azul.service.calls.managing import rematch
from azul.service.calls.once import Once
from azul.service.calls.view import View
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.lobby import Lobby
from azul.v1.manage_pb2 import OfferRequest, OfferResponse
from azul.v1.match_service_pb2 import ResignRequest, ResignResponse
from azul.wire.events import OFFER_ACTIONS, OFFER_KINDS


async def offer(lobby: Lobby, request: OfferRequest, caller: Caller) -> OfferResponse:
    token = request.token
    live, seat = await seat_in(lobby, request.match_id, token, caller)
    view, policy = View(lobby, live, token, seat, lobby.keys.is_admin(caller)), live.header.policy
    if request.kind not in OFFER_KINDS:
        raise invalid("`kind` must be a draw, an abort, a take-back or a rematch")
    if request.action and request.action not in OFFER_ACTIONS:
        raise invalid(f"`action` has no value {request.action}")
    kind, action = OFFER_KINDS[request.kind], OFFER_ACTIONS.get(request.action, "make")
    now = live.unix_time()

    def answer(draft: Draft) -> None:
        offers.answer(draft.match, draft.require_seat(hash_of(token)), kind, action, now)

    if kind == "rematch" and action == "make":
        await rematch.ask(lobby, live, token, request.request_id, caller)
    elif kind == "rematch":
        await rematch.refuse(lobby, live, token, action, request.request_id)
    elif policy.HasField("offers") and not policy.offers:
        raise ApiError("NOT_ALLOWED", "this match's policy allows no offers")
    else:
        await lobby.change(live, Once(answer, request.request_id, kind, action, by=token))
    return OfferResponse(match=await view.message())


async def resign(lobby: Lobby, request: ResignRequest, caller: Caller) -> ResignResponse:
    live, _ = await seat_in(lobby, request.match_id, request.token, caller)

    def give_up(draft: Draft) -> None:
        seat = draft.require_seat(hash_of(request.token))
        earlier = draft.match.forfeits.get(seat)
        if earlier is None or earlier.reason != "resigned":
            draft.match.forfeit(Forfeited(seat, "resigned"))

    await lobby.change(live, give_up)
    return ResignResponse()
