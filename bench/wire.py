"""Measures what the hand-written writers gain: python bench/wire.py.

Each message is written by our writer, and by protobuf from plain values that are ready beforehand.
So protobuf is not charged for reading the game, and the true gain is larger than the one shown.
"""

import json
from collections.abc import Callable
from time import process_time
from typing import Any

from google.protobuf.json_format import MessageToDict

from azul.match import Match, Moved, Settings
from azul.rules import Game, secret_from_seed
from azul.v1.event_pb2 import Event
from azul.v1.play_pb2 import PlayResponse
from azul.wire.effects import moved_event_bytes
from azul.wire.json_lines import turn_line
from azul.wire.views import turn_bytes


def microseconds(write: Callable[[Any], object], inputs: list[Any]) -> float:
    """The CPU time for one input, in the quickest of several passes."""
    passes = []
    for _ in range(15):
        began = process_time()
        for item in inputs:
            write(item)
        passes.append(process_time() - began)
    return min(passes) / len(inputs) * 1e6


def main() -> None:
    match = Match(Settings(2, secret_from_seed(1)))
    match.join("Ada")
    match.join("Grace")
    moves: list[tuple[Match, Moved]] = []
    while match.result is None:
        move = max(match.game.legal_moves(), key=lambda it: match.game.preview(it).to_line)
        moves.append((match.copy(), Moved(match.game.to_move, move, 0.1)))
        match.submit(match.game.to_move, move, match.turn)
    games: list[Game] = [before.game for before, _ in moves]

    def fields(message: Any) -> dict[str, Any]:
        return MessageToDict(message, preserving_proto_field_name=True, use_integers_for_enums=True)

    turns = [fields(PlayResponse.FromString(turn_bytes(game, 1, 1.0))) for game in games]
    events = [fields(Event.FromString(moved_event_bytes(*it))) for it in moves]
    cases = {
        "a turn, binary": (
            microseconds(lambda game: turn_bytes(game, 1, 1.0), games),
            microseconds(lambda it: PlayResponse(**it).SerializeToString(), turns),
        ),
        "a turn, JSON": (
            microseconds(lambda game: turn_line(game, 1, 1.0), games),
            microseconds(lambda it: json.dumps(MessageToDict(PlayResponse(**it))), turns),
        ),
        "a move's event": (
            microseconds(lambda it: moved_event_bytes(*it), moves),
            microseconds(lambda it: Event(**it).SerializeToString(), events),
        ),
    }
    for name, (ours, theirs) in cases.items():
        print(f"{name:16}{ours:7.1f} µs, by protobuf {theirs:7.1f} µs: {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
