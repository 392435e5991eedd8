"""Replies to a caller in JSON that hold a game.

A state and its legal moves are some 150 small messages. Writing their JSON straight from the game
costs a fifth of turning their binary form into JSON.
"""

from azul.rules import Game


class InJson(bytes):
    """A reply that is JSON already."""


class LackingGame(bytes):
    """A serialized reply whose running `Match` lacks its game, which the transport adds."""

    game: Game

    def __new__(cls, reply: bytes, game: Game) -> "LackingGame":
        made = super().__new__(cls, reply)
        made.game = game
        return made
