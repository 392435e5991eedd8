"""An agent's seats. Each is at a server: another's, or one that is started for games with bots."""

import re
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import parse_qs

from azul.cli.shared.http_client import HttpClient
from azul.rules import Game, Rules
from azul.testing import ServerProcess
from azul.v1 import bot_service_pb2, match_pb2, rules_pb2
from azul.v1 import match_service_pb2 as pb

WAIT_SECONDS = 25.0  # an agent's host may give up on a tool after a minute
_INVITATION = re.compile(
    r"(?P<site>https?://[^#?\s]+)[^#\s]*#/match/(?P<id>[\w-]+)\??(?P<query>\S*)"
)


@dataclass
class Seat:
    server: HttpClient
    match_id: str
    token: str
    index: int
    turn: int = 0  # the one that the agent saw last, and so the one that its move answers
    last_event: int = 0  # the last that the agent was told

    def look(self, wait_seconds: float) -> match_pb2.Match:
        """The match once it is this seat's turn, or when that time has passed."""
        request = pb.GetMatchRequest(
            match_id=self.match_id, token=self.token, wait_seconds=wait_seconds
        )
        match: match_pb2.Match = self.server.ask(request).match
        return match

    def game(self) -> Game:
        return Game.from_position(self.look(0).state.position)

    def news(self, match: match_pb2.Match) -> Iterator[str]:
        """What has happened since the agent was last told, up to that state of the match."""
        self.turn = match.turn
        while self.last_event < match.last_event:
            request = pb.PollEventsRequest(
                match_id=self.match_id, token=self.token, after=self.last_event, with_text=True
            )
            for frame in self.server.ask(request).frames[: match.last_event - self.last_event]:
                self.last_event += 1
                yield frame.event.text

    def play(self, move: str) -> None:
        request = pb.SubmitMoveRequest(
            match_id=self.match_id,
            token=self.token,
            turn=self.turn,
            notation=move,
            request_id=_unique(),
        )
        self.server.ask(request)

    def hint(self) -> list[bot_service_pb2.Candidate]:
        request = bot_service_pb2.AnalyzeRequest(match_id=self.match_id, token=self.token)
        return list(self.server.ask(request).candidates)


class Seats:
    """`keys` has the API key of each site that needs one. No other site is sent it."""

    def __init__(self, keys: dict[str, str], cleanup: ExitStack) -> None:
        self._keys, self._cleanup = keys, cleanup
        self._seats: dict[str, Seat] = {}
        self._own: HttpClient | None = None
        self._starting = threading.Lock()

    def find(self, game: str) -> Seat:
        if game not in self._seats:
            games = ", ".join(self._seats) or "none: call new_game or join_game"
            raise ValueError(f"you have no game {game!r}. Your games are {games}")
        return self._seats[game]

    def against_bots(
        self, opponent: str, seed: int | None, players: int, index: int, rules: Rules
    ) -> Seat:
        """A server hosts only installed bots, so an agent can't have a command or a file run."""
        if index >= players:
            raise ValueError(f"a game of {players} has no seat {index + 1}")
        server, token = self._own_server(), _unique()
        plans = [pb.SeatPlan(bot=opponent)] * players
        plans[index] = pb.SeatPlan(name="Agent", token=token)
        request = pb.CreateMatchRequest(
            players=players,
            seats=plans,
            seed=seed,
            rules=rules_pb2.Rules(text=str(rules)),
            policy=match_pb2.Policy(hints=True),
            expire_seconds=0,
            creator_token=_unique(),
            request_id=_unique(),
        )
        return self._add(Seat(server, server.ask(request).match.id, token, index))

    def by_invitation(self, link: str, name: str) -> Seat:
        found = _INVITATION.fullmatch(link.strip())
        if found is None:
            raise ValueError("an invitation is a link like http://HOST:PORT/#/match/ID?seat=2")
        site = found["site"].removesuffix("index.html").rstrip("/")
        query = {key: values[0] for key, values in parse_qs(found["query"]).items()}
        index = int(query["seat"]) - 1 if "seat" in query else None
        if taken := self._seats.get(found["id"]):  # a game's id stands for one seat
            if index not in (None, taken.index):
                raise ValueError(f"you have seat {taken.index + 1} of that game already")
            return taken
        server = HttpClient(site, self._keys.get(site, ""))
        request = pb.JoinMatchRequest(
            match_id=found["id"],
            name=name,
            seat=index,
            invitation=query.get("invitation", ""),
            token=_unique(),
            request_id=_unique(),
        )
        return self._add(Seat(server, found["id"], request.token, server.ask(request).seat))

    def _add(self, seat: Seat) -> Seat:
        self._seats[seat.match_id] = seat
        return seat

    def _own_server(self) -> HttpClient:
        with self._starting:
            if self._own is None:
                key = _unique()  # so that nobody else on this machine can use it
                process = ServerProcess(test_mode=False, http=True, env={"AZUL_API_KEY": key})
                self._cleanup.enter_context(process)
                self._own = HttpClient(f"http://{process.http_address}", key)
            return self._own


def _unique() -> str:
    return secrets.token_urlsafe(24)
