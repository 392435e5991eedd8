"""Moves, tiles and deals as messages, and back."""

from collections.abc import Iterable
from functools import cache
from typing import Protocol, cast

from azul.rules import ALL_MOVES, Color, MalformedMove, Move
from azul.v1 import game_pb2
from azul.wire.json_lines import move_fields

_LETTERS = "BYRKW"
_NUMBERS = {letter: number for number, letter in enumerate("." + _LETTERS)}


def tiles_to_proto(letters: str) -> "list[game_pb2.Color.ValueType]":
    """`.` is an empty space."""
    return cast("list[game_pb2.Color.ValueType]", [_NUMBERS[letter] for letter in letters])


def tiles_from_proto(colors: Iterable[int]) -> str:
    """Raises ValueError for a number that is no color."""
    letters = ""
    for color in colors:
        if not 1 <= color <= len(_LETTERS):
            raise ValueError(f"{color} is not a color")
        letters += _LETTERS[color - 1]
    return letters


def deal_from_proto(factories: Iterable[game_pb2.Factory]) -> tuple[str, ...]:
    """The words that `Game.deal` takes. Raises ValueError for a number that is no color or kind."""
    return tuple([_word(factory) for factory in factories])


def _word(factory: game_pb2.Factory) -> str:
    word = tiles_from_proto(factory.tiles)
    if factory.special:
        kind = game_pb2.Special.Name(factory.special).removeprefix("SPECIAL_").lower()
        pulled = f"_{tiles_from_proto([factory.pull_color])}" if kind == "pull" else ""
        word = f"{kind}{pulled}:{word or '-'}"
    return f"{word}+{tiles_from_proto([factory.extra_tile])}" if factory.extra_tile else word


@cache
def move_to_proto(move: Move) -> game_pb2.Move:
    """The message is shared: copy it before changing it."""
    return game_pb2.Move(**move_fields(move))


def move_from_proto(message: game_pb2.Move) -> Move:
    """Raises `MalformedMove`, naming the part that is missing or out of range."""
    move = _by_bytes().get(message.SerializeToString())
    return _checked(message) if move is None else move


class _GivesMove(Protocol):
    @property
    def move(self) -> game_pb2.Move: ...
    @property
    def notation(self) -> str: ...


def given_move(request: _GivesMove) -> Move:
    """The move that a request gives as a message or in notation. Raises `MalformedMove`."""
    if not request.notation:
        return move_from_proto(request.move)
    if request.move.WhichOneof("kind"):
        raise _malformed("give `move` or `notation`, not both")
    return Move.parse(request.notation)


@cache
def _by_bytes() -> dict[bytes, Move]:
    return {move_to_proto(move).SerializeToString(): move for move in ALL_MOVES}


def _checked(message: game_pb2.Move) -> Move:
    if message.HasField("place"):
        place = message.place
        return Move.place(_index("line", place.line, 5), _index("column", place.column, 5))
    if message.HasField("send"):
        send = message.send
        return Move.send(_index("color", send.color, 5), _index("factory", send.factory, 9))
    if not message.HasField("take"):
        raise _malformed("a move needs `take`, `place` or `send`")
    take = message.take
    factory = None if take.center else _index("factory", take.factory, 9, "center")
    line = None if take.floor else _index("line", take.line, 5, "floor")
    return Move.take(factory, Color(_index("color", take.color, 5)), line)


def _index(name: str, number: int, highest: int, alternative: str = "") -> int:
    if not 1 <= number <= highest:
        otherwise = f", or `{alternative}` must be true" if alternative else ""
        raise _malformed(f"`{name}` must be from 1 to {highest}{otherwise}")
    return number - 1


def _malformed(message: str) -> MalformedMove:
    return MalformedMove("MALFORMED_MOVE", message)
