"""`TestingService`: scripted deals, a clock moved by hand, and injected faults."""

import asyncio
import time
from collections.abc import Mapping, Sequence

from azul.match import Match
from azul.match.clock import MAX_SECONDS
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.deals import checked_deals
from azul.service.calls.endings import named_endings
from azul.service.calls.testing_faults import Interceptor
from azul.service.calls.view import View
from azul.service.config import MAX_ROUNDS
from azul.service.errors import ApiError, invalid
from azul.service.live.draft import Draft
from azul.service.live.header import expiry_of, header_of
from azul.service.live.live_match import LiveMatch
from azul.service.live.lobby import Lobby
from azul.v1 import testing_service_pb2 as pb
from azul.wire.moves import deal_from_proto

_OPENING_SECONDS = 10  # how long `DropStreams` waits for streams to open
_MOST_SCRIPTS = 1000


class Testing:
    def __init__(self, lobby: Lobby) -> None:
        self._lobby = lobby
        self.interceptor = Interceptor()
        # For matches still to be created: the labels that one must have, and its deals.
        self._scripts: list[tuple[dict[str, str], list[Sequence[str]]]] = []
        lobby.on_new_match = self._script_new_match

    def _script_new_match(self, match: Match, its_labels: Mapping[str, str]) -> None:
        """Gives a new match, or a rematch, the earliest script that waits for such a one."""
        for index, (labels, _) in enumerate(self._scripts):
            if labels.items() <= dict(its_labels).items():
                match.script = checked_deals(self._scripts.pop(index)[1], match.game)
                return

    async def check_test_mode(
        self, request: pb.CheckTestModeRequest, caller: Caller
    ) -> pb.CheckTestModeResponse:
        return pb.CheckTestModeResponse()

    async def script_deals(
        self, request: pb.ScriptDealsRequest, caller: Caller
    ) -> pb.ScriptDealsResponse:
        deals = _deals_of(request)
        if request.next_match:
            if request.match_id:
                raise invalid("give `match_id` or `next_match`, not both")
            self._scripts.append((dict(fields.labels(request.labels)), deals))
            del self._scripts[:-_MOST_SCRIPTS]
            return pb.ScriptDealsResponse()
        live = await self._lobby.find(request.match_id)
        live.match.require_unfinished()
        script = checked_deals(deals, live.match.game)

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
        while live.match.result is None:
            if live.match.awaited is not None and live.bot_to_move:
                # It is timed in its worker, so none of this time is its own.
                await _next_event(await lobby.find(request.match_id))
                continue
            left = None if live.match.awaited is None else live.seconds_left(lobby.clock.now())
            until = await self._seconds_to_expiry(live) if left is None else left
            if until is None or seconds < until - 1e-9:
                break
            seconds = max(0.0, seconds - until)
            live.stopwatch.skip(until)
            try:
                await (self._expire(live) if left is None else lobby.turns.time_out(live))
            except ApiError:
                live.stopwatch.skip(-until)  # it was not stored, so that time has not passed
                raise
        live.stopwatch.skip(seconds)
        lobby.turns.set_deadline(live)
        return pb.AdvanceClockResponse(match=await View(lobby, live, "", None).message())

    async def _seconds_to_expiry(self, live: LiveMatch) -> float | None:
        limit = expiry_of(live.row, live.match, self._lobby.config.expire_seconds)
        if not limit or live.match.paused:
            return None
        last = header_of(live.row).create_time
        if live.last_event:
            last = (await live.event(live.last_event)).time
        return max(0.0, last.ToNanoseconds() / 1e9 + limit - time.time() - live.stopwatch.skipped)

    async def _expire(self, live: LiveMatch) -> None:
        limit = expiry_of(live.row, live.match, self._lobby.config.expire_seconds)

        def expire(draft: Draft) -> None:
            if draft.match.result is None:
                draft.match.call_off("expired", f"nothing happened for {limit:g} seconds")

        await self._lobby.change(live, expire)

    async def drop_streams(
        self, request: pb.DropStreamsRequest, caller: Caller
    ) -> pb.DropStreamsResponse:
        if request.feed and request.match_id:
            raise invalid("give `match_id` or `feed`, not both")
        give_up_at, readers = time.monotonic() + _OPENING_SECONDS, self._lobby.feed_readers
        while True:
            live = None if request.feed else await self._lobby.find(request.match_id)
            count = len(readers) if live is None else live.open_streams
            if count >= request.wait_for or time.monotonic() > give_up_at:
                break
            await asyncio.sleep(0.005)
        end = readers.end if live is None else live.end_streams
        end("INJECTED_FAULT", "a test dropped this stream")
        return pb.DropStreamsResponse(dropped=count)

    async def list_named_endings(
        self, request: pb.ListNamedEndingsRequest, caller: Caller
    ) -> pb.ListNamedEndingsResponse:
        return pb.ListNamedEndingsResponse(endings=named_endings())

    async def fail_next_call(
        self, request: pb.FailNextCallRequest, caller: Caller
    ) -> pb.FailNextCallResponse:
        if request.match_id:
            await self._lobby.find(request.match_id)
        self.interceptor.add_fault(request)
        return pb.FailNextCallResponse()

    async def list_calls(
        self, request: pb.ListCallsRequest, caller: Caller
    ) -> pb.ListCallsResponse:
        return pb.ListCallsResponse(calls=self.interceptor.listed(request))


def _deals_of(request: pb.ScriptDealsRequest) -> list[Sequence[str]]:
    if len(request.deals) > MAX_ROUNDS:
        raise invalid(f"`deals` has at most {MAX_ROUNDS} entries")
    try:
        return [d.text or deal_from_proto(d.factories) for d in request.deals]
    except ValueError as error:
        raise ApiError("INVALID_DEAL", str(error)) from None


async def _next_event(live: LiveMatch) -> None:
    with live.listening() as listener:
        await listener.wait()
        listener.check()
