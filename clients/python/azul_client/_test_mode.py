"""The calls that only a server in test mode answers."""

# Each method states its result's type; `_call` gives that result, or a coroutine for it.
# mypy: warn-return-any=False

from collections.abc import Mapping, Sequence

from azul.v1 import match_pb2
from azul.v1 import testing_service_pb2 as testing_pb2
from azul_client._either import Calling, either, nothing
from azul_client._errors import invalid
from azul_client._values import deal_text


class ScriptingCalls(Calling):
    @either
    def check_test_mode(self) -> None:
        """Fails with TEST_MODE_OFF unless the server is in test mode, as the calls below do."""
        return self._call(testing_pb2.CheckTestModeRequest(), nothing)

    @either
    def script_deals(self, match_id: str, *deals: str | Sequence[str]) -> None:
        """Sets the next deals, each like `BBYR KKWW RRRB YYWK BRKW` or a list of its factories."""
        request = testing_pb2.ScriptDealsRequest(match_id=match_id, deals=map(_deal, deals))
        return self._call(request, nothing)

    @either
    def script_next_match(
        self, *deals: str | Sequence[str], labels: Mapping[str, str] | None = None
    ) -> None:
        """`script_deals` for the next match that is created with all these labels."""
        request = testing_pb2.ScriptDealsRequest(
            next_match=True, labels=labels, deals=map(_deal, deals)
        )
        return self._call(request, nothing)

    @either
    def stop_clock(self, match_id: str) -> None:
        """From now on only `advance_clock` moves the match's clock."""
        return self._call(testing_pb2.StopClockRequest(match_id=match_id), nothing)

    @either
    def advance_clock(self, match_id: str, seconds: float) -> match_pb2.Match:
        """Lets time pass, and returns the match afterward."""
        request = testing_pb2.AdvanceClockRequest(match_id=match_id, seconds=seconds)
        return self._call(request, lambda reply: reply.match, repeatable=False)

    @either
    def drop_streams(self, match_id: str, *, wait_for: int = 0) -> int:
        """Breaks the match's streams once `wait_for` are open, and returns how many there were."""
        request = testing_pb2.DropStreamsRequest(match_id=match_id, wait_for=wait_for)
        return self._call(request, lambda reply: reply.dropped)

    @either
    def drop_feed(self, *, wait_for: int = 0) -> int:
        """`drop_streams` for the readers of the feed."""
        request = testing_pb2.DropStreamsRequest(feed=True, wait_for=wait_for)
        return self._call(request, lambda reply: reply.dropped)

    @either
    def fail_next_call(
        self,
        match_id: str | None = None,
        *,
        method: str = "",
        creator_token: str | None = None,
        reason: str = "",
        before: bool = False,
        delay_seconds: float = 0.0,
    ) -> None:
        """Makes the next call on a match, create with a token, or call of a method lose its reply.

        It can fail with another `reason`, or `before` it takes effect. A delay alone slows it.
        """
        if match_id is not None and creator_token is not None:
            raise invalid("fail_next_call takes a match id or a creator's token, not both")
        request = testing_pb2.FailNextCallRequest(
            method=method, reason=reason, before=before, delay_seconds=delay_seconds
        )
        target = "match_id" if creator_token is None else "creator_token"
        setattr(request, target, match_id or creator_token or "")
        return self._call(request, nothing)

    @either
    def list_calls(
        self, match_id: str = "", *, method: str = "", after: int = 0
    ) -> list[testing_pb2.ReceivedCall]:
        """The calls that the server has received, the earliest first."""
        request = testing_pb2.ListCallsRequest(match_id=match_id, method=method, after=after)
        return self._call(request, lambda reply: list(reply.calls))

    @either
    def named_endings(self) -> dict[str, testing_pb2.NamedEnding]:
        """Positions that one move ends in a known way, by name, such as `tie`."""
        request = testing_pb2.ListNamedEndingsRequest()
        return self._call(request, lambda reply: {ending.name: ending for ending in reply.endings})


def _deal(deal: str | Sequence[str]) -> testing_pb2.Deal:
    return testing_pb2.Deal(text=deal_text(deal))
