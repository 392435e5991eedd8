"""The named endings of `TestingService`: positions that one move ends in a known way."""

from azul.match import Match, Settings
from azul.rules import Game, Move
from azul.v1.testing_service_pb2 import NamedEnding
from azul.wire.results import result_to_proto

_EMPTY = "....."
_ROW_LESS_WHITE = "BYRK."
_WALL_LESS_WHITE = "BYRK./.BYRK/K.BYR/RK.BY/YRK.B"


def named_endings() -> list[NamedEnding]:
    """In each, seat 0 takes the round's last tile, a white one. The referee gives the result."""
    # With that tile on line 1, this board gains 5 points, and 2 more for the row.
    finisher = _board(20, _ROW_LESS_WHITE)
    return [
        _ending("loss", "Seat 0 completes a row, and loses to seat 1.", finisher, _board(40)),
        _ending(
            "no_tiles",
            "Four seats hold every tile, so no round can be dealt. Seat 3 wins.",
            _board(50, _WALL_LESS_WHITE, "-/-/-/-/WWWW"),
            *(_board(score, _WALL_LESS_WHITE, "-/W/WW/-/WW") for score in (51, 52, 53)),
            move="1W2",
        ),
        _ending(
            "round_limit",
            "The last round that the rules allow ends with no row complete. Seat 0 wins.",
            _board(20),
            _board(10),
            rules="official,max_rounds=5",
        ),
        _ending(
            "tie",
            "The scores and the complete rows are equal, so both seats win.",
            finisher,
            _board(20, _ROW_LESS_WHITE, "W/-/-/-/-"),
        ),
        _ending(
            "tie_break",
            "The scores are equal, and seat 0 wins by its complete row.",
            finisher,
            _board(27),
        ),
        _ending("win", "Seat 0 completes a row, and wins.", finisher, _board(10)),
        _ending(
            "win_of_four",
            "Seat 0 completes a row, and four seats finish in their order.",
            finisher,
            *(_board(score) for score in (25, 20, 15)),
        ),
    ]


def _board(score: int, wall: str = "BYR../.BYR.", lines: str = "-/-/-/-/-") -> str:
    rows = [*wall.split("/"), *[_EMPTY] * 4][:5]
    return f"{score}:{lines}:{'/'.join(rows)}:-"


def _ending(
    name: str, description: str, *boards: str, move: str = "1W1", rules: str = "official"
) -> NamedEnding:
    factories = "W" + "/-" * 2 * len(boards)
    game = Game.from_position(
        f"azul1 {rules} 5 draft 1 1 {factories} * ? 0,0,0,0,0 {' '.join(boards)}"
    )
    match = Match(Settings(len(boards), b"", position=game.position()))
    for _ in boards:
        match.join("Player")
    match.submit(0, Move.parse(move), turn=0)
    return NamedEnding(
        name=name,
        description=description,
        position=game.position(),
        seat=0,
        notation=move,
        result=result_to_proto(match),
    )
