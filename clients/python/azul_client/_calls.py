"""The unary calls that create, play and read matches, written once for both clients."""

# Each method states its result's type; `_call` gives that result, or a coroutine for it.
# mypy: warn-return-any=False

import hashlib
import os
import secrets
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any, Generic, Literal, TypeVar

from google.protobuf.message import Message

from azul.v1 import bot_service_pb2 as bots_pb2
from azul.v1 import (
    effect_pb2,
    event_pb2,
    manage_pb2,
    match_pb2,
    rules_service_pb2,
    server_service_pb2,
    tournament_pb2,
)
from azul.v1 import match_service_pb2 as pb2
from azul_client._either import either, nothing
from azul_client._errors import invalid
from azul_client._link import Call, Link
from azul_client._managing import ManagingCalls
from azul_client._test_mode import ScriptingCalls
from azul_client._values import (
    Clock,
    clock_message,
    deal_text,
    enum_value,
    parse_move,
    rules_message,
)

_Seat = TypeVar("_Seat")
OfferKind = Literal["draw", "abort", "take_back", "rematch"]


@dataclass(frozen=True)
class CreatedMatch:
    """A new match, with what only its creator knows."""

    id: str
    creator_token: str = field(repr=False)
    invitations: list[str] = field(repr=False)
    match: match_pb2.Match = field(repr=False)
    tokens: list[str] = field(repr=False, default_factory=list)  # by seat, of those with `names`


# Proves that the server is there. It names no match, so it sets off no injected fault. A client
# that has only a seat's token is refused, which proves as much.
PROBE = Call(pb2.ListMatchesRequest(page_size=1), nothing, done_if_fails_with="API_KEY_REQUIRED")


class Calls(ManagingCalls, ScriptingCalls, Generic[_Seat]):
    def __init__(
        self,
        address: str | None = None,
        *,
        api_key: str | None = None,
        tls: bool | str | os.PathLike[str] = False,
        connect_seconds: float = 5.0,
        retry_seconds: float = 60.0,
        interceptors: Sequence[Any] = (),
    ) -> None:
        """Connects on first use.

        `address` is `HOST:PORT` or `unix:PATH`; by default `$AZUL_SERVER` or 127.0.0.1:50051.
        `api_key` is `$AZUL_API_KEY` by default. `tls` is True for the public authorities, or the
        file of a certificate to trust. A call keeps trying for `connect_seconds` if the server has
        never answered, and for `retry_seconds` once it has; 0 turns retries off.
        `interceptors` are gRPC's own, of `grpc` or `grpc.aio`; they see every attempt of a call.
        """
        self._link = Link(address, api_key, tls, connect_seconds, retry_seconds, interceptors)
        self._methods: dict[type[Message], Any] = {}
        self._setup()

    @property
    def address(self) -> str:
        return self._link.address

    @abstractmethod
    def _setup(self) -> None: ...

    @abstractmethod
    def seat(self, match_id: str, token: str, index: int | None = None) -> _Seat:
        """The seat of a saved token. This makes no call."""

    @either
    def create_match(
        self,
        players: int | None = None,
        *,
        rules: object = None,
        seed: int | None = None,
        bots: Sequence[str | pb2.SeatPlan | None] = (),
        clock: Clock | match_pb2.Clock | float | None = None,
        first_player: int | Literal["draw"] | None = None,
        position: str | None = None,
        record: str | None = None,
        private: bool = False,
        creator_token: str | None = None,
        labels: Mapping[str, str] | None = None,
        player_ids: Sequence[str | None] = (),
        expire_seconds: float | None = None,
        deals: Sequence[str | Sequence[str]] = (),
        names: Sequence[str | None] = (),
        policy: match_pb2.Policy | Mapping[str, Any] | None = None,
        warnings: int = 0,
    ) -> CreatedMatch:
        """Creates a match, which starts once every seat is taken.

        `rules` is text such as `house wall=gray`, an `azul.Rules` or a message. `bots` names a
        hosted bot for each seat, or None for an open one. A number for `clock` is seconds a move.
        `player_ids` and `names` have an entry a seat too. A person with a name is seated at once,
        with a token in the result's `tokens`. An `expire_seconds` of 0 means never.
        """
        if position is not None and record is not None:
            raise invalid("a match starts from a position or a record, not both")
        if isinstance(bots, str):
            raise invalid(f"bots is a list with an entry a seat, such as [None, {bots!r:.40}]")
        if any(isinstance(each, str) for each in (player_ids, names, deals)):
            raise invalid("player_ids, names and deals are lists, with an entry a seat or a round")
        if isinstance(first_player, str) and first_player != "draw":
            raise invalid(f"first_player is a seat from 0 or 'draw', not {first_player!r:.40}")
        if seed is not None and not 0 <= seed < 1 << 64:
            raise invalid("a seed is a number from 0 to 2**64 - 1")
        request = pb2.CreateMatchRequest(
            players=players or 0,
            rules=rules_message(rules),
            clock=clock_message(clock),
            labels=labels,
            expire_seconds=expire_seconds,
            deals=map(deal_text, deals),
            policy=match_pb2.Policy(**policy) if isinstance(policy, Mapping) else policy,
            warnings=warnings,
            seed=seed,
            private=private,
            request_id=secrets.token_hex(16),
            creator_token=creator_token or secrets.token_hex(24),
        )
        for bot, player_id, name in zip_longest(bots, player_ids, names):
            token = secrets.token_hex(24) if name and not bot else ""
            plan = request.seats.add(player_id=player_id, name=name, token=token)
            plan.MergeFrom(bot if isinstance(bot, pb2.SeatPlan) else pb2.SeatPlan(bot=bot or ""))
        if first_player == "draw":
            request.draw_first_player = True
        elif first_player is not None:
            request.first_player = first_player
        if position is not None:
            request.position = position
        if record is not None:
            request.record = record

        def created(reply: pb2.CreateMatchResponse) -> CreatedMatch:
            match, tokens = reply.match, [plan.token for plan in request.seats]
            invitations = list(reply.invitations)
            return CreatedMatch(match.id, request.creator_token, invitations, match, tokens)

        return self._call(request, created)

    @either
    def get_match(self, match_id: str, *, token: str = "") -> match_pb2.Match:
        """The match as it stands. Reading a private one, here and below, takes a `token`."""
        request = pb2.GetMatchRequest(match_id=match_id, token=token)
        return self._call(request, lambda reply: reply.match)

    @either
    def list_matches(
        self,
        status: Literal["waiting", "running", "over"] | None = None,
        *,
        page_size: int = 0,
        page_token: str = "",
        labels: Mapping[str, str] | None = None,
        player_id: str = "",
        to_move: bool = False,
        include_private: bool = False,
        creator_token: str = "",
    ) -> pb2.ListMatchesResponse:
        """One page of matches, newest first: `.matches` and `.next_page_token`.

        The filters from `labels` on take the admin key, or else the `creator_token` of the matches.
        """
        request = pb2.ListMatchesRequest(
            page_size=page_size,
            page_token=page_token,
            labels=labels,
            player_id=player_id,
            to_move=to_move,
            include_private=include_private,
            creator_token=creator_token,
        )
        if status is not None:
            request.status = enum_value(request, "status", status)
        return self._call(request, lambda reply: reply)

    @either
    def join(
        self,
        match_id: str,
        name: str,
        *,
        seat: int | None = None,
        invitation: str = "",
        token: str | None = None,
        player_id: str = "",
        creator_token: str = "",
    ) -> _Seat:
        """Takes a seat. The same call with the seat's `token` gives that seat again.

        Giving the seat a `player_id` takes the creator's token, or the admin key.
        """
        own = token or secrets.token_hex(24)
        request = pb2.JoinMatchRequest(
            match_id=match_id,
            name=name,
            seat=seat,
            invitation=invitation,
            token=own,
            player_id=player_id,
            creator_token=creator_token,
            request_id=hashlib.sha256(f"join {match_id} {own}".encode()).hexdigest()[:32],
        )
        return self._call(request, lambda reply: self.seat(match_id, own, reply.seat))

    @either
    def rematch(self, match_id: str, token: str) -> _Seat:
        """Takes a seat's place in the rematch of its finished match. It starts once all have."""
        request = manage_pb2.RematchRequest(
            match_id=match_id, token=token, request_id=secrets.token_hex(16)
        )
        return self._call(request, lambda reply: self.seat(reply.match.id, token, reply.seat))

    @either
    def preview(self, match_id: str, move: object, *, token: str = "") -> effect_pb2.Effect:
        """What a move by the seat to move would do."""
        request = pb2.PreviewMoveRequest(match_id=match_id, token=token, move=parse_move(move))
        return self._call(request, lambda reply: reply.effect)

    @either
    def evaluate(self, position: str, move: object = None) -> rules_service_pb2.EvaluateResponse:
        """Any position's `.state` and `.legal_moves`; with a move, `.effect` and `.next_state`."""
        request = rules_service_pb2.EvaluateRequest(
            position=position, move=None if move is None else parse_move(move)
        )
        return self._call(request, lambda reply: reply)

    @either
    def render(
        self,
        position: str,
        format: Literal["text", "svg"] = "text",
        *,
        move: object = None,
        players: Sequence[str] = (),
    ) -> str:
        """Any position as plain text or as a picture, with the move marked if one is given."""
        request = rules_service_pb2.RenderRequest(
            position=position, move=None if move is None else parse_move(move), players=players
        )
        request.format = enum_value(request, "format", format)
        return self._call(request, lambda reply: reply.text)

    @either
    def get_info(self) -> server_service_pb2.GetInfoResponse:
        """The server's `.version`."""
        return self._call(server_service_pb2.GetInfoRequest(), lambda reply: reply)

    @either
    def poll_events(
        self,
        match_id: str,
        *,
        after: int = 0,
        with_state: bool = False,
        wait_seconds: float | None = None,
        token: str = "",
        until_rematch: bool = False,
        with_text: bool = False,
    ) -> pb2.PollEventsResponse:
        """The next events as `.frames`, after a wait if there is none yet; and `.over`."""
        request = pb2.PollEventsRequest(
            match_id=match_id,
            token=token,
            after=after,
            with_state=with_state,
            wait_seconds=wait_seconds,
            until_rematch=until_rematch,
            with_text=with_text,
        )
        return self._call(request, lambda reply: reply, waits=60.0)

    @either
    def get_record(self, match_id: str, *, turn: int | None = None, token: str = "") -> str:
        """The match as a text record: so far, or as it stood at `turn`."""
        request = pb2.GetRecordRequest(match_id=match_id, token=token, turn=turn)
        return self._call(request, lambda reply: reply.record)

    @either
    def replay(
        self,
        match_id: str | None = None,
        *,
        record: str | None = None,
        token: str = "",
        with_text: bool = False,
    ) -> pb2.ReplayResponse:
        """Every frame of a match, or of a record's text."""
        if (match_id is None) == (record is None):
            raise invalid("replay takes either a match id or a record")
        request = pb2.ReplayRequest(token=token, with_text=with_text)
        setattr(request, "match_id" if record is None else "record", match_id or record or "")
        return self._call(request, lambda reply: reply)

    @either
    def abort_match(self, match_id: str, creator_token: str = "", *, reason: str = "") -> None:
        """Ends a match with no winner. It takes the creator's token, or the admin key."""
        request = pb2.AbortMatchRequest(
            match_id=match_id, creator_token=creator_token, reason=reason
        )
        return self._call(request, nothing)

    @either
    def delete_match(self, match_id: str, creator_token: str = "") -> None:
        """Removes a match for good. It takes the creator's token, or the admin key."""
        request = pb2.DeleteMatchRequest(match_id=match_id, creator_token=creator_token)
        return self._call(request, nothing, done_if_repeat_fails_with="MATCH_NOT_FOUND")

    @either
    def list_bots(self) -> list[bots_pb2.BotInfo]:
        """The bots that the server can host."""
        return self._call(bots_pb2.ListBotsRequest(), lambda reply: list(reply.bots))

    @either
    def analyze(
        self, position: str, *, seconds: float = 0.0, nodes: int = 0, count: int = 0, bot: str = ""
    ) -> list[bots_pb2.Candidate]:
        """The best moves of a position, best first. 0 leaves a setting to the server."""
        request = bots_pb2.AnalyzeRequest(
            position=position, seconds=seconds, nodes=nodes, count=count, bot=bot
        )
        return self._call(request, lambda reply: list(reply.candidates), waits=120.0)

    @either
    def next_match(self, token: str) -> tournament_pb2.NextMatchResponse:
        """At a tournament, waits for an entrant's next match: `.match_id`, `.over` or neither."""
        request = tournament_pb2.NextMatchRequest(token=token)
        return self._call(request, lambda reply: reply, waits=20.0)


@dataclass(frozen=True)
class SeatCalls:
    _client: Calls[Any] = field(repr=False, compare=False)
    match_id: str
    token: str = field(repr=False)
    index: int | None

    @either
    def submit(self, move: object, *, turn: int) -> event_pb2.Event:
        """Plays a move in answer to `turn`, exactly once, and returns its event.

        `move` is notation, a message, or anything whose str is notation, such as an `azul.Move`.
        """
        return self._client._call(self._submission(move, turn), lambda reply: reply.event)

    @either
    def submit_and_wait(
        self, move: object, *, turn: int, wait_seconds: float = 60.0, with_text: bool = False
    ) -> pb2.SubmitMoveResponse:
        """`submit`, which then waits as `get_match` does: `.event`, `.events` and `.match`."""
        request = self._submission(move, turn)
        request.wait_seconds, request.with_text = wait_seconds, with_text
        return self._client._call(request, lambda reply: reply, waits=60.0)

    @either
    def offer(
        self, kind: OfferKind, action: Literal["make", "decline", "withdraw"] = "make"
    ) -> match_pb2.Match:
        """Makes an offer, which accepts it if the others have made it. Returns the match."""
        request = manage_pb2.OfferRequest(
            match_id=self.match_id, token=self.token, request_id=secrets.token_hex(16)
        )
        request.kind = enum_value(request, "kind", kind)
        request.action = enum_value(request, "action", action)
        return self._client._call(request, lambda reply: reply.match)

    @either
    def hint(self) -> list[bots_pb2.Candidate]:
        """The best moves of the seat's turn, if the match's policy allows hints."""
        request = bots_pb2.AnalyzeRequest(match_id=self.match_id, token=self.token)
        return self._client._call(request, lambda reply: list(reply.candidates), waits=120.0)

    @either
    def resign(self) -> None:
        """Forfeits the seat."""
        request = pb2.ResignRequest(match_id=self.match_id, token=self.token)
        return self._client._call(request, nothing)

    @either
    def leave(self) -> None:
        """Gives the seat up, in a match that has not started."""
        request = manage_pb2.LeaveMatchRequest(match_id=self.match_id, token=self.token)
        return self._client._call(request, nothing)

    @either
    def get_match(self, *, wait_seconds: float = 0.0) -> match_pb2.Match:
        """The seat's match, after waiting up to that long for the seat's turn or for the end."""
        request = pb2.GetMatchRequest(
            match_id=self.match_id, token=self.token, wait_seconds=wait_seconds
        )
        return self._client._call(request, lambda reply: reply.match, waits=min(wait_seconds, 60))

    def _submission(self, move: object, turn: int) -> pb2.SubmitMoveRequest:
        return pb2.SubmitMoveRequest(
            match_id=self.match_id,
            token=self.token,
            turn=turn,
            move=parse_move(move),
            request_id=secrets.token_hex(16),
        )
