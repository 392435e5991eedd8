"""`TestingService`: scripted deals, a clock moved by hand, and injected faults."""

from typing import Any

from azul.match import Match
from azul.match.clock import MAX_SECONDS
from azul.rules import Phase
from azul.service.access.keys import Caller, hash_of
from azul.service.config import MAX_ROUNDS
from azul.service.errors import ApiError, invalid
from azul.service.live.live_match import Table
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
        match = self._lobby.table(request.match_id).match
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
        match.script = script
        return pb.ScriptDealsResponse()

    async def stop_clock(
        self, request: pb.StopClockRequest, caller: Caller
    ) -> pb.StopClockResponse:
        table = self._lobby.table(request.match_id)
        table.stopwatch.stop(self._lobby.clock.now())
        self._lobby.turns.set_deadline(table)
        return pb.StopClockResponse()

    async def advance_clock(
        self, request: pb.AdvanceClockRequest, caller: Caller
    ) -> pb.AdvanceClockResponse:
        lobby, seconds = self._lobby, request.seconds
        table = lobby.table(request.match_id)
        if not 0 <= seconds <= 12 * MAX_SECONDS:
            raise invalid(f"`seconds` must be from 0 to {12 * MAX_SECONDS}")
        while table.match.started and table.match.result is None:
            if table.bot_to_move:  # it is timed in its worker, so none of this time is its own
                await _next_event(lobby.table(request.match_id))
                continue
            left = table.seconds_left(lobby.clock.now())
            if left is None or seconds < left - 1e-9:
                table.stopwatch.added += seconds
                lobby.turns.set_deadline(table)
                break
            seconds = max(0.0, seconds - left)
            await lobby.turns.time_out(table)
        return pb.AdvanceClockResponse(match=table.snapshot(lobby.clock.now()))

    async def drop_streams(
        self, request: pb.DropStreamsRequest, caller: Caller
    ) -> pb.DropStreamsResponse:
        table = self._lobby.table(request.match_id)
        dropped = table.end_streams("INJECTED_FAULT", "a test dropped this stream")
        return pb.DropStreamsResponse(dropped=dropped)

    async def fail_next_call(
        self, request: pb.FailNextCallRequest, caller: Caller
    ) -> pb.FailNextCallResponse:
        if not request.creator_token and not request.match_id:
            raise invalid("give `match_id` or `creator_token`")
        creating = bool(request.creator_token)
        target = hash_of(request.creator_token) if creating else request.match_id
        if not creating:
            self._lobby.table(request.match_id)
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


async def _next_event(table: Table) -> None:
    with table.listening() as listener:
        await listener.wait()
        listener.check()
