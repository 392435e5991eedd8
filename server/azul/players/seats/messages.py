"""What a process is told: `PlayResponse` in canonical JSON, default values included, a line each.

Protobuf's own printer takes milliseconds for a turn, so that one is joined from cached pieces.
"""

import json
from functools import cache, lru_cache

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from azul.match import Match
from azul.rules import Board, Color, Game, Move
from azul.wire.conversation import over_message, start_message
from azul.wire.moves import move_to_proto

_COLORS = {color.letter: f'"COLOR_{color.name}"' for color in Color} | {".": '"COLOR_UNSPECIFIED"'}
_COUNTS = '{"blue":%d,"yellow":%d,"red":%d,"black":%d,"white":%d}'
_TRUTH = ("false", "true")


def line_of(message: Message) -> bytes:
    return f"{_json(message)}\n".encode()


def start_line(match: Match, seat: int) -> bytes:
    return line_of(start_message(match, seat))


def over_line(match: Match) -> bytes:
    return line_of(over_message(match))


def turn_line(game: Game, number: int, seconds: float | None) -> bytes:
    factories = ",".join(f'{{"tiles":{_tiles(tiles)}}}' for tiles in game.factories)
    clock = "" if seconds is None else f',"seconds":{float(seconds)!r}'
    return (
        f'{{"turn":{{"number":{number},"seat":{game.to_move},"state":{{"round":{game.round},'
        f'"phase":"PHASE_{game.phase.name}","toMove":{game.to_move},"factories":[{factories}],'
        f'"center":{_tiles(game.center)},"markerInCenter":{_TRUTH[game.marker_in_center]},'
        f'"boards":[{",".join(map(_board, game.boards))}],"bag":{_COUNTS % game.bag},'
        f'"lid":{_COUNTS % game.lid},"position":"{game.position()}"}},'
        f'"legalMoves":[{",".join(map(move_json, game.legal_moves()))}]{clock}}}}}\n'
    ).encode()


@cache
def move_json(move: Move) -> str:
    return _json(move_to_proto(move))


def _json(message: Message) -> str:
    fields = MessageToDict(message, always_print_fields_with_no_presence=True)
    return json.dumps(fields, separators=(",", ":"))


def _board(board: Board) -> str:
    wall = ",".join(f'{{"spaces":{_tiles(row)}}}' for row in board.wall)
    return (
        f'{{"score":{board.score},"lines":[{",".join(map(_line, board.lines))}],"wall":[{wall}],'
        f'"floor":{_tiles(board.floor)},"hasMarker":{_TRUTH[board.has_marker]},'
        f'"floorSpaces":{board.floor_spaces},"floorCost":{board.floor_cost}}}'
    )


@cache
def _line(tiles: str) -> str:
    return f'{{"color":{_COLORS[tiles[:1] or "."]},"count":{len(tiles)}}}'


@lru_cache(maxsize=8192)
def _tiles(letters: str) -> str:
    return f"[{','.join(map(_COLORS.__getitem__, letters))}]"
