"""`TestingService`: scripted deals, a clock moved by hand, and injected faults."""

from typing import Any

from azul.match import Match
from azul.match.clock import MAX_SECONDS
from azul.rules import Phase
from azul.service.access.keys import Caller, hash_of
from azul.service.config import MAX_ROUNDS
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import match_service_pb2
from azul.v1 import testing_service_pb2 as pb
from azul.wire.moves import tiles_from_proto

_MOST_FAULTS = 10_000
_UNARY = [
    method.name
    for method in match_service_pb2.DESCRIPTOR.services_by_name["MatchService"].methods
    if not method.server_streaming
]


class Testing:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        # A match's id or the hash of a creator's token, and a method's name or "" for any.
        self._faults: list[tuple[str | bytes, str]] = []

    async def check_test_mode(
        self, request: pb.CheckTestModeRequest, caller: Caller
    ) -> pb.CheckTestModeResponse:
        return pb.CheckTestModeResponse()

    async def script_deals(
        self, request: pb.ScriptDealsRequest, caller: Caller
    ) -> pb.ScriptDealsResponse:
        live = await self._lobby.find(request.match_id)
        match = live.match
        if match.result is not None:
            raise ApiError("MATCH_OVER", "the match is over")
        if len(request.deals) > MAX_ROUNDS:
            raise invalid(f"`deals` has at most {MAX_ROUNDS} entries")
        script = []
        for index, deal in enumerate(request.deals):
            try:
                script.append(_read_deal(deal, match, is_next=index == 0))
            except ValueError as error:
                raise ApiError("INVALID_DEAL", f"deal {index + 1}: {error}") from None

        def set_script(draft: Draft) -> None:
            draft.match.script = list(script)

        await self._lobby.change(live, set_script)
        return pb.ScriptDealsResponse()

    async def stop_clock(
        self, request: pb.StopClockRequest, caller: Caller
    ) -> pb.StopClockResponse:
        live = await self._lobby.find(request.match_id)
        live.stopwatch.stop(self._lobby.clock.now())
        self._lobby.turns.set_deadline(live)
        return pb.StopClockResponse()

    async def advance_clock(
        self, request: pb.AdvanceClockRequest, caller: Caller
    ) -> pb.AdvanceClockResponse:
        lobby, seconds = self._lobby, request.seconds
        live = await lobby.find(request.match_id)
        if not 0 <= seconds <= 12 * MAX_SECONDS:
            raise invalid(f"`seconds` must be from 0 to {12 * MAX_SECONDS}")
        while live.match.started and live.match.result is None:
            if live.bot_to_move:  # it is timed in its worker, so none of this time is its own
                await _next_event(await lobby.find(request.match_id))
                continue
            left = live.seconds_left(lobby.clock.now())
            if left is None or seconds < left - 1e-9:
                live.stopwatch.add(seconds)
                lobby.turns.set_deadline(live)
                break
            seconds = max(0.0, seconds - left)
            await lobby.turns.time_out(live)
        return pb.AdvanceClockResponse(match=live.snapshot(lobby.clock.now()))

    async def drop_streams(
        self, request: pb.DropStreamsRequest, caller: Caller
    ) -> pb.DropStreamsResponse:
        live = await self._lobby.find(request.match_id)
        dropped = live.end_streams("INJECTED_FAULT", "a test dropped this stream")
        return pb.DropStreamsResponse(dropped=dropped)

    async def fail_next_call(
        self, request: pb.FailNextCallRequest, caller: Caller
    ) -> pb.FailNextCallResponse:
        if not request.creator_token and not request.match_id:
            raise invalid("give `match_id` or `creator_token`")
        creating = bool(request.creator_token)
        target = hash_of(request.creator_token) if creating else request.match_id
        if not creating:
            await self._lobby.find(request.match_id)
        methods = [m for m in _UNARY if (m == "CreateMatch") == creating and m != "ListMatches"]
        if request.method and request.method not in methods:
            raise invalid(f"`method` must be empty or one of {', '.join(methods)}")
        self._faults.append((target, request.method))
        del self._faults[:-_MOST_FAULTS]
        return pb.FailNextCallResponse()

    def lose_reply(self, method: str, request: Any) -> None:
        """Raises the fault that is set for this call of `MatchService`, which has succeeded."""
        if not self._faults:
            return
        creating = method == "CreateMatch"
        target = hash_of(request.creator_token) if creating else getattr(request, "match_id", "")
        for fault in ((target, method), (target, "")):
            if fault in self._faults:
                self._faults.remove(fault)
                raise ApiError("INJECTED_FAULT", "the call took effect, but a test lost its reply")


def _read_deal(deal: pb.Deal, match: Match, *, is_next: bool) -> tuple[str, ...]:
    factories = tuple(tiles_from_proto(factory.tiles) for factory in deal.factories)
    if len(factories) != len(match.game.factories):
        raise ValueError(f"this game has {len(match.game.factories)} factories")
    if any(len(tiles) > 4 for tiles in factories):
        raise ValueError("a factory holds at most 4 tiles")
    if any("".join(factories).count(color) > 20 for color in "BYRKW"):
        raise ValueError("there are only 20 tiles of a color")
    if is_next and match.game.phase is Phase.DEAL:
        match.game.copy().deal(factories)
    return factories


async def _next_event(live: LiveMatch) -> None:
    with live.listening() as listener:
        await listener.wait()
        listener.check()
