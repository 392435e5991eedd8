"""The tools of the MCP server. Their docstrings are what an agent reads."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, ParamSpec, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel, Field

from azul import __version__
from azul.cli.agent.seats import WAIT_SECONDS, Seat, Seats
from azul.rules import Game, Rules, describe_effect, describe_move, describe_rules, render_text
from azul.v1.match_pb2 import Match
from azul_client import AzulError

_P = ParamSpec("_P")
_R = TypeVar("_R")

_INSTRUCTIONS = (
    "Play the board game Azul. Start with new_game against a bot, or with join_game if you were"
    " given an invitation. Call read_rules once, and then call play until `over` is true."
)
GameId = Annotated[str, Field(description="The `game` that new_game or join_game gave.")]
Notation = Annotated[str, Field(description="One of `legal_moves`, such as 3R2.")]


class View(BaseModel):
    game: str
    you: str = Field(description="Your name on the board.")
    happened: list[str] = Field(description="What has happened since you last saw the game.")
    board: str
    your_turn: bool = Field(description="If false and the game is not over, call look to wait.")
    legal_moves: list[str] = Field(description="Empty unless it is your turn.")
    seconds_left: float | None = Field(description="For the move that is due, if a clock runs.")
    over: bool
    scores: list[int] = Field(description="By seat.")
    winners: list[str]


class Tools:
    def __init__(self, seats: Seats) -> None:
        self._seats = seats

    def new_game(
        self,
        opponent: Annotated[
            str, Field(description="random, greedy, mcts, or champion:level=N from 1 to 10.")
        ] = "greedy",
        seed: Annotated[int | None, Field(ge=0, description="Makes the deals repeat.")] = None,
        players: Annotated[int, Field(ge=2, le=4)] = 2,
        seat: Annotated[int, Field(ge=1, le=4, description="Yours. Seat 1 moves first.")] = 1,
        rules: Annotated[
            str, Field(description="official or house, with options such as wall=gray.")
        ] = "official",
    ) -> View:
        """Start a game against a bot, which takes every other seat."""
        own = self._seats.against_bots(opponent, seed, players, seat - 1, Rules.parse(rules))
        return _view(own, WAIT_SECONDS)

    def join_game(self, invitation: str, name: str = "Agent") -> View:
        """Take a seat at somebody's table. `invitation` is the whole link that they gave you."""
        return _view(self._seats.by_invitation(invitation, name), 0)

    def read_rules(self, game: GameId | None = None) -> str:
        """The rules of a game and how its moves are written. With no game, the official rules."""
        return describe_rules(self._seats.find(game).game().rules if game else Rules())

    def look(self, game: GameId, wait: bool = True) -> View:
        """See the board. With `wait`, first wait for your turn, for 25 seconds at most."""
        return _view(self._seats.find(game), WAIT_SECONDS if wait else 0)

    def try_move(self, game: GameId, move: Notation) -> str:
        """Say what a move would do and show the board after it, without making it."""
        match = self._seats.find(game).look(0)
        position, names = Game.from_position(match.state.position), _names(match)
        effects = describe_effect(position, move, names)
        position.play(move)
        return "\n".join([*effects, "", render_text(position, players=names)])

    def analyze(self, game: GameId) -> str:
        """Ask the strongest bot for your best moves. At somebody's table, only if they allow it."""
        seat = self._seats.find(game)
        position = seat.game()
        return "\n".join(
            f"{it.notation} (an expected final lead of {it.value:+.1f} points):"
            f" {describe_move(position, it.notation)}"
            for it in seat.hint()
        )

    def play(self, game: GameId, move: Notation) -> View:
        """Make your move, and wait for the others' answers. An illegal move changes nothing."""
        seat = self._seats.find(game)
        seat.play(move)
        return _view(seat, WAIT_SECONDS)


def server_for(seats: Seats) -> MCPServer[None]:
    server = MCPServer[None](
        "azul", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    tools = Tools(seats)
    changing: list[Callable[..., object]] = [tools.new_game, tools.join_game, tools.play]
    reading: list[Callable[..., object]] = [
        tools.read_rules,
        tools.look,
        tools.try_move,
        tools.analyze,
    ]
    for tool in changing + reading:
        hints = ToolAnnotations(read_only_hint=tool in reading, destructive_hint=False)
        server.add_tool(_explaining(tool), annotations=hints)
    return server


def _explaining(tool: Callable[_P, _R]) -> Callable[_P, _R]:
    """The SDK shows an agent the text of a `ToolError`, and of no other error."""

    @wraps(tool)
    def call(*arguments: _P.args, **options: _P.kwargs) -> _R:
        try:
            return tool(*arguments, **options)
        except (AzulError, ValueError) as error:
            raise ToolError(str(error)) from None

    return call


def _names(match: Match) -> list[str]:
    """With the seat's number, since two players may have one name."""
    return [f"{seat.name or 'Open seat'} (seat {at})" for at, seat in enumerate(match.seats, 1)]


def _view(seat: Seat, wait_seconds: float) -> View:
    match = seat.look(wait_seconds)
    names, is_over = _names(match), match.HasField("result")
    is_due = match.HasField("to_move") and match.to_move == seat.index and not match.paused
    return View(
        game=match.id,
        you=names[seat.index],
        happened=list(seat.news(match)),
        board=render_text(Game.from_position(match.state.position), players=names),
        your_turn=is_due,
        legal_moves=list(match.legal_notations) if is_due else [],
        seconds_left=match.seconds_left if match.HasField("seconds_left") else None,
        over=is_over,
        scores=[board.score for board in match.state.boards],
        winners=[names[winner] for winner in match.result.winners],
    )
