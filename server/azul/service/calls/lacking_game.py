"""A reply whose game is left for the transport to write."""

from azul.rules import Game


class LackingGame(bytes):
    """A serialized reply to a caller in JSON, whose `Turn` or running `Match` lacks its game.

    A state and its legal moves are some 150 small messages. Writing them straight from `game` costs
    a fifth of turning their binary form into JSON.
    """

    game: Game

    def __new__(cls, reply: bytes, game: Game) -> "LackingGame":
        made = super().__new__(cls, reply)
        made.game = game
        return made
