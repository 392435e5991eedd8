"""A thin client for an Azul Arena server, blocking and asyncio. It holds no rules.

Replies are the messages of `azul.v1`; the ones that a bot meets most are named here too.
"""

from azul.v1.event_pb2 import Event
from azul.v1.feed_pb2 import FeedEntry
from azul.v1.game_pb2 import GameState, Move
from azul.v1.match_pb2 import Match, Result
from azul.v1.play_pb2 import Start, Turn
from azul_client._asyncio import AsyncClient, AsyncSeat
from azul_client._blocking import Client, Seat
from azul_client._calls import CreatedMatch
from azul_client._errors import (
    AzulError,
    DeniedError,
    IllegalMoveError,
    InvalidRequestError,
    LimitError,
    NotFoundError,
    StateError,
    UnavailableError,
)
from azul_client._values import Clock, format_move, parse_move

__all__ = [
    "AsyncClient",
    "AsyncSeat",
    "AzulError",
    "Client",
    "Clock",
    "CreatedMatch",
    "DeniedError",
    "Event",
    "FeedEntry",
    "GameState",
    "IllegalMoveError",
    "InvalidRequestError",
    "LimitError",
    "Match",
    "Move",
    "NotFoundError",
    "Result",
    "Seat",
    "Start",
    "StateError",
    "Turn",
    "UnavailableError",
    "format_move",
    "parse_move",
]
